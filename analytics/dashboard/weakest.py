"""Finds the decks and tags, or else the cards, that the learner has recently forgotten most."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q
from django.utils.text import Truncator

from analytics.dashboard import figures
from analytics.dashboard.chart import COUNT, MIN_POINT_REVIEWS, PERCENT, PRACTICE_CARDS, TEXT, Chart, Practice
from analytics.dashboard.data import DashboardData
from analytics.dashboard.day_sums import DaySums
from analytics.evaluation.calibration import wilson_interval
from core.basics.days import Day, to_date
from core.models import Card, Deck, Review
from core.models.lookups import id_in
from core.models.reviews import COUNTS_FOR_RETENTION
from core.search.query import literal_term
from core.text.plain import counted, fold, percent
from core.vocabulary import Rating

_RECENT_REVIEWS = 3000  # Only the latest days are read, as far back as it takes to hold this many reviews.
_SHOWN = 5
# A deck or tag that has nearly all of the reviews says nothing about where the weakness is.
_LARGEST_SHARE = 0.9
_TAGS_THAT_ARE_NO_TOPIC = {"leech", "marked"}


class _ReviewedCard(NamedTuple):
    pk: int
    deck: str
    tags: str
    reviews: int
    forgotten: int


@dataclass
class _Topic:
    kind: str  # This is "deck" or "tag".
    full_name: str
    reviews: int = 0
    forgotten: int = 0

    @property
    def name(self) -> str:
        return self.full_name.replace("::", " › ")

    @property
    def search(self) -> str:
        return literal_term(self.kind, self.full_name)

    @property
    def share(self) -> float:
        return self.forgotten / self.reviews


def weakest(data: DashboardData, sums: DaySums) -> Chart:
    if not sums.reviews.any():
        return Chart("It is too early to say.", "This fills in when you have reviewed cards on a second day.")
    is_recent = np.cumsum(sums.reviews[::-1])[::-1] - sums.reviews < _RECENT_REVIEWS
    first_day = int(sums.day[is_recent][0])
    cards = _reviewed_cards(data, first_day)
    if not any(card.forgotten for card in cards):
        return Chart(
            "You have not forgotten any of your cards lately." if cards else "There are no cards to name.",
            "" if cards else "Your past answers belong to cards that are not here, or that are suspended.",
        )
    since = f"This counts your reviews since {to_date(first_day).day} {to_date(first_day):%B %Y}."
    if len(topics := _weakest_topics(cards)) < 2:
        return _weakest_cards(data, cards, since)
    links = [data.browse_url(topic.search) for topic in topics]
    return Chart(
        f"You are weakest at the {topics[0].kind} “{topics[0].name}”, "
        f"where you got {percent(topics[0].share, 0)} of your reviews wrong.",
        "",
        [("Topic", TEXT), ("Forgotten", PERCENT), ("Reviews", COUNT)],
        [(topic.name, topic.share, topic.reviews) for topic in topics],
        figures.ranking(
            [f"{each.name} ({each.kind})" for each in topics],
            [each.share for each in topics],
            "%{x:.0%} forgotten",
            links,
        ),
        f"{since} A topic is a deck or a tag with at least {MIN_POINT_REVIEWS} reviews.",
        links,
        practice=Practice("Practise this topic now", data.search(topics[0].search)),
    )


def _reviewed_cards(data: DashboardData, first_day: Day) -> list[_ReviewedCard]:
    """Return a row for each card in study that was reviewed since that day."""
    reviews = (
        Review.objects.owned_by(data.user).answers().filter(COUNTS_FOR_RETENTION, study_day__gte=first_day)
    )
    counts = {
        pk: numbers
        for pk, *numbers in reviews.values_list("card").annotate(
            reviews=Count("pk"), forgotten=Count("pk", filter=Q(rating=Rating.AGAIN))
        )
    }
    cards = data.cards.filter(id_in("pk", list(counts)), suspended=False, deck__mode=Deck.Mode.GRADED)
    return [
        _ReviewedCard(*row, *counts[row[0]]) for row in cards.values_list("pk", "deck__name", "note__tags")
    ]


def _weakest_topics(cards: list[_ReviewedCard]) -> list[_Topic]:
    topics: dict[tuple[str, str], _Topic] = {}
    for card in cards:
        tags = [tag for tag in card.tags.split() if fold(tag) not in _TAGS_THAT_ARE_NO_TOPIC]
        for kind, name in [("deck", card.deck), *(("tag", tag) for tag in tags)]:
            topic = topics.setdefault((kind, fold(name)), _Topic(kind, name))
            topic.reviews += card.reviews
            topic.forgotten += card.forgotten
    most = _LARGEST_SHARE * sum(card.reviews for card in cards)
    # A tag often has the same cards as a deck. Then only the deck is kept.
    distinct: dict[tuple[int, int], _Topic] = {}
    for _, topic in sorted(topics.items()):
        if topic.forgotten and MIN_POINT_REVIEWS <= topic.reviews <= most:
            distinct.setdefault((topic.reviews, topic.forgotten), topic)
    # Among hundreds of small tags, some are weak by chance. The lower confidence limit allows for that.
    surest = sorted(distinct.values(), key=lambda each: -wilson_interval(each.forgotten, each.reviews)[0])
    return sorted(surest[:_SHOWN], key=lambda each: -each.share)


def _weakest_cards(data: DashboardData, cards: list[_ReviewedCard], since: str) -> Chart:
    forgotten = sorted(
        (each for each in cards if each.forgotten), key=lambda each: (-each.forgotten, each.pk)
    )
    shown, practised = forgotten[:_SHOWN], forgotten[:PRACTICE_CARDS]
    texts = dict(Card.objects.filter(pk__in=[each.pk for each in shown]).values_list("pk", "note__sort_text"))
    names = [Truncator(texts.get(each.pk, "")).chars(40) or "A card without text" for each in shown]
    links = [data.browse_url(f"cid:{each.pk}") for each in shown]
    return Chart(
        f"Your weakest card is “{names[0]}”: you forgot it {counted(shown[0].forgotten, 'time')}.",
        "",
        [("Card", TEXT), ("Forgotten", COUNT), ("Reviews", COUNT)],
        [(name, each.forgotten, each.reviews) for name, each in zip(names, shown, strict=True)],
        figures.ranking(names, [each.forgotten for each in shown], "%{x}× forgotten", links),
        f"{since} With more reviews in several decks or tags, this compares those instead.",
        links,
        practice=Practice("Practise these cards now", f"cid:{','.join(str(each.pk) for each in practised)}"),
    )
