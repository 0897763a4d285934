from typing import Self

from django.db import models

from core.models.base import OwnedQuerySet, Tracked, choices, new_source_id
from core.models.indexes import FirstField, TextCopyIndex
from core.rendering.layout import Layout, Template
from core.vocabulary import NoteKind


class NoteType(Tracked):
    """Defines the fields of a note and the templates that generate its cards.

    Names need not be unique, so an import never has to rename a note type.
    """

    name = models.TextField()
    kind = models.SmallIntegerField(choices=choices(NoteKind), default=NoteKind.NORMAL)
    fields = models.JSONField(help_text="[{name, and the editor's options}]")
    templates = models.JSONField(help_text="[{name, question, answer}]")
    css = models.TextField(blank=True)
    sort_field = models.PositiveSmallIntegerField(default=0)
    latex = models.JSONField(default=dict, help_text="{svg, preamble, postamble}")
    source_id = models.BigIntegerField(default=new_source_id)
    modified_ms = models.BigIntegerField()
    last_imported = models.JSONField(
        null=True,
        blank=True,
        editable=False,
        help_text="The design in the file that last changed it, for merging the next.",
    )

    # While a job rewrites the notes of a type, those that still wait belong to a copy of its earlier design.
    replaced_by = models.OneToOneField("self", models.SET_NULL, null=True, blank=True, related_name="+")
    previous_positions = models.JSONField(
        null=True, blank=True, help_text="Where each field and template of `replaced_by` is in this design."
    )

    objects = OwnedQuerySet["NoteType"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "revision"], name="note_type_revision")]

    def __str__(self) -> str:
        return self.name

    @property
    def field_names(self) -> list[str]:
        return [field["name"] for field in self.fields]

    @property
    def layout(self) -> Layout:
        return Layout(
            name=self.name,
            kind=NoteKind(self.kind),
            field_names=self.field_names,
            templates=[Template(each["name"], each["question"], each["answer"]) for each in self.templates],
            latex_svg=self.latex.get("svg", False),
        )


class NoteQuerySet(OwnedQuerySet["Note"]):
    def live(self) -> Self:
        return self.filter(deleted_ms=None)


class Note(Tracked):
    note_type = models.ForeignKey(NoteType, models.RESTRICT, related_name="notes")
    guid = models.TextField()
    source_id = models.BigIntegerField(help_text="The note's id in Anki and in exported files.")
    fields = models.JSONField(help_text="HTML, in the order of the note type's fields.")
    tags = models.TextField(blank=True, help_text="Separated by spaces.")
    created_ms = models.BigIntegerField()
    modified_ms = models.BigIntegerField()
    deleted_ms = models.BigIntegerField(null=True, blank=True)
    last_imported = models.JSONField(
        null=True,
        blank=True,
        editable=False,
        help_text="Digests and tags of the last imported version, for merging the next.",
    )

    # `set_content` derives these columns from the fields and tags, for search and sorting.
    folded_text = models.TextField(blank=True)
    folded_tags = models.TextField(blank=True)
    sort_text = models.TextField(blank=True)
    first_field_hash = models.BigIntegerField(default=0)

    objects = NoteQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "guid"], name="note_guid"),
            models.UniqueConstraint(fields=["owner", "source_id"], name="note_source_id"),
        ]
        indexes = [
            models.Index(fields=["owner", "first_field_hash"], name="note_first_field"),
            models.Index("owner", FirstField("folded_text"), name="note_first_field_text"),
            models.Index(fields=["owner", "revision"], name="note_revision"),
            TextCopyIndex(fields=["owner", "id", "folded_text"], name="note_text"),
            TextCopyIndex(fields=["owner", "id", "folded_tags"], name="note_tags"),
        ]

    def __str__(self) -> str:
        return self.sort_text
