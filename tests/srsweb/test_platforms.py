"""Checks that the lock file has wheels for every platform and Python version in docs/deployment.md."""

import os
import re
import subprocess
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.support.files import ROOT, program

ALLOWED = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
PYTHONS = list(ALLOWED.filter(f"3.{minor}" for minor in range(30)))
OLDEST_MACOS = "13.0"
# This maps each platform to the Python versions that are not supported on it.
PLATFORMS = {
    "x86_64-manylinux_2_28": [],
    "aarch64-manylinux_2_28": [],
    "aarch64-apple-darwin": [],
    "x86_64-apple-darwin": ["3.14"],
    "x86_64-pc-windows-msvc": [],
    "aarch64-pc-windows-msvc": ["3.11"],
}


def uv(*arguments):
    command = [program(os.environ.get("UV", "uv")), "--offline", *map(str, arguments)]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def planned_install(tmp_path_factory):
    """Return a function that lists the packages that `uv run srsweb` would install on a given platform and
    Python version if source builds were forbidden.
    """
    lock = (folder := tmp_path_factory.mktemp("lock")) / "pylock.toml"
    assert uv("export", "--frozen", "--no-emit-project", "--output-file", lock).returncode == 0

    def plan(platform, python):
        where = ["--target", folder / "empty", "--python-platform", platform, "--python-version", python]
        done = uv("pip", "install", "--dry-run", "--only-binary", ":all:", *where, "--requirements", lock)
        return set(re.findall(r"^ \+ ([\w-]+)==", done.stderr, re.M)), done.stderr

    return plan


@pytest.mark.parametrize(
    ("platform", "python"),
    [(name, python) for name, missing in PLATFORMS.items() for python in PYTHONS if python not in missing],
)
def test_serving_installs_from_wheels_and_without_development_tools(planned_install, platform, python):
    packages, output = planned_install(platform, python)

    assert packages >= {"django", "numba", "google-re2", "psycopg"}, output
    assert ("psycopg-binary" in packages) == (platform != "aarch64-pc-windows-msvc")
    assert not packages & {"pytest", "anki", "jax", "playwright", "mypy"}


def test_the_check_notices_a_missing_wheel(planned_install):
    packages, output = planned_install("x86_64-manylinux_2_17", PYTHONS[0])
    assert (packages, "has no binary distribution" in output) == (set(), True)


def test_the_readme_states_the_python_versions_that_are_checked():
    assert f"Python {PYTHONS[0]} to {PYTHONS[-1]}" in (ROOT / "README.md").read_text()
