"""Starts a site from this checkout, or from the source of another version, to measure both alike."""

import sys
from pathlib import Path

import psutil

from tests.support.site import Site

THIS_CHECKOUT = Path(__file__).parents[1]


def site_of(source: Path, folder: Path) -> Site:
    folder.mkdir(exist_ok=True)
    # Bytecode is cached as in a real installation. This checkout supplies the benchmark's own settings.
    path = f"{source.resolve()}:{THIS_CHECKOUT}"
    site = Site(folder, DATABASE_URL="", CELERY_BROKER_URL="", PYTHONPATH=path, PYTHONDONTWRITEBYTECODE="")
    site.environment.pop("OPENBLAS_NUM_THREADS", None)
    site.command = [sys.executable, "-m", "srsweb"]
    return site


def processes_of(site: Site) -> list[psutil.Process]:
    server = psutil.Process(site.process.pid)
    return [server, *server.children(recursive=True)]


def megabytes_of(site: Site) -> float:
    """Return the proportional set size of the server with all its processes."""
    total = 0
    for process in processes_of(site):
        try:
            total += process.memory_full_info().pss
        except psutil.NoSuchProcess:
            continue
    return total / 1e6
