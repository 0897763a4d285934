"""Lets a learner study more cards today than the daily limits allow."""

from collections import Counter
from collections.abc import Iterable

from core.basics.days import Day
from core.models import Deck, User
from core.writes.writer import writing
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.due import DueFilter
from scheduling.queue.exams_first import reserve_exam_cards
from scheduling.queue.gathering import queue_with_more
from scheduling.queue.orders import Entry
from scheduling.queue.tree import DeckNode, deck_tree

_COLUMNS = ["override_day", "new_that_day", "reviews_that_day"]


def raise_todays_limits(user: User, deck_id: int | None, *, new: int, reviews: int, now_ms: int) -> None:
    """Allow this many cards in all beyond the usual limits, in the deck or, if it is None, in all decks.

    Only the limits that hold back the next cards are raised. Cards that were allowed earlier and have not
    been studied yet count towards the numbers, so a repeated request adds nothing.
    """
    with writing(user) as writer:
        settings, today = LearnerSettings(writer.user), writer.user.calendar.day_of(now_ms)
        nodes, usual = deck_tree(settings, today), deck_tree(settings, today)
        reserve_exam_cards(settings, nodes, DueFilter.of(writer.user, now_ms))
        for node in usual.values():
            node.raised_new_limit = node.raised_review_limit = 0
        found = queue_with_more(settings, usual, deck_id, now_ms, new=new, reviews=reviews)
        due, more_due, unseen, more_new = (
            _by_node(nodes, each) for each in (*found["review"], *found["new"])
        )

        raised = []
        for node in {*more_due, *more_new}:
            limits = node.raised_new_limit, node.raised_review_limit
            all_due, all_new = due[node] + more_due[node], unseen[node] + more_new[node]
            if all_due > node.reviews_left:
                node.raised_review_limit = node.reviews_today + all_due
            if all_new > node.new_left_after(all_due):
                node.raised_new_limit = node.new_today + all_new
            if limits != (node.raised_new_limit, node.raised_review_limit):
                deck = node.deck
                deck.override_day = today
                deck.new_that_day, deck.reviews_that_day = node.raised_new_limit, node.raised_review_limit
                raised.append(deck)
        writer.save_many(raised, _COLUMNS)


def decks_with_raised_limits(user: User, deck: Deck | None, today: Day) -> list[Deck]:
    """Return those of the deck, its parents and its subdecks, or of all decks, that allow more today."""
    raised = Deck.objects.owned_by(user).live().filter(override_day=today).order_by("folded_name")
    return [each for each in raised if deck is None or deck.contains(each) or each.contains(deck)]


def restore_usual_limits(user: User, deck: Deck | None, *, now_ms: int) -> None:
    with writing(user) as writer:
        raised = decks_with_raised_limits(user, deck, writer.user.calendar.day_of(now_ms))
        for each in raised:
            each.override_day = each.new_that_day = each.reviews_that_day = None
        writer.save_many(raised, _COLUMNS)


def _by_node(nodes: dict[int, DeckNode], entries: Iterable[Entry]) -> Counter[DeckNode]:
    """Count the cards of each deck, together with those of its subdecks."""
    return Counter(node for entry in entries for node in nodes[entry.deck_id].upwards())
