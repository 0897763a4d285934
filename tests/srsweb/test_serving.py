"""Tests of `srsweb serve` and its child processes."""

import os
import subprocess
import urllib.request
from pathlib import Path

from tests.support.site import children_of, wait_for


def has_exited(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return not status.strip() or status.startswith("Z")


def test_the_server_runs_jobs_restarts_a_dead_worker_and_stops_cleanly(site):
    token = site.json("adduser", "ada")["token"]
    site.start()
    assert urllib.request.urlopen(f"{site.url}/healthz").status == 200
    subprocess.run(["kill", "-9", *map(str, children_of(site.process))], check=True)

    job = site.api(token, "jobs/", {"kind": "optimize"})["id"]
    wait_for(lambda: site.api(token, f"jobs/{job}/")["status"] == "done")

    children = children_of(site.process)
    assert (len(children), site.stop()) == (2, 0)
    assert all(map(has_exited, children))
    assert "Traceback" not in site.output


def test_killing_the_server_leaves_no_orphans(site):
    children = children_of(site.start().process)
    site.process.kill()
    assert len(children) == 2
    wait_for(lambda: all(map(has_exited, children)), seconds=30)


def test_no_child_waits_on_its_standard_input(site):
    """On Windows, a thread that waits on stdin makes the import of NumPy hang.

    Linux cannot reproduce the hang, so this test checks that each child's stdin is the null device.
    """
    site.start()
    wait_for(lambda: site.health()["status"] == "ok")
    assert [str(Path(f"/proc/{pid}/fd/0").readlink()) for pid in children_of(site.process)] == [
        os.devnull
    ] * 2
