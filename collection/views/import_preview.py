"""Shows how a table will be read, and lets the user change that before anything is written."""

from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collection.editing.stock import available_note_types
from collection.formats.opening import read_table
from collection.formats.options import IfMatch, ImportOptions
from collection.formats.tables import notes, review_log
from collection.formats.tables.table import Table
from collection.formats.tables.text import SEPARATORS
from collection.importing.tables import NotePlan, plan_notes
from collection.importing.uploads import create_import_job, upload_path
from core.basics.errors import UserError
from core.jobs.queueing import send
from core.models import Deck, Import

_SHOWN_ROWS = 6
_LOG_SAMPLE_ROWS = 5000
_OTHER_ROLES = {
    notes.TAGS: "Tags",
    notes.DECK: "Deck",
    notes.NOTE_TYPE: "Note type",
    notes.GUID: "Unique id",
    notes.SKIP: "Leave out",
}


def _yes_no_auto_field(label: str, unknown: str, yes: str, no: str) -> forms.NullBooleanField:
    return forms.NullBooleanField(
        label=label, widget=forms.Select(choices=[("", unknown), ("true", yes), ("false", no)])
    )


class OptionsForm(forms.Form):
    use_required_attribute = False

    separator = forms.CharField(required=False, strip=False, widget=forms.TextInput({"list": "separators"}))
    row_separator = forms.CharField(
        required=False, strip=False, widget=forms.TextInput({"placeholder": "A new line"})
    )
    sheet = forms.CharField(required=False, widget=forms.Select)
    header = _yes_no_auto_field("First row", "Work it out", "Column names", "A note like the others")
    html = _yes_no_auto_field("Cells hold", "Work it out", "HTML", "Plain text")
    note_type = forms.CharField(required=False, widget=forms.Select)
    deck = forms.CharField(required=False, widget=forms.TextInput({"list": "deck-names"}))
    if_match = forms.ChoiceField(
        label="If you have the note already",
        required=False,
        choices=[(IfMatch.UPDATE, "Update it"), (IfMatch.KEEP, "Keep yours"), (IfMatch.BOTH, "Keep both")],
    )
    three_button = forms.NullBooleanField()


def preview(request: HttpRequest, entry: Import) -> HttpResponse:
    given = OptionsForm(request.POST)
    given.is_valid()
    # Changing any of these options changes the columns or fields, so the chosen column roles are discarded.
    stale = request.POST.get("changed") in ("separator", "row_separator", "sheet", "note_type", "header")
    options = ImportOptions(**given.cleaned_data, columns=None if stale else request.POST.getlist("columns"))
    context: dict[str, Any] = {"entry": entry, "separators": SEPARATORS}
    try:
        table = read_table(upload_path(entry), options)
        context["table"] = table
        if layout := review_log.find_log_layout(table):
            context |= _log_preview(entry, table, layout)
        else:
            plan = plan_notes(entry.owner, table, options, entry.file_name)
            options = replace(options, deck=plan.deck, if_match=plan.if_match)
            context |= _notes_preview(entry, plan)
    except UserError as error:
        context["problem"] = error
    else:
        if "start" in request.POST:
            send(create_import_job(entry, then_optimize=True, **asdict(options)))
            return redirect("import-report", entry.pk)
    return render(
        request, "import/preview.html", context | {"form": _form(entry, options, context.get("table"))}
    )


def _form(entry: Import, options: ImportOptions, table: Table | None) -> OptionsForm:
    flags = {name: str(value).lower() for name, value in asdict(options).items() if isinstance(value, bool)}
    form = OptionsForm(initial=asdict(options) | flags)
    names = sorted({each.name for each in available_note_types(entry.owner)})
    form.fields["note_type"].widget.choices = [("", "Fit to the columns"), *((name, name) for name in names)]
    if table:
        form.fields["sheet"].widget.choices = [(name, name) for name in table.sheets]
        found = next((name for name, character in SEPARATORS.items() if character == table.separator), "")
        form.fields["separator"].widget.attrs["placeholder"] = found
    return form


def _log_preview(entry: Import, table: Table, layout: review_log.LogLayout) -> dict[str, Any]:
    rows = list(islice(review_log.log_rows(table, layout, entry.owner.calendar), _LOG_SAMPLE_ROWS))
    buttons = review_log.step_buttons(map(review_log.revlog_row, rows if layout.is_revlog else []))
    return {
        "log": layout,
        "rows": [[row.text(column) for column in layout.columns] for row in rows[:_SHOWN_ROWS]],
        "looks_three_button": review_log.looks_three_button(buttons),
    }


def _notes_preview(entry: Import, plan: NotePlan) -> dict[str, Any]:
    table, target = plan.table, plan.targets[0]
    names = target.note_type.field_names
    # The user can choose fields only for an existing note type. A generated type has a field for each column.
    fixed = len(plan.targets) == 1 and not target.is_generated
    choices = {f"{notes.FIELD}:{name}": name for name in names} if fixed else {}
    columns = []
    for column, role in enumerate(table.roles):
        if fixed and column in target.field_of:
            role = f"{notes.FIELD}:{names[target.field_of[column]]}"
        roles = choices | {notes.FIELD: "Another field" if fixed else "Field"} | _OTHER_ROLES
        columns.append(
            {"name": table.names[column] or f"Column {column + 1}", "role": role, "choices": roles}
        )
    return {
        "plan": plan,
        "columns": columns,
        "rows": [row.cells for row in table.rows[:_SHOWN_ROWS]],
        "deck_names": Deck.objects.owned_by(entry.owner)
        .live()
        .order_by("folded_name")
        .values_list("name", flat=True),
    }
