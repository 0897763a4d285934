import gzip
import json
from copy import deepcopy
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import call_command
from pytest import approx

from core.accounts import links
from core.backups.schema import known_migrations
from core.models import Change, User
from tests.support.learner import Learner
from tests.upgrades.promises import broken_promises
from tests.upgrades.stored import RELEASES, replies, schema

PAGES = (
    "/ /study/ /browse/ /changes/ /plans/ /fading/ /import/ /dashboard/ /dashboard/model/ /dashboard/models/"
)
each_release = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda path: path.name)


def recorded(release, name):
    return json.loads(gzip.decompress((release / f"{name}.json.gz").read_bytes()))


def check_holds(new, old, where):
    """Keys may be added."""
    if isinstance(old, dict):
        for key in old:
            check_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        for place, (new_item, old_item) in enumerate(zip(new, old, strict=True)):
            check_holds(new_item, old_item, f"{where}[{place}]")
    else:
        assert new == (approx(old) if isinstance(old, float) else old), where


@each_release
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
    check_holds(replies(ada.client), recorded(release, "replies"), "")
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


@each_release
def test_nothing_is_removed_from_the_api(release, db):
    assert broken_promises(recorded(release, "openapi"), schema()) == []


def test_the_comparison_of_schemas_sees_each_kind_of_break_and_allows_additions(db):
    def after(change):
        change(new := deepcopy(old), new["components"]["schemas"])
        return len(broken_promises(old, new))

    old, cards = json.loads(json.dumps(schema())), "/api/v1/cards/"
    assert after(lambda new, parts: new["paths"].pop(cards))
    assert after(lambda new, parts: new["paths"][cards]["get"]["parameters"].pop())
    assert after(lambda new, parts: new["paths"][cards]["get"]["parameters"][0].update(required=True))
    assert after(lambda new, parts: parts["Job"]["properties"].pop("stage"))
    assert after(lambda new, parts: parts["Job"]["properties"]["progress"].update(type="string"))
    assert after(lambda new, parts: parts["FormatEnum"]["enum"].pop())
    assert after(lambda new, parts: parts["NewExportRequest"]["required"].append("deck"))
    assert not after(lambda new, parts: parts["Job"]["properties"].update(more={"type": "string"}))
    assert not after(lambda new, parts: parts["FormatEnum"]["enum"].append("more"))
