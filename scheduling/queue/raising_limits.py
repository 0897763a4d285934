"""Lets a learner study more cards today than the daily limits allow."""

from core.models import User
from core.writes.writer import writing
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.tree import chosen_node, deck_tree


def raise_todays_limits(user: User, deck_id: int | None, *, new: int, reviews: int, now_ms: int) -> None:
    """Raise the limits of the deck, its parents and its subdecks for today, to allow this many more cards.

    If `deck_id` is None, the limits of all decks are raised.
    """
    with writing(user) as writer:
        today = writer.user.calendar.day_of(now_ms)
        nodes = deck_tree(LearnerSettings(writer.user), today)
        top = chosen_node(nodes, deck_id)
        affected = list({*top.downwards(), *top.upwards()} if top else nodes.values())
        for node in affected:
            deck, more_reviews = node.deck, reviews + new * node.new_counts_as_review
            deck.override_day = today
            deck.new_that_day = max(node.new_limit, node.new_today) + new
            deck.reviews_that_day = max(node.review_limit, node.review_limit_used) + more_reviews
        writer.save_many(
            [node.deck for node in affected], ["override_day", "new_that_day", "reviews_that_day"]
        )
