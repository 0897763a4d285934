import socket

import pytest

from tests.support.files import ANKI
from tests.support.histories import simulated_history, write_log
from tests.support.site import Site


def test_commands_prepare_an_empty_folder_and_need_no_server(empty_site):
    site = empty_site
    assert site.json("adduser", "ada", "--timezone", "Europe/Berlin").keys() >= {"token", "login_url"}
    report = site.json("importfile", "ada", ANKI / "current.apkg")
    assert [report[key] for key in ("notes", "cards", "reviews", "media")] == [66, 82, 766, 8]
    assert site.json("optimize", "ada").keys() >= {"model", "parameters", "adopted", "reason"}


def test_adduser_takes_the_machines_zone_unless_one_is_named(site):
    site.environment["TZ"] = "America/Los_Angeles"
    assert "America/Los_Angeles" in site.run("adduser", "ada").stdout
    site.json("adduser", "bob", "--timezone", "UTC")
    site.shell(
        "zones = list(User.objects.order_by('pk').values_list('timezone', flat=True))\n"
        "assert zones == ['America/Los_Angeles', 'UTC'], zones"
    )


def test_bad_input_prints_a_one_line_error(site):
    site.json("adduser", "ada")
    for arguments in (["adduser", "ada"], ["optimize", "nobody"], ["importfile", "ada", "missing.apkg"]):
        done = site.run(*arguments)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SRSWEB_DATA_DIR", "~user-without-a-home/srsweb"),
        ("SRSWEB_MAX_UPLOAD_GB", "0.5"),
        ("SRSWEB_NIGHTLY_BACKUPS", "yes"),
        ("SRSWEB_LOG_LEVEL", "verbose"),
        ("SRSWEB_BASE_URL", "cards.example.org"),
        ("SRSWEB_BASE_URL", "https://example.org/cards"),
    ],
)
def test_a_mistyped_setting_is_named_in_one_line(tmp_path, name, value):
    done = Site(tmp_path, **{name: value}).run("check")
    [line] = done.stderr.splitlines()
    assert (done.returncode, line.split()[0]) == (1, name)


def test_a_port_in_use_prints_a_one_line_error(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.run("--port", taken.getsockname()[1])
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "already in use" in line


@pytest.mark.slow
def test_without_the_neural_extra_other_models_work_and_neural_ones_name_the_extra(site):
    site.hide_module("optax")
    log = write_log(site.folder / "log.csv", simulated_history(cards=20))
    for arguments in (["benchmark", log, "--models", "avg,lstm"], ["pretrain", "lstm", log]):
        done = site.run(*arguments)
        assert (done.returncode, "lstm needs the `neural` extra" in done.stderr) == (1, True)
    assert len(site.json("benchmark", log, "--no-outlier-filter", "--processes", 1)["models"]) == 23


def test_sqlite_needs_no_postgresql_library(tmp_path):
    """This simulates Windows on ARM, where no psycopg wheel includes libpq."""
    site = Site(tmp_path, DATABASE_URL="", CELERY_BROKER_URL="")
    site.hide_module("psycopg")
    assert site.json("adduser", "ada")["token"]
