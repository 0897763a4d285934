"""The import command's time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.collection.learner import Learner
from tests.support.site import COMMAND

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def import_package(learner: Learner, package: Path) -> tuple[float, int]:
    """In seconds and bytes, with the start of Python and Django."""
    began = time.perf_counter()
    command = [COMMAND, "importfile", learner.name, str(package)]
    with subprocess.Popen(command, env=learner.site.environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "The import failed."
    return time.perf_counter() - began, usage.ru_maxrss * _BYTES_PER_RSS_UNIT
