"""A learner who never chose a study day takes that of their Anki collection."""

from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from core.basics.days import StudyCalendar
from tests.support.learner import Learner
from tests.support.packages import edited_package

AT_MIDNIGHT_IN_TOKYO = "update col set conf = json_set(conf, '$.rollover', 0, '$.localOffset', -540);"
TOKYO = timezone(timedelta(hours=9))


@pytest.mark.parametrize(
    ("chosen", "zone", "hour"),
    [
        ({}, TOKYO, 0),
        ({"zone": "UTC"}, ZoneInfo("UTC"), 0),
        ({"rollover_hour": 4}, TOKYO, 4),
        ({"zone": "America/Chicago", "rollover_hour": 23}, ZoneInfo("America/Chicago"), 23),
    ],
)
def test_history_follows_the_file_in_whatever_the_learner_did_not_choose(
    db, clock, tmp_path, chosen, zone, hour
):
    learner = Learner("new", **chosen)

    learner.import_file(edited_package(tmp_path, AT_MIDNIGHT_IN_TOKYO))

    assert learner.get("settings/")["rollover_hour"] == hour
    stored = list(learner.reviews.values_list("at_ms", "study_day"))
    assert stored == [(at_ms, StudyCalendar(zone, hour).day_of(at_ms)) for at_ms, _ in stored]


def test_a_default_that_was_confirmed_in_settings_stays(bob, tmp_path):
    bob.patch("settings/", {"rollover_hour": 4})
    report = bob.import_file(edited_package(tmp_path, AT_MIDNIGHT_IN_TOKYO))
    assert bob.get("settings/")["rollover_hour"] == 4
    assert "your day began at 00:00, and here it begins at 04:00" in " ".join(report["warnings"])


def test_a_deck_without_history_does_not_change_the_study_day(bob, tmp_path):
    bob.import_file(edited_package(tmp_path, AT_MIDNIGHT_IN_TOKYO + "delete from revlog"))
    assert bob.get("settings/")["rollover_hour"] == 4
