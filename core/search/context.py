from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Q

from core.basics.days import Day
from core.models import Deck, NoteType, User
from core.search.limits import Deadline
from core.search.syntax import Term


@dataclass
class SearchContext:
    """The context of one search: the user, the current time, and the user's decks and note types."""

    user: User
    now_ms: int
    # This function returns a database expression for a card's probability of recall.
    recall: Callable[[], Any]
    # This function may give a term another meaning. It returns None for a term that keeps its usual one.
    special_terms: "Callable[[Term, SearchContext], Q | None]" = lambda term, scope: None
    deadline: Deadline = field(default_factory=Deadline)

    @cached_property
    def today(self) -> Day:
        return self.user.calendar.day_of(self.now_ms)

    @cached_property
    def decks(self) -> list[Deck]:
        return list(Deck.objects.owned_by(self.user).live().select_related("preset"))

    @cached_property
    def note_types(self) -> list[NoteType]:
        return list(NoteType.objects.owned_by(self.user))
