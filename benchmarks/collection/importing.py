"""Measures the time and peak memory of the import command."""

import subprocess
import sys
import time
from pathlib import Path

from tests.support.site import Site

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child's peak memory includes the size of its parent at the fork. The benchmark process is large, so this
# small launcher starts the command.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def import_package(site: Site, name: str, package: Path) -> tuple[float, int]:
    """Import the package, and return the seconds taken and the peak memory in bytes.

    Both include starting Python and Django.
    """
    began = time.perf_counter()
    command = [sys.executable, "-c", _LAUNCHER, *site.command, "importfile", name, str(package)]
    peak = subprocess.check_output(command, env=site.environment, cwd=site.folder)
    return time.perf_counter() - began, int(peak) * _BYTES_PER_RSS_UNIT
