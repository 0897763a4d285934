"""A preset's date for ignoring reviews keeps older cards from training any model."""

from datetime import date

import pytest
from anki.collection import ExportAnkiPackageOptions

from analytics.comparison import jobs
from analytics.evaluation.catalogue import MODELS
from core.accounts import links
from core.basics.days import to_day
from core.models import Card, Preset
from scheduling.card_state.history_arrays import load_history, load_training_history
from scheduling.models import ContextRecord, Fit
from tests.support.anki_oracle import anki_collection
from tests.support.files import ANKI
from tests.support.histories import give_history
from tests.support.studying import use_model

CUT_OFF = date(2026, 3, 1)


def package_from_anki(folder, cut_off, *, legacy=False):
    with anki_collection(folder, ANKI / "current.apkg") as collection:
        for preset in collection.decks.all_config():
            collection.decks.update_config(preset | {"ignoreRevlogsBeforeDate": cut_off})
        options = ExportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True, legacy=legacy)
        collection.export_anki_package(
            out_path=str(path := folder / "dated.apkg"), options=options, limit=None
        )
    return path


@pytest.mark.parametrize("legacy", [False, True])
def test_cards_that_were_first_studied_before_the_imported_date_do_not_train(alice, tmp_path, legacy):
    report = alice.import_file(package_from_anki(tmp_path, str(CUT_OFF), legacy=legacy))
    whole, training = load_history(alice.user).complete(), load_training_history(alice.user).complete()

    expected = whole.review_id[whole.day[whole.first_row] >= to_day(CUT_OFF)]
    assert 0 < len(expected) < len(whole)
    assert training.review_id.tolist() == expected.tolist()
    assert not any("optimiser" in warning for warning in report["warnings"])


def test_no_model_learns_from_ignored_reviews(alice, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "installed_models", lambda: {"avg": MODELS["avg"]})
    alice.import_file(package_from_anki(tmp_path, "2026-04-16"))

    assert (
        "You have 0. Cards that your deck options leave out are not counted."
        in alice.run("optimize")["reason"]
    )
    assert "this history has 0" in alice.run("compare")["skipped"]
    use_model(alice, "context")
    assert not ContextRecord.objects.exists()
    assert alice.get("stats/retention/")["n"] > 0


def test_cards_without_a_deck_follow_the_date_only_if_they_came_with_it(alice, tmp_path):
    give_history(alice, [(1, 0, 3)])
    alice.import_file(package_from_anki(tmp_path, "2026-04-16"))
    Card.objects.filter(pk=alice.cards.filter(reps__gt=3).earliest("pk").pk).update(note=None, deck=None)
    assert load_training_history(alice.user).card.tolist() == [1]


@pytest.mark.parametrize("no_date", ["", "1970-01-01", "soon"])
def test_what_anki_stores_for_no_date_ignores_nothing(alice, tmp_path, no_date):
    alice.import_file(package_from_anki(tmp_path, no_date))
    assert set(Preset.objects.values_list("ignore_reviews_before", flat=True)) == {None}


def test_the_date_is_shown_can_be_changed_and_is_exported(alice, client, tmp_path, export):
    def save(value):
        context = client.get(options).context
        fields = [*context["deck_form"], *context["preset_form"]]
        shown = {field.html_name: field.value() for field in fields if field.value() is not None}
        client.post(options, shown | {"ignore_reviews_before": value, "save": "all"})
        return client.get(options).text

    alice.import_file(ANKI / "current.apkg")
    options = f"/decks/{alice.deck('General')}/"
    alice.patch("model/", {"fits_nightly": False})
    client.post(links.login_url(alice.user))
    everything = len(load_training_history(alice.user))

    assert 'value="2026-03-01"' in save("2026-03-01")
    assert alice.finish_jobs() == ["replay"]
    assert len(load_training_history(alice.user)) < everything
    assert "leaves out cards that you first studied before 1 Mar 2026" in client.get("/dashboard/model/").text
    with anki_collection(tmp_path, export(alice, "package")) as collection:
        preset = collection.decks.config_dict_for_deck_id(collection.decks.id("General"))
        assert preset["ignoreRevlogsBeforeDate"] == "2026-03-01"

    assert "2026-03-01" not in save("")
    assert len(load_training_history(alice.user)) == everything


def test_giving_a_deck_a_preset_with_another_date_outdates_the_fit(alice):
    def use_preset(cut_off):
        preset = alice.post("presets/", {"name": "Other", "ignore_reviews_before": cut_off}, status=201)
        alice.patch(f"decks/{alice.deck()}/", {"preset": preset["id"]})
        return Fit.current().exists(), alice.finish_jobs()

    alice.run("optimize")
    assert use_preset(None) == (True, [])
    assert use_preset("2026-03-01") == (False, ["optimize"])
    assert use_preset("2026-03-01") == (True, [])
    assert use_preset(None) == (False, ["optimize"])
