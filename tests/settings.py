"""The product's settings with a temporary data folder, for the tests, mypy and the migrations check."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

os.environ["SRSWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="srsweb-test-")
atexit.register(shutil.rmtree, os.environ["SRSWEB_DATA_DIR"], ignore_errors=True)
# Only the TEST_ variables are used, so that tests can never reach a real site's database or broker.
for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
    os.environ[name] = os.environ.get(f"TEST_{name}", "")
os.environ.pop("SRSWEB_BASE_URL", None)
# This process and its children share a cache of compiled JAX networks, and each uses one BLAS thread so that
# it does not take every core.
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "jax"))
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from srsweb.settings import *  # noqa: E402, F403
from srsweb.settings import DATA_DIR, DATABASES  # noqa: E402

# The product's settings move temporary files into the data folder. The tests use the system's default.
tempfile.tempdir = None
# They also set a strict umask, which the servers and commands that tests start must not inherit.
os.umask(0o022)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # The test database is a file, so that several threads can share it.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
# Without this, each test client would first list every static file. Real servers keep the default.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MACHINE_ZONE = "UTC"
