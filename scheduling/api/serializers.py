"""Serializes cards and reviews for the API."""

import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.api.fields import DayField, InstantField, NameField, iso_instant
from core.basics.days import Day, to_date
from core.collection_rules.notes import render
from core.models import Card, Deck, Review
from core.rendering.layout import Layout
from core.vocabulary import Phase, ReviewKind
from scheduling.card_state.memory_columns import retrievability
from scheduling.intervals.next_states import NextStates, NextStatesCalculator, sign_next_states
from scheduling.learner_settings import LearnerSettings


@dataclass
class DisplayContext:
    """The learner's settings and the current time, which card serializers need in their context."""

    settings: LearnerSettings
    now_ms: int
    shown: Sequence[Card] = ()  # Next states are computed for these cards.
    # The client already has the HTML and CSS with these content stamps, so replies omit them.
    has_content: Container[str] = ()

    @cached_property
    def today(self) -> Day:
        return self.settings.user.calendar.day_of(self.now_ms)

    @cached_property
    def layouts(self) -> dict[int, Layout]:
        """The layouts that have been built so far, by note type."""
        return {}

    @cached_property
    def calculator(self) -> NextStatesCalculator:
        return NextStatesCalculator(self.settings, self.shown)

    def next_states(self, card: Card) -> NextStates:
        return self.calculator.next_states(card, self.now_ms)

    @property
    def context(self) -> dict[str, Any]:
        return {"display": self}


class CardSerializer(serializers.ModelSerializer[Card]):
    guid = serializers.CharField(source="note.guid")
    deck_name = serializers.CharField(source="deck.name")
    text = serializers.CharField(source="note.sort_text", help_text="The note’s sort field, as plain text.")
    template = serializers.SerializerMethodField()
    tags = serializers.SerializerMethodField()
    created = InstantField(source="created_ms")
    state = serializers.SerializerMethodField(help_text="new, learning, review, relearning or reading")
    due = serializers.SerializerMethodField(
        help_text="An ISO date or instant; null on a new or reading card."
    )
    buried = serializers.SerializerMethodField()
    retrievability = serializers.SerializerMethodField()

    class Meta:
        model = Card
        fields = [
            *("id", "guid", "ord", "note", "deck", "deck_name", "state", "due", "interval_days", "version"),
            *("stability", "difficulty", "retrievability", "reps", "lapses", "suspended", "buried", "flag"),
            *("text", "template", "tags", "new_position", "created"),
        ]

    @property
    def display(self) -> DisplayContext:
        display: DisplayContext = self.context["display"]
        return display

    def get_template(self, card: Card) -> str:
        note_type, layouts = card.live_note.note_type, self.display.layouts
        if note_type.pk not in layouts:
            layouts[note_type.pk] = note_type.layout
        return layouts[note_type.pk].card_name(card.ord)

    def get_tags(self, card: Card) -> list[str]:
        return card.live_note.tags.split()

    def get_state(self, card: Card) -> str:
        return "reading" if card.live_deck.mode == Deck.Mode.READING else Phase(card.phase).name.lower()

    def get_due(self, card: Card) -> str | None:
        if card.live_deck.is_reading:
            return None
        if card.due_ms is not None:
            return iso_instant(card.due_ms).replace(".000Z", "Z")
        return None if card.due_day is None else to_date(card.due_day).isoformat()

    def get_buried(self, card: Card) -> bool:
        return card.buried_until_day > self.display.today

    def get_retrievability(self, card: Card) -> float | None:
        return retrievability(self.display.settings.user, card, self.display.now_ms)


def content_stamp(card: Card) -> str:
    """Return a text that changes whenever the card's HTML or CSS may have, without rendering the card."""
    note = card.live_note
    sources = (
        [(row.pk, row.revision, row.modified_ms) for row in (note, note.note_type)],
        (note.tags, card.live_deck.name, card.flag, card.ord),
    )
    return f"{card.pk}.{zlib.crc32(repr(sources).encode()):x}"


class ShownCardSerializer(CardSerializer):
    """A card with all that it takes to study it."""

    question = serializers.CharField(read_only=True)
    answer = serializers.CharField(read_only=True)
    css = serializers.CharField(read_only=True)
    content_stamp = serializers.CharField(read_only=True, help_text="Changes with question, answer or css.")
    autoplay = serializers.BooleanField(source="deck.preset.autoplay")
    replay_question = serializers.BooleanField(source="deck.preset.replay_question")
    show_timer = serializers.BooleanField(source="deck.preset.show_timer")
    intervals = serializers.ListField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="Seconds after Again, Hard, Good and Easy.",
    )
    offer = serializers.CharField(read_only=True, help_text="Send it with the answer to get these intervals.")

    class Meta(CardSerializer.Meta):
        fields = [
            *CardSerializer.Meta.fields,
            "question",
            "answer",
            "css",
            "content_stamp",
            "autoplay",
            "replay_question",
            "show_timer",
            "intervals",
            "offer",
        ]

    def to_representation(self, card: Card) -> dict[str, Any]:
        note, next_states = card.live_note, self.display.next_states(card)
        shown = super().to_representation(card) | {
            "intervals": [outcome.wait_s for outcome in next_states.outcomes.values()],
            "offer": sign_next_states(next_states, card),
            "content_stamp": content_stamp(card),
        }
        if shown["content_stamp"] not in self.display.has_content:
            sides = render(card)
            shown |= {"question": sides.question, "answer": sides.answer, "css": note.note_type.css}
        return shown


class ReviewSerializer(serializers.ModelSerializer[Review]):
    kind = NameField(ReviewKind)
    phase_before = NameField(Phase, allow_null=True)
    at = InstantField(source="at_ms")
    study_day = DayField()
    imported = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = [
            *("id", "card", "kind", "rating", "at", "study_day", "duration_ms", "predicted", "phase_before"),
            *("interval_before_s", "interval_after_s", "desired_retention", "imported", "undone"),
        ]

    @extend_schema_field(bool)
    def get_imported(self, review: Review) -> bool:
        return review.key is None


class CountsSerializer(serializers.Serializer[Any]):
    new = serializers.IntegerField()
    learning = serializers.IntegerField()
    review = serializers.IntegerField()
