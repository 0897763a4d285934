"""The mirror, which holds a learner's collection as Anki's apps know it, and the state of the bridge."""

import json
from functools import cached_property
from typing import Any

from django.db import models

from core.models import ApiToken, User
from core.models.base import Owned, OwnedQuerySet, choices
from integrations.sync.wire.kinds import Kind


class Mirror(models.Model):
    """One row for each learner who has synced. It is written only under the learner's lock."""

    learner = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    usn = models.IntegerField(
        default=0, help_text="Anki's update sequence number. Changes are stamped with it."
    )
    modified_ms = models.BigIntegerField(default=0, help_text="Anki's `mod`. Devices sync if theirs differs.")
    schema_ms = models.BigIntegerField(help_text="Anki's `scm`. A device with another needs a full sync.")
    created_s = models.BigIntegerField(help_text="Anki's `crt`, from which due days are counted.")
    own_settings = models.JSONField(
        default=dict, help_text="The `usn` of each setting that the bridge changed."
    )
    media_usn = models.IntegerField(default=0)
    sync_number = models.BigIntegerField(
        default=0, help_text="How many syncs have finished. Unlike `usn`, an upload never lowers it."
    )

    # An upload is stored as a new generation of entries, and then takes effect in one short transaction.
    generation = models.IntegerField(default=0)
    newest_generation = models.IntegerField(default=0, help_text="That of the latest upload that has begun.")
    before_upload = models.JSONField(
        null=True, help_text="What it takes to go back to the earlier generation."
    )

    feed_uuid = models.UUIDField(help_text="The change feed gets another when a backup is restored.")
    bridged_revision = models.BigIntegerField(
        null=True,
        help_text="Changes up to this one are sent or queued. Null means that all must be compared.",
    )
    bridged_day = models.IntegerField(default=0)
    metadata_revision = models.BigIntegerField(
        null=True, help_text="The revision at which decks, presets and note types were last sent."
    )
    last_media_file = models.JSONField(
        default=list, help_text="The highest id of the files, and their number."
    )
    queued_steps = models.IntegerField(
        default=0, help_text="How many steps there were, for showing progress."
    )
    left_out = models.JSONField(default=dict, help_text="For each cause, ids of objects that only Anki has.")

    def __str__(self) -> str:
        return f"Mirror of {self.learner}"

    def mark_modified(self, now_ms: int) -> None:
        self.modified_ms = max(now_ms, self.modified_ms + 1)


class Device(Owned):
    """One login of an Anki app. Its key opens sync and nothing else."""

    HOLDS_SECRETS = True

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    login_generation = models.PositiveIntegerField(help_text="The key ends when the user's is raised.")
    token = models.ForeignKey(
        ApiToken, models.CASCADE, null=True, related_name="+", help_text="The token that it logged in with."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    synced_at = models.DateTimeField(null=True)
    sync_number = models.BigIntegerField(default=0, help_text="It has every change with a lower number.")
    schema_ms = models.BigIntegerField(null=True, help_text="The value that it was last told.")
    message = models.TextField(blank=True, help_text="The app shows this at its next sync.")

    objects = OwnedQuerySet["Device"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="sync_device_owner")]


class Entry(Owned):
    """One note, card, deck, preset, note type or tag, or the settings, as a device or the bridge wrote it."""

    generation = models.IntegerField()
    kind = models.SmallIntegerField(choices=choices(Kind))
    anki_id = models.BigIntegerField()
    usn = models.IntegerField()
    is_grave = models.BooleanField(
        help_text="The object was deleted. Its last value stays, in case it returns."
    )
    has_returned = models.BooleanField(default=False, help_text="The object once had a grave.")
    # This is JSON. It is stored as text, because PostgreSQL's JSON type cannot hold every string.
    data = models.TextField()

    objects = OwnedQuerySet["Entry"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "generation", "kind", "anki_id"], name="sync_entry_id")
        ]
        indexes = [
            models.Index(fields=["owner", "generation", "kind", "is_grave", "usn"], name="sync_entry_usn")
        ]

    @cached_property
    def value(self) -> Any:
        return json.loads(self.data)


