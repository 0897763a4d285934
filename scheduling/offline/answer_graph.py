"""Works out in advance where a card's next answers lead, so that a browser needs no scheduler.

The result is a small graph. A node is a place in the card's learning steps, and has one edge for each
button. Steps have fixed lengths, so their waits are exact. An interval from the memory model depends on the
path and on the times of the answers, and is estimated from the shortest path to its node.
"""

from typing import NamedTuple, TypedDict

from core.basics.days import DAY_S, StudyCalendar
from core.models import Card
from core.vocabulary import Phase, Rating, Schedule
from scheduling.intervals.next_states import NextStatesCalculator, Projection, Showing
from scheduling.intervals.transitions import Outcome, schedule_after
from scheduling.study.leeches import is_leech

# Without learning steps, the model decides how often a card returns on the same day. After this many passes
# in a row, the browser leaves the card to the server.
_MAX_PASSES_WITHOUT_STEPS = 4


class Edge(TypedDict):
    wait_s: int
    is_estimate: bool
    next: int | None  # This is the index of a node, or None if the card will not return by tomorrow.


class Node(TypedDict):
    state: str
    edges: list[Edge]


class _Place(NamedTuple):
    """All paths that lead to the same place share a node."""

    phase: Phase
    steps_left: int
    has_failed: bool = False  # A card that has failed gets much shorter intervals.
    passes_without_steps: int = 0


def answer_graph(
    calculator: NextStatesCalculator, calendar: StudyCalendar, card: Card, at_ms: int
) -> tuple[list[Node], Projection]:
    """Return the nodes, starting with the card's present one, and the projection of that first node."""
    found = [(Showing.of(card, at_ms), _Place(Phase(card.phase), card.steps_left))]
    indexes: dict[_Place, int] = {}
    nodes, projections = [], []
    for showing, place in found:  # The loop also visits the places that it appends.
        projections.append(projection := calculator.project(card, showing))
        edges = []
        for rating, outcome in projection.before_rollover.items():
            schedule = schedule_after(
                showing.schedule, rating, outcome, at_ms=showing.at_ms, calendar=calendar
            )
            following = _place_after(place, rating, outcome)
            if not _returns(card, showing.schedule, schedule, outcome, following):
                index = None
            elif (index := indexes.get(following)) is None:
                index = indexes[following] = len(found)
                then_ms = showing.at_ms + outcome.wait_s * 1000
                found.append((Showing(schedule, projection.memories[rating], then_ms), following))
            edges.append(Edge(wait_s=outcome.wait_s, is_estimate=not outcome.steps_left, next=index))
        nodes.append(Node(state=place.phase.name.lower(), edges=edges))
    return nodes, projections[0]


def _place_after(place: _Place, rating: Rating, outcome: Outcome) -> _Place:
    is_step_of_model = outcome.delay_s is not None and not outcome.steps_left
    passes = place.passes_without_steps + 1 if is_step_of_model and rating != Rating.AGAIN else 0
    return _Place(outcome.phase, outcome.steps_left, place.has_failed or rating == Rating.AGAIN, passes)


def _returns(card: Card, before: Schedule, after: Schedule, outcome: Outcome, place: _Place) -> bool:
    preset = card.live_deck.preset
    becomes_leech = after.lapses > before.lapses and is_leech(after.lapses, preset.leech_threshold)
    return (
        outcome.wait_s <= DAY_S
        and place.passes_without_steps <= _MAX_PASSES_WITHOUT_STEPS
        and not (becomes_leech and preset.leech_suspends)
    )
