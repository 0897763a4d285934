"""The job that says what an import would do. It makes the import's plans, and writes nothing."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from collection.formats.detection import Format
from collection.formats.options import ImportOptions
from collection.formats.records import Source
from collection.formats.tables import notes
from collection.importing.calendars import history_calendar
from collection.importing.decks import deck_name_in
from collection.importing.media import plan_media
from collection.importing.note_plans import NotePlan, NotePlanner, Outcome
from collection.importing.note_warnings import NoteWarnings
from collection.importing.reading import Reading, open_upload
from collection.importing.tables import Sheet
from collection.importing.uploads import check_upload_exists
from core.basics.batches import batches
from core.basics.days import now_ms
from core.collection_rules.notes import searchable
from core.jobs.running import JobRun
from core.models import ChangeFeed, Import

_NOTES_PER_BATCH = 500
_SHOWN_DECKS, _SHOWN_EXAMPLES, _SHOWN_DIFFERENCES, _SHOWN_ROWS = 8, 3, 3, 6
_SHOWN_CHARACTERS = 120


@dataclass
class _Group:
    """The notes with one outcome."""

    count: int = 0
    decks: Counter[str] = field(default_factory=Counter)
    examples: list[dict[str, Any]] = field(default_factory=list)

    def add(self, plan: NotePlan, deck: str) -> None:
        self.count += 1
        self.decks[deck] += 1
        if len(self.examples) < _SHOWN_EXAMPLES:
            differences = [
                {"field": each.field, "yours": _shown(each.own), "in_file": _shown(each.in_file)}
                for each in plan.differences[:_SHOWN_DIFFERENCES]
            ]
            first_field = _shown((plan.own or plan.note).fields[0])
            self.examples.append({"first_field": first_field, "deck": deck, "differences": differences})

    def as_json(self) -> dict[str, Any]:
        decks = [{"name": name, "count": count} for name, count in self.decks.most_common(_SHOWN_DECKS)]
        other_decks = len(self.decks) - len(decks)
        return {"count": self.count, "decks": decks, "other_decks": other_decks, "examples": self.examples}


def preview_import(run: JobRun) -> dict[str, Any]:
    """Return the preview. If the file is refused, the job fails, and its checkpoint says how it was read."""
    entry = Import.objects.select_related("owner").get(pk=run.arguments["import_id"])
    reading = Reading(ImportOptions(**run.arguments["options"]))
    run.report(0, "Reading the file")
    revision = ChangeFeed.objects.filter(learner=run.user).values_list("revision", flat=True).first() or 0
    try:
        check_upload_exists(entry)
        with open_upload(entry, reading, lambda: run.report(0, "Reading the file")) as source:
            return _outcomes(run, source, reading.options) | {"warnings": source.warnings.lines()}
    finally:
        run.save_checkpoint(_how_it_is_read(reading) | {"revision": revision})


def _outcomes(run: JobRun, source: Source, options: ImportOptions) -> dict[str, Any]:
    history_calendar(run.user, source)
    renamed, new_media = plan_media(run.user, source.media, source.warnings)
    planner = NotePlanner(run.user, source, options, renamed, now_ms())
    warnings = NoteWarnings(run.user, source.warnings, new_media)
    groups, rows, reviews = {outcome: _Group() for outcome in Outcome}, 0, 0
    for records in batches(source.notes, _NOTES_PER_BATCH):
        run.report(min(1.0, rows / max(1, source.row_count)), "Comparing the file with your notes")
        for record, plan in zip(records, planner.plan(records), strict=True):
            in_file = plan.cards[0].deck if plan.cards else record.deck
            groups[plan.outcome].add(plan, plan.own_deck or deck_name_in(source, options, in_file))
            warnings.check(plan)
            reviews += (own_reviews := sum(len(card.reviews) for card in record.cards))
            rows += 1 + len(record.cards) + own_reviews
    reviews += sum(len(card.reviews) for card in source.histories)
    return {
        "notes": {outcome.value: group.as_json() for outcome, group in groups.items()},
        "reviews_in_file": reviews,
        "new_media": len(new_media),
    }


def _shown(field: str) -> str:
    text = searchable(field[:10_000])
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _how_it_is_read(reading: Reading) -> dict[str, Any]:
    """Return what the preview page needs for its options and its sample of rows."""
    details: dict[str, Any] = {
        "options": asdict(reading.options),
        "is_anki_file": reading.format == Format.ANKI,
        "is_markdown": reading.format == Format.MARKDOWN,
        "has_highlights": reading.format == Format.HIGHLIGHTS,
    }
    if table := reading.table:
        details |= {"separator": table.separator, "sheets": table.sheets}
        if layout := reading.log:
            rows = (row.cells for row in islice(table.rows(), layout.first_row, None) if row.cells)
            details["log"] = {"columns": list(layout.columns), "is_revlog": layout.is_revlog}
            details["rows"] = [
                [
                    cell[:_SHOWN_CHARACTERS]
                    for n in layout.columns.values()
                    for cell in cells[n : n + 1] or [""]
                ]
                for cells in islice(rows, _SHOWN_ROWS)
            ]
    if sheets := reading.sheets:
        types = {each.note_type.name: each.is_generated for sheet in sheets for each in sheet.targets}
        details |= {
            "columns": _columns(sheets[0]),
            "rows": [
                [cell[:_SHOWN_CHARACTERS] for cell in row.cells] for row in sheets[0].notes.rows[:_SHOWN_ROWS]
            ],
            "row_count": sum(len(sheet.rows) for sheet in sheets),
            "sheet_count": len(sheets),
            "note_types": [{"name": name, "is_new": is_new} for name, is_new in types.items()],
        }
    return details


def _columns(sheet: Sheet) -> list[dict[str, Any]]:
    """Return each column's name and role, and the fields that it could fill."""
    target = sheet.targets[0]
    # The user can choose fields only for an existing note type. A generated type has a field for each column.
    fields = target.note_type.field_names if len(sheet.targets) == 1 and not target.is_generated else []
    return [
        {
            "name": sheet.notes.names[column] or f"Column {column + 1}",
            "role": f"{notes.FIELD}:{fields[target.field_of[column]]}"
            if fields and column in target.field_of
            else role,
            "fields": fields,
        }
        for column, role in enumerate(sheet.notes.roles)
    ]