class LogBlock(Owned):
    """Consecutive rows of Anki's review log. Packed like this, a million rows are stored within a second."""

    generation = models.IntegerField()
    first_id = models.BigIntegerField(
        help_text="The block holds the ids from this one up to the next block's."
    )
    count = models.IntegerField()
    usn = models.IntegerField(help_text="The highest of its rows.")
    rows = models.BinaryField()

    objects = OwnedQuerySet["LogBlock"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "generation", "first_id"], name="sync_log_block")]


class MediaEntry(Owned):
    """What devices are told about one file name. The content belongs to the learner's `MediaFile`."""

    name = models.TextField()
    usn = models.IntegerField(null=True, help_text="Null if Anki's apps cannot take the file.")
    sha1 = models.CharField(max_length=40, blank=True, help_text="Empty if devices should not have the file.")
    digest = models.CharField(max_length=64, blank=True, help_text="Empty if the file was deleted.")

    objects = OwnedQuerySet["MediaEntry"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="sync_media_name")]
        indexes = [models.Index(fields=["owner", "usn"], name="sync_media_usn")]


class Round(models.Model):
    """A sync that is under way, from `start` to `finish`. Nothing else changes the mirror meanwhile."""

    mirror = models.OneToOneField(Mirror, models.CASCADE, related_name="+")
    device = models.ForeignKey(Device, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, help_text="Of the id that the device sends with each call.")
    min_usn = models.IntegerField(help_text="The device lacks everything with this `usn` or a higher one.")
    received_bytes = models.BigIntegerField(default=0)
    received_objects = models.IntegerField(default=0)
    has_more_to_send = models.BooleanField(default=False)
    active_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Round of {self.mirror}"


class RoundPart(models.Model):
    """What one call of a round has brought, or what one call is to send."""

    class Type(models.IntegerChoices):
        GRAVES = 0
        OBJECTS = 1
        TO_SEND = 2

    round = models.ForeignKey(Round, models.CASCADE, related_name="parts")
    type = models.SmallIntegerField(choices=Type)
    data = models.TextField()

    def __str__(self) -> str:
        return f"Part of {self.round}"


class Link(Owned):
    """Ties an object of the mirror to one of our rows, and holds the base for merging the two.

    A review has a link only if its time was taken as an id, so that it got a later one.
    """

    kind = models.SmallIntegerField(choices=choices(Kind))
    anki_id = models.BigIntegerField()
    row_id = models.BigIntegerField()
    since = models.BigIntegerField(
        null=True, help_text="The sync number from which both sides have the object. Null if one lacks it."
    )
    deleted_in = models.BigIntegerField(null=True, help_text="The sync number at which it was last deleted.")
    mod = models.BigIntegerField(default=0, help_text="That of the object when it was last bridged.")
    ours = models.JSONField(default=dict, help_text="The values of our row when they were last bridged.")
    theirs = models.JSONField(default=dict, help_text="The values of the object when it was last bridged.")
    earlier = models.JSONField(
        default=dict, help_text="For each key of `theirs`, its last changes: [sync number, value before]."
    )

    objects = OwnedQuerySet["Link"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "kind", "anki_id"], name="sync_link_anki_id"),
            models.UniqueConstraint(fields=["owner", "kind", "row_id"], name="sync_link_row"),
        ]


class Step(Owned):
    """Work that waits for the bridge. A step is done and deleted in one transaction."""

    class Stage(models.IntegerChoices):
        """Steps run in this order, so the bridge reads what devices have sent before it sends anything."""

        CARRY_OVER = 5
        READ_METADATA = 10
        READ_NOTES = 20
        READ_CARDS = 30
        DELETE_EMPTY_NOTES = 35
        MOVE_NOTES = 38
        FINISH_READING = 40
        SEND_METADATA = 50
        SEND_REVIEWS = 60
        SEND_NOTES = 70
        SEND_CARDS = 80
        SEND_MEDIA = 90
        DISCARD_GENERATIONS = 100

    generation = models.IntegerField()
    stage = models.SmallIntegerField(choices=Stage)
    items = models.JSONField(help_text="The ids or names that the step deals with.")
    arrival = models.JSONField(null=True, help_text="For a step that reads: the values of an `Arrival`.")
    log = models.BinaryField(default=b"", help_text="The log rows that came with the cards.")

    objects = OwnedQuerySet["Step"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "generation", "stage", "id"], name="sync_step_order")]
