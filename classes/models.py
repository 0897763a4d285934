"""The tables of classes. An "origin" is the id of a row in the teacher's own collection."""

from functools import cached_property
from typing import NamedTuple, Self

from django.db import models

from core.basics.days import Day
from core.models import Card, Deck, Group, Invitation, Membership, Note, NoteType, User
from core.models.base import Owned, OwnedQuerySet

TEACHING_ROLES = (Membership.Role.TEACHER, Membership.Role.MANAGER)


class ClassCode(models.Model):
    """The short code with which pupils join a class. Its invitation names the class and ends the code."""

    invitation = models.OneToOneField(Invitation, models.CASCADE, related_name="+")
    code = models.CharField(max_length=8, unique=True)

    def __str__(self) -> str:
        return f"{self.code[:4]}-{self.code[4:]}"


class ClassAccount(models.Model):
    """Marks an account that was made for a class, from a list of names or by joining with its code."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, related_name="+")
    password_seed = models.CharField(
        max_length=32, blank=True, help_text="The printed password is derived from it and the secret key."
    )
    seeded_at = models.DateTimeField(null=True)
    hash_digest = models.CharField(
        max_length=64, blank=True, help_text="Shows whether the account still has the printed password."
    )

    def __str__(self) -> str:
        return f"{self.user}, made for {self.group}"


class SharedDeck(NamedTuple):
    origin: int
    parent: int | None
    name: str  # The top deck has its full name, and a subdeck has only the last part.
    description: str
    mode: str


class ShareQuerySet(models.QuerySet["Share"]):
    def active(self) -> Self:
        """Leave out the shares that were stopped, or whose teacher no longer teaches the class."""
        teaching = Membership.objects.filter(
            group=models.OuterRef("group"), user=models.OuterRef("teacher"), role__in=TEACHING_ROLES
        )
        return self.filter(
            models.Exists(teaching) | models.Q(teacher__is_admin=True),
            group__isnull=False,
            teacher__is_leaving=False,
        )

    def owned_by(self, teacher: User) -> Self:
        return self.active().filter(teacher=teacher)

    def received_by(self, pupil: User) -> Self:
        classes = pupil.memberships.filter(role=Membership.Role.LEARNER).values("group")
        return self.active().filter(group__in=classes).exclude(teacher=pupil)


class Share(models.Model):
    """One deck that a teacher has handed to one class.

    A share without a teacher or a group has ended. It can have very many rows, so beat deletes it in chunks.
    """

    teacher = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    deck = models.ForeignKey(Deck, models.SET_NULL, null=True, related_name="+")
    version = models.PositiveIntegerField(
        default=0, help_text="Publishing raises it, and so does a change of the settings."
    )
    published_ms = models.BigIntegerField(default=0)
    read_revision = models.BigIntegerField(
        default=0, help_text="The teacher’s revision at which the deck was last read."
    )
    deck_tree = models.JSONField(default=list, help_text="A `SharedDeck` for each deck, parents first.")
    missing_files = models.JSONField(default=list, help_text="Media that notes name and the teacher lacked.")

    new_per_day = models.PositiveIntegerField(null=True)
    exam_day = models.IntegerField(null=True)
    exam_goal = models.FloatField(default=0.9)
    releases = models.JSONField(default=dict, help_text="The day of release, by the origin of a subdeck.")

    objects = ShareQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "deck"], name="share_once")]

    def __str__(self) -> str:
        return " › ".join(self.deck_tree[0][2].split("::")) if self.deck_tree else ""

    @property
    def live_teacher(self) -> User:
        """The teacher. Use this only for an active share."""
        assert self.teacher is not None
        return self.teacher

    @property
    def live_group(self) -> Group:
        """The class. Use this only for an active share."""
        assert self.group is not None
        return self.group

    @cached_property
    def decks(self) -> dict[int, SharedDeck]:
        return {deck[0]: SharedDeck(*deck) for deck in self.deck_tree}

    def release_days(self) -> dict[int, Day]:
        """Return the day on which each deck is released, or 0. A deck is never released before its parent."""
        days: dict[int, Day] = {}
        for deck in self.decks.values():
            days[deck.origin] = max(self.releases.get(str(deck.origin), 0), days.get(deck.parent or 0, 0))
        return days

    def unreleased_on(self, day: Day) -> set[int]:
        return {origin for origin, release in self.release_days().items() if release > day}


class Published(models.Model):
    """A row of a share that holds something as the teacher last published it."""

    share = models.ForeignKey(Share, models.CASCADE, related_name="+", db_index=False)
    version = models.PositiveIntegerField(help_text="The share’s version at which the row last changed.")

    class Meta:
        abstract = True


class SharedNoteType(Published):
    origin = models.BigIntegerField()
    teacher_revision = models.BigIntegerField(help_text="Orders the designs that come through two classes.")
    source_id = models.BigIntegerField()
    modified_ms = models.BigIntegerField()
    design = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["share", "origin"], name="shared_type_once")]

    def __str__(self) -> str:
        return str(self.design["name"])


class SharedNote(Published):
    guid = models.TextField()
    type_origin = models.BigIntegerField()
    teacher_revision = models.BigIntegerField(help_text="Orders the texts that come through two classes.")
    created_ms = models.BigIntegerField()
    modified_ms = models.BigIntegerField()
    is_removed = models.BooleanField(default=False)
    relearn_version = models.PositiveIntegerField(
        default=0, help_text="The latest version at which the teacher marked the note “learn again”."
    )
    # These are the columns of a `Note`. They are all kept, so that the database can copy them to a pupil.
    fields = models.JSONField()
    tags = models.TextField(blank=True)
    folded_text = models.TextField(blank=True)
    folded_tags = models.TextField(blank=True)
    sort_text = models.TextField(blank=True)
    first_field_hash = models.BigIntegerField()
    last_imported = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["share", "guid"], name="shared_note_once")]
        indexes = [models.Index(fields=["share", "version"], name="shared_note_version")]

    def __str__(self) -> str:
        return self.sort_text


class SharedCard(models.Model):
    note = models.ForeignKey(SharedNote, models.CASCADE, related_name="cards", db_index=False)
    key = models.TextField(help_text="The original name of its template, or the ordinal of its cloze.")
    ord = models.PositiveSmallIntegerField()
    deck_origin = models.BigIntegerField()
    is_removed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "key"], name="shared_card_once")]

    def __str__(self) -> str:
        return f"Card {self.ord + 1} of {self.note}"


class SharedFile(Published):
    name = models.TextField()
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["share", "name"], name="shared_file_once")]
        indexes = [models.Index(fields=["share", "version"], name="shared_file_version")]

    def __str__(self) -> str:
        return self.name


class Copy(models.Model):
    """Records what one pupil has received of a share. The notes and cards are the pupil's own rows."""

    share = models.ForeignKey(Share, models.CASCADE, related_name="copies", db_index=False)
    pupil = models.ForeignKey(User, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField(default=0, help_text="The pupil has all changes up to this one.")
    unreleased = models.JSONField(default=list, help_text="The origins of the decks that were held back.")
    next_release_ms = models.BigIntegerField(null=True)
    restores_deleted = models.BooleanField(
        default=False, help_text="The pupil has asked for the cards that they deleted."
    )
    decks = models.JSONField(
        default=dict, help_text="By origin: the id of the pupil’s deck, and the `SharedDeck` that it got."
    )
    renamed_files = models.JSONField(default=dict, help_text="Where the pupil has another file of the name.")
    new_per_day = models.PositiveIntegerField(null=True)
    exam = models.JSONField(null=True, help_text="The day and goal of the plan that the pupil was given.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["share", "pupil"], name="copy_once")]

    def __str__(self) -> str:
        return f"{self.pupil}’s copy of {self.share}"


class CardLink(models.Model):
    """Says which of a pupil's cards is the copy of a shared card."""

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="links", db_index=False)
    # Links are deleted before their share's cards, so this column needs neither an index nor a constraint.
    shared_card = models.ForeignKey(
        SharedCard, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    card = models.ForeignKey(Card, models.SET_NULL, null=True, related_name="class_links")
    version = models.PositiveIntegerField(help_text="The version of the shared note that the card got.")
    deck_origin = models.BigIntegerField(help_text="The teacher’s deck in which the card was then.")
    is_withdrawn = models.BooleanField(
        default=False, help_text="The teacher removed the card or held it back. The pupil did not delete it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["copy", "shared_card"], name="card_link_once")]

    def __str__(self) -> str:
        return f"Link of card {self.card_id}"


class ReceivedNoteType(Owned):
    """Holds the teacher's design that a pupil's note type last got, which is the base of the next merge."""

    note_type = models.ForeignKey(NoteType, models.CASCADE, related_name="+")
    origin = models.BigIntegerField()
    teacher_revision = models.BigIntegerField()
    design = models.JSONField()

    objects = OwnedQuerySet["ReceivedNoteType"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "origin", "note_type"], name="received_type_once")
        ]


class FieldConflict(Owned):
    """A field that the pupil had edited, and that the teacher then changed or removed."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField(help_text="The original name of the field.")
    is_field_removed = models.BooleanField(default=False)
    text = models.TextField(
        blank=True, help_text="The text that is not in the note: the teacher’s, or that of a removed field."
    )
    shared_note = models.ForeignKey(SharedNote, models.SET_NULL, null=True, related_name="+")

    objects = OwnedQuerySet["FieldConflict"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["note", "key"], condition=models.Q(is_field_removed=False), name="conflict_once"
            )
        ]
        indexes = [
            models.Index(fields=["owner"], name="conflict_owner"),
            models.Index(fields=["note"], name="conflict_note"),
        ]


class Mistake(models.Model):
    """A pupil's report of a mistake on a card."""

    share = models.ForeignKey(Share, models.CASCADE, related_name="+")
    card = models.ForeignKey(SharedCard, models.CASCADE, related_name="+")
    pupil = models.ForeignKey(User, models.CASCADE, related_name="+")
    text = models.TextField()
    version = models.PositiveIntegerField(help_text="The version of the shared note that the pupil had.")
    created_ms = models.BigIntegerField()
    is_done = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class StoredProgress(models.Model):
    """One pupil's figures for one share. They can be counted again at any time."""

    copy = models.OneToOneField(Copy, models.CASCADE, primary_key=True, related_name="progress")
    basis = models.CharField(max_length=100, help_text="The figures are current while this stays the same.")
    counted_ms = models.BigIntegerField()
    figures = models.JSONField()
    # A class page adds these up for 200 pupils, and parsing as much JSON would take too long.
    answers_by_card = models.BinaryField(help_text="Little-endian int64: shared card, answers, forgotten.")

    def __str__(self) -> str:
        return f"Progress of {self.copy}"
