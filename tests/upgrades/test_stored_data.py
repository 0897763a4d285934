"""What any release stored opens whole in this one."""

import json
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import call_command
from pytest import approx

from core.accounts import links
from core.backups.schema import known_migrations
from core.models import Change, User
from tests.support.learner import Learner
from tests.upgrades.changelog import breaks_since
from tests.upgrades.stored import recorded, releases, reply

PAGES = (
    "/ /study/ /browse/ /changes/ /plans/ /fading/ /import/ /dashboard/ /dashboard/model/ /dashboard/models/"
)


def check_holds(new, old, where, dropped):
    """Keys may have been added, and those in `dropped` may have gone or changed."""
    if isinstance(old, dict):
        for key in old.keys() - dropped:
            check_holds(new[key], old[key], f"{where}.{key}", dropped)
    elif isinstance(old, list):
        for place, (new_item, old_item) in enumerate(zip(new, old, strict=True)):
            check_holds(new_item, old_item, f"{where}[{place}]", dropped)
    else:
        assert new == (approx(old) if isinstance(old, float) else old), where


def check_reads_as_it_did(release, client):
    """The API is only the means of reading here, so whatever it has dropped since is left out."""
    breaks = breaks_since(release.name)
    for route, old in recorded(release, "replies").items():
        dropped = {each.name for each in breaks if (each.path, each.method) == (f"/api/v1/{route}", "get")}
        if None not in dropped:
            check_holds(reply(client, route), old, route, dropped)


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_a_released_database_migrates_and_all_of_it_is_read(
    release, transactional_db, clock, client, settings, tmp_path, export
):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    manifest = json.loads(ZipFile(release / "site.zip").read("backup.json"))
    assert set(map(tuple, manifest["migrations"])) <= known_migrations()

    call_command("restore", release / "site.zip")

    for model in apps.get_models(include_auto_created=True):
        if model._meta.app_label not in ("auth", "contenttypes"):  # Django's lists of models.
            assert len(model._base_manager.all()) == manifest["rows"].get(model._meta.db_table, 0), model
    ada = Learner("ada")
    check_reads_as_it_did(release, ada.client)
    client.get(links.login_url(ada.user))
    assert {client.get(page).status_code for page in PAGES.split()} == {200}
    assert sum(name.isdecimal() for name in ZipFile(export(ada, "package")).namelist()) == 8

    asked = set(User.objects.filter(calendar_needs_check=True).values_list("username", flat=True))
    assert asked == ({"ada"} if release.name == "0.1.0" else set())  # The admin imported nothing.

    assert not ada.search("-flag:7")
    ada.undo({"id": Change.objects.latest("pk").pk})
    assert len(ada.search("flag:7")) == 1  # That one came with it from Anki.
    assert ada.answer(ada.cards.filter(reps__gt=3).earliest("pk").pk)["review"]["predicted"]
    ada.finish_jobs()
