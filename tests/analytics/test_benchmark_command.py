import csv
import json
from collections import Counter
from datetime import timedelta, timezone
from io import StringIO
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from django.core.management import CommandError, call_command
from pytest import approx
from sklearn.metrics import log_loss

from analytics.evaluation.sources import read_history
from collection.formats.opening import open_anki_file
from core.basics.days import StudyCalendar
from core.vocabulary import Phase
from scheduling.card_state.history_arrays import load_history
from scheduling.memory.history import UNKNOWN
from tests.support.files import ANKI, UTC_CALENDAR, shared
from tests.support.histories import history_of, simulated_history, write_log
from tests.support.packages import edited_package


@pytest.fixture
def logs(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (folder := tmp_path / "logs").mkdir()
    for seed, name in enumerate(["ada", "ben"]):
        write_log(folder / f"{name}.csv", simulated_history(seed=seed))
    return folder


def run(*arguments, models="avg,fsrs-6-default,moving-avg"):
    output = StringIO()
    call_command(
        "benchmark", *arguments, "--models", models, "--processes", 1, stdout=output, stderr=StringIO()
    )
    return output.getvalue()


def result(*arguments, **options):
    return json.loads(run(*arguments, "--json", "--no-outlier-filter", **options))


def test_every_model_predicts_the_same_reviews_and_the_files_give_the_scores(logs, tmp_path):
    found, keys = result(logs, "--predictions", tmp_path / "out"), set()
    source = {(row["card_id"], row["review_time"]) for row in csv.DictReader((logs / "ada.csv").open())}
    for model, means in found["models"].items():
        rows = list(csv.DictReader((tmp_path / "out" / f"ada.{model}.csv").open()))
        keys.add(frozenset((row["card_id"], row["review_time"]) for row in rows))
        own = log_loss([int(row["y"]) for row in rows], [float(row["p"]) for row in rows])
        assert means["log_loss"] == approx((own + found["learners"]["ben"][model]["log_loss"]) / 2)
    [scored] = keys
    assert scored < source


def test_the_table_lists_review_time_models_separately(logs):
    before, after = run(logs / "ada.csv", "--no-outlier-filter").split("At review time")
    assert ("fsrs-6-default" in before, "moving-avg" in before, "moving-avg" in after) == (True, False, True)


def test_cached_scores_are_reused_unless_the_files_options_or_predictions_changed(logs, tmp_path):
    arguments = (logs, "--predictions", tmp_path / "out")
    first, file = result(*arguments, models="avg"), tmp_path / "out" / "ada.avg.csv"
    written = file.read_bytes()
    assert "Scores kept from an earlier run: 2." in run(*arguments, "--no-outlier-filter")
    assert "Scores kept" not in run(*arguments)
    assert file.read_bytes() != written
    assert (result(*arguments, models="avg"), file.read_bytes()) == (first, written)
    write_log(logs / "ada.csv", simulated_history(seed=9))
    assert result(*arguments, models="avg")["models"] != first["models"]


def test_short_logs_and_unrelated_files_in_a_folder_are_skipped_with_the_reason(logs):
    write_log(logs / "new.csv", history_of([(1, 0, 3), (1, 4, 3)]))
    (logs / "words.csv").write_text("dog,perro\ncat,gato\n")
    (logs / "README.md").write_text("Not a log")
    found = result(logs)
    assert list(found["learners"]) == ["ada", "ben"]
    assert found["skipped"].keys() == {"new", "words"}
    assert "this history has 1." in found["skipped"]["new"]


def test_files_with_the_same_name_get_different_learner_names(logs):
    (logs / "more").mkdir()
    write_log(logs / "more" / "ada.csv", simulated_history(seed=5))
    assert set(result(logs, logs / "ben.csv")["learners"]) == {"logs-ada", "more-ada", "ben"}


def test_an_anki_collection_scores_as_its_review_log(logs):
    collection, log = (
        result(shared(name))["models"] for name in ("samples/kanji-collection.anki2", "logs/learner-a.csv")
    )
    assert collection["fsrs-6-default"]["log_loss"] == approx(log["fsrs-6-default"]["log_loss"], abs=0.002)


def test_each_package_layout_gives_the_same_scores(logs):
    found = result(
        ANKI / "current.apkg", ANKI / "legacy.apkg", ANKI / "collection.colpkg", "--timezone", "Europe/Berlin"
    )
    assert found["learners"]["current"] == found["learners"]["legacy"]
    assert found["learners"]["collection"]["avg"]["n"] > 300


def write_parquet(root, user, history, **changes):
    order, first = history.in_time_order, history.is_first
    columns = {
        "card_id": history.card,
        "day_offset": history.day - history.day.min(),
        "rating": history.rating,
        "state": history.phase,
        "duration": history.duration_ms,
        "elapsed_days": np.where(first, -1, history.elapsed_days),
        "elapsed_seconds": np.where(first, -1, np.diff(history.at_ms, prepend=0) // 1000),
    } | changes
    cards = {
        "card_id": history.card[first],
        "note_id": history.note[first],
        "deck_id": history.note[first] % 3,
    }
    for kind, table in {
        "revlogs": {k: v[order] for k, v in columns.items() if v is not None},
        "cards": cards,
        "decks": {"deck_id": [0, 1], "parent_id": [9, 9], "preset_id": [5, 6]},
    }.items():
        (folder := root / kind / f"user_id={user}").mkdir(parents=True)
        pyarrow.parquet.write_table(pyarrow.table(table), folder / "data.parquet")
    return root


def test_the_parquet_layout_scores_as_the_same_logs_in_csv(logs, tmp_path):
    for user in (0, 1):
        root = write_parquet(tmp_path / "set", user, simulated_history(seed=user))
    models = "moving-avg,fsrs-6,sbd"
    found, expected = (result(path, models=models)["learners"] for path in (root, logs))
    assert list(found) == ["user_id=0", "user_id=1"]
    assert found["user_id=1"] == {model: approx(scores) for model, scores in expected["ben"].items()}


def test_presets_are_read_from_parquet_from_anki_files_and_from_the_site(tmp_path, alice):
    def read(path):
        return read_history(path, UTC_CALENDAR, three_button=False)[0]

    listed = read(write_parquet(tmp_path, 1, simulated_history()) / "revlogs/user_id=1")
    assert set(zip(listed.deck, listed.preset, strict=True)) == {(0, 5), (1, 6), (2, UNKNOWN)}
    alice.import_file(ANKI / "current.apkg")
    in_file, on_site = (
        sorted(Counter(each.preset).values())
        for each in (read(ANKI / "current.apkg"), load_history(alice.user))
    )
    assert in_file == on_site
    assert len(in_file) > 1


def test_a_filtered_review_in_parquet_is_a_review(tmp_path):
    history = simulated_history()
    root = write_parquet(
        tmp_path, 1, history, state=np.where(history.phase == Phase.REVIEW, 4, history.phase)
    )
    found, _ = read_history(root / "revlogs/user_id=1", UTC_CALENDAR)
    assert Counter(found.phase) == Counter(history.phase)


def test_three_buttons_are_detected_unless_an_option_says_otherwise(logs):
    detected, three, four = (
        result(shared("samples/revlog-table-dump.csv"), *flags)["models"]
        for flags in ([], ["--three-button"], ["--no-three-button"])
    )
    assert detected == three != four


def test_days_follow_the_options_then_the_file_then_the_machine(logs, tmp_path, settings):
    def scores(path, zone=None, rollover=None):
        options = ["--timezone", zone] * bool(zone) + ["--rollover", rollover] * bool(rollover)
        return result(path, *options)["models"]

    settings.MACHINE_ZONE = "Asia/Dhaka"
    log = shared("samples/revlog-iso-times.csv")
    assert scores(log) == scores(log, "Asia/Dhaka", "4") != scores(log, "UTC")
    config = "update col set conf = json_set(conf, '$.localOffset', -12 * 60, '$.rollover', 6)"
    package = edited_package(tmp_path, config)
    assert scores(package) == scores(package, "Etc/GMT-12", "6")
    assert scores(package) not in (scores(package, "UTC"), scores(package, rollover="4"))


def test_a_file_is_read_in_the_given_zone_if_its_offset_agrees(alice, export):
    berlin = StudyCalendar(ZoneInfo("Europe/Berlin"), 4)
    for path, hours in ((ANKI / "current.apkg", 1), (export(alice, "package"), 2)):
        with open_anki_file(path, berlin) as near, open_anki_file(path, UTC_CALENDAR) as far:
            assert (near.calendar, far.calendar.zone) == (berlin, timezone(timedelta(hours=hours)))


def test_a_report_replaces_an_earlier_one_and_only_its_owner_can_read_the_files(logs, tmp_path):
    for _ in range(2):
        result(logs, "--report", tmp_path / "report.html", "--predictions", tmp_path / "out")
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("report.html", "out/ada.avg.csv")} == {
        0o600
    }


def test_bad_input_names_its_cause(logs, tmp_path):
    (tmp_path / "cut.parquet").write_bytes(b"PAR1 and no more")
    (tmp_path / "words.csv").write_text("dog,perro\ncat,gato\n")
    (tmp_path / "empty").mkdir()
    (tmp_path / "ada.avg.csv").write_text("Chapter 1")
    history = simulated_history()
    cases = {
        "no file or folder": [tmp_path / "missing.csv"],
        "holds no review log": [tmp_path / "empty"],
        "words.csv: This is not a review log": [logs, tmp_path / "words.csv"],
        "Parquet file cannot be read": [tmp_path / "cut.parquet"],
        "no column “rating”": [write_parquet(tmp_path / "set", 1, simulated_history(), rating=None)],
        "from 0 to 3": [write_parquet(tmp_path / "low", 1, history, rating=history.rating - 1)],
        "is not an earlier report": [logs, "--report", tmp_path / "words.csv"],
        "is not a file of predictions": [logs, "--predictions", tmp_path],
        "not a time zone": [logs, "--timezone", "Mars"],
        "from 0 to 23": [logs, "--rollover", 24],
        "Cannot write": [logs, "--report", tmp_path / "nowhere" / "r.html"],
        "Cannot use": [logs, "--predictions", tmp_path / "words.csv"],
        "no-outlier-filter": [write_log(tmp_path / "small.csv", simulated_history(cards=10))],
    }
    for message, arguments in cases.items():
        with pytest.raises(CommandError, match=message):
            run(*arguments)
    with pytest.raises(CommandError, match="no model “fsrs-9”"):
        run(logs, models="avg, FSRS-9")


@pytest.mark.slow
def test_the_real_command_uses_several_processes_and_gives_the_same_scores(site, logs):
    done = site.run(
        "benchmark", logs, "--models", "avg,hlr", "--no-outlier-filter", "--processes", 2, "--json"
    )
    assert json.loads(done.stdout) == result(logs, models="avg,hlr")
    assert done.stderr.splitlines()[-1] == "100% 4 of 4 scores"
