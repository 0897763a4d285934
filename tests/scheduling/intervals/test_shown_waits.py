"""Tests that a button names the wait that the card then gets."""

import json
from pathlib import Path

import pytest

from core.text.plain import duration
from tests.support.learner import GOOD, HARD

HOUR, DAY = 3600, 86_400


@pytest.mark.parametrize(
    ("at", "steps", "rating", "label"),
    [
        ("2026-04-15T20:30+02:00", [600, DAY], HARD, "1 day"),
        ("2026-04-15T10:00+02:00", [600, DAY], HARD, "12 hours"),
        ("2026-04-15T10:00+02:00", [600, 36 * HOUR], GOOD, "1 day"),
        ("2026-04-15T20:30+02:00", [600, 36 * HOUR], GOOD, "2 days"),
        ("2026-04-15T10:00+02:00", [1800, 2 * HOUR], HARD, "1.3 hours"),
        ("2026-04-16T03:55+02:00", [60, 600], GOOD, "1 day"),
        ("2026-10-24T04:10+02:00", [60, 2 * DAY], GOOD, "2 days"),  # This study day has 25 hours.
    ],
)
def test_the_button_and_card_info_name_the_same_wait(alice, clock, client, at, steps, rating, label):
    clock.move_to(at)
    card = alice.new_card()
    alice.set_options(learn_steps_s=steps)
    shown = alice.card(card)
    client.force_login(alice.user)

    review = alice.answer(card, rating, offer=shown["offer"])["review"]

    assert review["interval_after_s"] == shown["intervals"][rating - 1]
    assert f'<td class="number" data-label="Interval">{label}</td>' in client.get(f"/cards/{card}/info/").text


def test_pages_write_an_interval_as_the_buttons_do():
    """`tests/js/format.test.js` checks the buttons against the same cases."""
    cases = json.loads((Path(__file__).parents[2] / "data/durations.json").read_text())
    assert [[seconds, duration(seconds)] for seconds, _ in cases] == cases
