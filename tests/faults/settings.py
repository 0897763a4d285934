"""The product's settings, plus the hooks that make web and worker processes kill themselves."""

from srsweb.settings import *  # noqa: F403
from srsweb.settings import JOB_KINDS, MIDDLEWARE

MIDDLEWARE = ["tests.faults.fatal.die_on_request", *MIDDLEWARE]
REAL_JOBS = {kind: entry["run"] for kind, entry in JOB_KINDS.items()}
JOB_KINDS = {kind: entry | {"run": "tests.faults.fatal.run_and_die"} for kind, entry in JOB_KINDS.items()}
