from dataclasses import fields
from typing import Self

from django.db import models

from core.basics.days import DAY_S
from core.models.base import OwnedQuerySet, Tracked, choices
from core.models.decks import Deck
from core.models.notes import Note
from core.vocabulary import Burial, Phase, Schedule


class CardQuerySet(OwnedQuerySet["Card"]):
    def live(self) -> Self:
        """Return the cards that have a deck and are not deleted.

        Only these appear in lists, counts and queues.
        """
        return self.filter(deck__isnull=False, deleted_ms=None)

    def with_content(self) -> Self:
        return self.select_related(
            "note__note_type", "deck__preset__pinned_parameters", "deck__preset__imported_parameters"
        )

    def with_note_summary(self) -> Self:
        """Load what a list shows of each card's note. The note's text is left out, because it can be huge."""
        return (
            self.select_related("note")
            .defer("note__fields", "note__folded_text", "note__last_imported")
            .prefetch_related("note__note_type")
        )

    def with_shared_content(self) -> Self:
        """Load what a list shows of each card's note and deck, and read each deck only once."""
        decks = Deck.objects.select_related("preset__pinned_parameters", "preset__imported_parameters")
        return self.with_note_summary().prefetch_related(models.Prefetch("deck", decks))


class Card(Tracked):
    """One learner's progress on one card of a note. The owner is the learner, not the note's author.

    A card without a note and a deck only holds review history. Such a card was either imported from a review
    log or deleted.
    """

    SCHEDULE_FIELDS = tuple(field.name for field in fields(Schedule))
    MEMORY_FIELDS = ("stability", "difficulty", "last_answer_ms", "last_answer_day", "model_state")
    # These fields determine when and where the card is studied. Writing any of them increments `version`.
    VERSIONED_FIELDS = frozenset(
        {*SCHEDULE_FIELDS, "new_position", "suspended", "buried_until_day", "burial", "deck_id", "deleted_ms"}
    )
    START_FIELDS = ("start_stability", "start_difficulty", "start_ms", "start_day")

    note = models.ForeignKey(Note, models.RESTRICT, null=True, related_name="cards", db_index=False)
    deck = models.ForeignKey(Deck, models.RESTRICT, null=True, related_name="cards", db_index=False)
    ord = models.PositiveSmallIntegerField(
        default=0, help_text="The index of the template, or the cloze number minus one."
    )
    version = models.PositiveIntegerField(
        default=0, help_text="It rises whenever the card's schedule changes."
    )
    created_ms = models.BigIntegerField()
    deleted_ms = models.BigIntegerField(null=True)

    source_id = models.BigIntegerField(help_text="The card's id in imported and exported files.")
    source_note_id = models.BigIntegerField(null=True)
    source_deck_id = models.BigIntegerField(null=True)
    source_ease = models.PositiveIntegerField(default=0, help_text="SM-2 ease × 1000, kept for export.")

    phase = models.SmallIntegerField(choices=choices(Phase), default=Phase.NEW)
    due_day = models.IntegerField(null=True)
    due_ms = models.BigIntegerField(null=True)
    new_position = models.BigIntegerField(null=True)
    steps_left = models.PositiveSmallIntegerField(default=0)
    interval_days = models.PositiveIntegerField(default=0)
    reps = models.PositiveIntegerField(default=0)
    lapses = models.PositiveIntegerField(default=0)

    suspended = models.BooleanField(default=False)
    buried_until_day = models.IntegerField(
        default=0, help_text="The first day on which a buried card is shown again."
    )
    burial = models.SmallIntegerField(choices=choices(Burial), null=True)
    flag = models.PositiveSmallIntegerField(default=0)
    last_imported = models.JSONField(
        null=True,
        blank=True,
        editable=False,
        help_text="The suspension and flag that an import gave it, if any.",
    )

    # These fields are a cache, which can be rebuilt by replaying the card's reviews.
    stability = models.FloatField(null=True, help_text="Days until recall falls to 90%.")
    difficulty = models.FloatField(null=True)
    model_state = models.JSONField(
        null=True, help_text="The state of the models other than FSRS-6, if fitted."
    )
    last_answer_ms = models.BigIntegerField(
        null=True, help_text="For a reading card, the time of its last access."
    )
    last_answer_day = models.IntegerField(null=True)
    downscaled_ms = models.BigIntegerField(
        default=0, help_text="When a downscale cycle last lowered this reading card."
    )

    # If the card was imported without its full history, a replay starts from this memory state.
    start_stability = models.FloatField(null=True)
    start_difficulty = models.FloatField(null=True)
    start_ms = models.BigIntegerField(null=True)
    start_day = models.IntegerField(null=True)

    objects = CardQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "source_id"], name="card_source_id"),
            models.UniqueConstraint(fields=["note", "ord", "owner"], name="card_of_note"),
            models.CheckConstraint(
                condition=models.Q(note=None, deck=None) | models.Q(note__isnull=False, deck__isnull=False),
                name="card_with_note_has_deck",
            ),
        ]
        indexes = [
            # This index covers the queries that count and gather a day's cards, so they do not read the
            # table.
            models.Index(
                fields=[
                    "deck",
                    "phase",
                    "due_day",
                    "suspended",
                    "deleted_ms",
                    "buried_until_day",
                    "note",
                    "ord",
                ],
                name="card_due",
            ),
            models.Index(fields=["deck", "phase", "new_position"], name="card_position"),
            models.Index(
                fields=["owner", "new_position"],
                condition=models.Q(new_position__isnull=False),
                name="card_last_position",
            ),
            models.Index(fields=["owner", "revision"], name="card_revision"),
            models.Index(
                fields=["owner", "source_id"], condition=models.Q(start_ms__isnull=False), name="card_start"
            ),
        ]

    @property
    def schedule(self) -> Schedule:
        values = {name: getattr(self, name) for name in self.SCHEDULE_FIELDS}
        return Schedule(**values | {"phase": Phase(self.phase)})

    @schedule.setter
    def schedule(self, schedule: Schedule) -> None:
        for name in self.SCHEDULE_FIELDS:
            setattr(self, name, getattr(schedule, name))

    @property
    def scheduled_wait_s(self) -> int:
        """The number of seconds that the card was scheduled to wait after its last answer."""
        if self.phase == Phase.REVIEW:
            return self.interval_days * DAY_S
        if self.due_ms is not None and self.last_answer_ms is not None:
            return max(0, self.due_ms - self.last_answer_ms) // 1000
        if self.due_day is not None and self.last_answer_day is not None:
            return max(0, self.due_day - self.last_answer_day) * DAY_S
        return 0

    @property
    def live_deck(self) -> Deck:
        """The card's deck. Use this only for a card that is known to have one."""
        assert self.deck is not None
        return self.deck

    @property
    def live_note(self) -> Note:
        """The card's note. Use this only for a card that is known to have one."""
        assert self.note is not None
        return self.note
