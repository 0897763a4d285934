"""The import command's time and peak memory."""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.collection.learner import Learner
from tests.support.site import COMMAND

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child's peak counts its parent's size at the fork, so a small process stands between us.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def import_package(learner: Learner, package: Path) -> tuple[float, int]:
    """In seconds and bytes, with the start of Python and Django."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _LAUNCHER, COMMAND, "importfile", learner.name, str(package)]
    peak = subprocess.check_output(command, env=learner.site.environment)
    return time.perf_counter() - began, int(peak) * _BYTES_PER_RSS_UNIT
