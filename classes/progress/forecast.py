"""Estimates what a pupil will know on the day of an exam, if they go on as in the last two weeks."""

from collections.abc import Mapping

from classes.models import Share
from classes.progress.counting import DeckFigures, Figures, recall_if_reviewed
from core.basics.days import Day

PACE_DAYS = 14


def known_on_exam_day(
    share: Share, cards: Mapping[int, int], figures: Figures, today: Day
) -> dict[int, float]:
    """Return the expected number of known cards in each deck. `cards` has the number of cards in each.

    A card that gets its reviews ends above the exam's goal, and any other card fades from now on. The
    pupil does the same share of the reviews that fall due as lately, and starts new cards at the same pace.
    """
    assert share.exam_day is not None
    recent = [each for each in figures.recent if each.day > today - PACE_DAYS]
    new_cards = sum(each.new_cards for each in recent)
    done = sum(each.answers for each in recent) - new_cards
    overdue = sum(deck.overdue for deck in figures.decks.values())
    share_done = done / (done + overdue) if overdue else 1
    days_studied = min(PACE_DAYS, today - (figures.first_day or today) + 1)
    new_per_day, known = new_cards / max(1, days_studied), {}
    still_reached = new_per_day * (share.exam_day - today)
    for origin, release_day in sorted(share.release_days().items(), key=lambda pair: max(pair[1], today)):
        deck = figures.decks.get(origin, DeckFigures())
        after_release = new_per_day * (share.exam_day - max(release_day, today))
        reached = max(0, min(cards.get(origin, 0) - deck.seen, still_reached, after_release))
        still_reached -= reached
        known[origin] = deck.known_if_stopped + share_done * (
            deck.gain_from_reviews + reached * recall_if_reviewed(share.exam_goal)
        )
    return known
