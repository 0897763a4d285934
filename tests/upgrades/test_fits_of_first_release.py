"""Release 0.1.0 recorded neither who chose the weights nor what a result was derived from."""

import json
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from core.models import Card
from core.vocabulary import Phase
from scheduling.card_state.memory_columns import memory_state_of
from scheduling.context_model_stats.rebuilds import needs_rebuild
from scheduling.memory.models.sbd import Sbd
from tests.security.visiting import browser_of
from tests.support.learner import Learner
from tests.support.packages import zip_of
from tests.upgrades.stored import RELEASES, stored_rows

LATER = "2026-04-15T09:00:00+00:00"


@pytest.fixture
def restore_with(transactional_db, clock, settings, tmp_path):
    """Restore the release's site with other values in some rows, which are given by table and id."""

    def restore(changes):
        with ZipFile(RELEASES / "0.1.0" / "site.zip") as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        for (table, pk), values in changes.items():
            columns, *rows = map(json.loads, members[name := f"tables/{table}.jsonl"].splitlines())
            [row] = (row for row in rows if row[0] == pk)
            row[:] = (dict(zip(columns, row, strict=True)) | values).values()
            members[name] = "".join(f"{json.dumps(line)}\n" for line in (columns, *rows))
        settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
        call_command("restore", zip_of(tmp_path / "site.zip", members))
        return Learner("ada")

    return restore


def test_a_fit_in_use_keeps_its_backtest(restore_with):
    ada = restore_with({})
    assert not ada.get("model/")["chosen_by_hand"]
    assert ada.get("stats/calibration/")["backtested"] == 400


def test_the_upgrade_fits_again_and_offers_to_bring_back_distant_cards(restore_with):
    ada = restore_with({})
    card = ada.cards.filter(phase=Phase.REVIEW, suspended=False, stability__lt=100).exclude(difficulty=None)[
        0
    ]
    Card.objects.filter(pk=card.pk).update(due_day=card.due_day + 3650, interval_days=3650)
    # Today gives one piece of advice at a time, and first asks to check the study day.
    browser_of(ada).post("/settings/", {"save": "day", "timezone": ada.user.timezone, "rollover_hour": 4})
    assert "due later" not in browser_of(ada).get("/").text

    assert "optimize" in ada.finish_jobs()

    assert "due later than we now advise" in browser_of(ada).get("/").text
    assert "evidence" in Card.objects.get(pk=card.pk).model_state


def test_going_back_counts_as_a_choice_by_hand(restore_with):
    ada = restore_with(
        {("core_user", 1): {"active_parameters_id": None}, ("core_job", 10): {"kind": "replay"}}
    )
    assert ada.get("model/")["chosen_by_hand"]
    assert ada.get("stats/calibration/")["backtested"] == 0


def test_what_rested_on_an_undone_import_is_not_shown(restore_with):
    ada = restore_with(
        {("core_user", 1): {"active_parameters_id": None}, ("core_import", 1): {"undone_at": LATER}}
    )
    assert not ada.get("model/")["chosen_by_hand"]
    assert ada.get("stats/models/")["models"] == {}
    assert [each["origin"] for each in ada.get("parameter-sets/")["results"]] == ["imported"]


def test_the_upgrade_adds_a_third_base_and_moves_no_due_date(restore_with):
    site = RELEASES / "0.1.0" / "site.zip"
    [old] = (row for row in stored_rows(site, "core_parameterset") if row["fsrs7_weights"])
    due = {row["id"]: (row["due_day"], row["due_ms"]) for row in stored_rows(site, "core_card")}
    ada = restore_with({})
    weights = {"fsrs-6": old["weights"], "fsrs-7": old["fsrs7_weights"], "sbd": list(Sbd().w)}
    assert ada.user.active_parameters.weights == weights
    assert ada.get("model/")["parameters"] == old["weights"] + old["fsrs7_weights"]
    states = [memory_state_of(card) for card in ada.cards.exclude(model_state=None)]
    assert {(state.others[1], state.correction.mix[2]) for state in states} == {(None, 0)}
    assert needs_rebuild(ada.user)

    ada.finish_jobs()

    ada.user.refresh_from_db()
    assert not needs_rebuild(ada.user)
    assert all("sbd" in card.model_state for card in ada.cards.exclude(model_state=None))
    assert {card.pk: (card.due_day, card.due_ms) for card in Card.objects.all()} == due
