"""Tests of the server on machines that are seldom switched on, have a small temporary folder, have a
read-only installation, or serve a local network.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from random import Random
from urllib.parse import urlsplit
from uuid import uuid4

import psutil
import requests

from tests.support.files import ANKI, ROOT, need
from tests.support.packages import edited_package
from tests.support.services import small_disk
from tests.support.site import Site, wait_for

THREE_WEEKS_PASS = """
from datetime import timedelta
from django.db.models import F
from core.models import Import, Review, User
User.objects.update(joined_at=F("joined_at") - timedelta(days=21))
Import.objects.update(created_at=F("created_at") - timedelta(days=21))
Review.objects.exclude(key=None).update(at_ms=F("at_ms") - 21 * 86_400_000)
"""


def test_overdue_periodic_tasks_run_soon_after_startup(site):
    token, data = site.json("adduser", "ada")["token"], site.folder / "data"
    site.start()
    deck = site.api(token, "decks/", {"name": "Reading", "mode": "reading"})["id"]
    [card] = site.api(token, "notes/", {"deck": deck, "fields": {"Front": "a"}})["cards"]
    site.api(token, "accesses/", {"accesses": [{"card": card, "key": str(uuid4())}]})
    site.stop()
    site.json("importfile", "ada", ANKI / "current.apkg")
    site.shell(THREE_WEEKS_PASS)
    left_behind = Path(tempfile.mkdtemp(dir=data / "tmp"))
    os.utime(left_behind, (0, 0))
    in_use = Path(tempfile.mkdtemp(dir=data / "tmp"))
    site.environment |= {"SRSWEB_NIGHTLY_BACKUPS": "7", "SRSWEB_BACKUP_DIR": str(site.folder / "nightly")}

    site.start()

    def finished_kinds():
        return {job["kind"] for job in site.api(token, "jobs/")["results"] if job["status"] == "done"}

    # Beat repeats these tasks every 600 s or less often, so they finish in time only if they run at startup.
    wait_for(lambda: finished_kinds() >= {"optimize", "downscale"})
    wait_for(lambda: list(site.folder.glob("nightly/nightly-*.zip")))
    wait_for(lambda: not left_behind.exists())
    assert in_use.exists()


def test_an_upload_needs_no_room_in_the_temporary_folder(tmp_path):
    package = edited_package(tmp_path, media={"large.wav": Random(0).randbytes(20 * 2**20)})
    site = Site(tmp_path, TMPDIR=str(tmp_path / "tmp"), DATABASE_URL="", CELERY_BROKER_URL="")
    with small_disk(tmp_path / "tmp", megabytes=1), site:
        token = site.json("adduser", "ada")["token"]
        job = site.start().finished(token, site.upload(token, package))
        assert (job["status"], job["result"]["media"]) == ("done", 9)
        export = site.api(token, "exports/", {"format": "package"})["id"]
        assert site.finished(token, export)["status"] == "done"


def test_a_read_only_install_without_a_home_folder_serves_and_fits(tmp_path):
    need(subprocess.run(["unshare", "--mount", "true"]).returncode == 0, "needs the right to mount")
    no_home_folder = {"HOME": "/proc/nobody", "XDG_CACHE_HOME": "/proc/nobody"}
    with Site(tmp_path, DATABASE_URL="", CELERY_BROKER_URL="", **no_home_folder) as site:
        read_only = f'mount --bind -o ro "{ROOT}" "{ROOT}" && exec "$@"'
        site.command = ["unshare", "--mount", "sh", "-c", read_only, "sh", *site.command]
        token = site.json("adduser", "ada")["token"]
        site.start().finished(token, site.upload(token, ANKI / "current.apkg"))

        fit = site.finished(token, site.api(token, "jobs/", {"kind": "optimize"})["id"])

    assert fit["status"] == "done", site.output
    assert list((tmp_path / "data" / "compiled").rglob("*.nbc"))


def test_an_invitation_created_on_localhost_also_shows_the_network_addresses(site):
    addresses = {each.address for entries in psutil.net_if_addrs().values() for each in entries}
    network_addresses = {each for each in addresses if re.fullmatch(r"(?!127\.|169\.254\.)[\d.]+", each)}
    need(network_addresses, "needs a network interface with an IPv4 address")
    link = site.json("adduser", "ada", "--admin")["login_url"]
    site.start("--host", "0.0.0.0")

    with requests.Session() as browser:
        browser.get(login_page := site.url + urlsplit(link).path)
        browser.post(login_page, {"csrfmiddlewaretoken": browser.cookies["srsweb_csrf"]})
        browser.get(people := f"{site.url}/manage/people/")
        form = {"save": "invitation", "places": 1, "csrfmiddlewaretoken": browser.cookies["srsweb_csrf"]}
        *network_urls, local = map(
            urlsplit, re.findall(r'class="secret">([^<]+)', browser.post(people, form).text)
        )

    assert {(url.hostname, url.port, url.path) for url in network_urls} == {
        (a, local.port, local.path) for a in network_addresses
    }
    assert all(f"http://{address}:{local.port}/" in site.output for address in network_addresses)
    opened = requests.get(site.url + local.path, headers={"Host": network_urls[0].netloc})
    assert "Create account" in opened.text
