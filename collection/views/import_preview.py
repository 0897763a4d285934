"""Shows what an import will do, and lets the user change how the file is read before anything is written."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collection.editing.stock import available_note_types, labels_of
from collection.formats.options import IfConflict, IfMatch, ImportOptions, MatchScope
from collection.formats.tables import notes
from collection.formats.tables.text import SEPARATORS
from collection.importing.highlights import PARENT_DECK
from collection.importing.note_plans import Outcome
from collection.importing.uploads import create_import_job, previews_of, start_preview, wait_for_small_file
from core.jobs.queueing import send
from core.models import Deck, Import, Job, Note

_OTHER_ROLES = {
    notes.TAGS: "Tags",
    notes.DECK: "Deck",
    notes.NOTE_TYPE: "Note type",
    notes.GUID: "Unique id",
    notes.SKIP: "Leave out",
}
# Changing any of these options changes the columns or fields, so the chosen column roles are discarded.
_OPTIONS_THAT_CHANGE_COLUMNS = ("separator", "row_separator", "sheet", "note_type", "header")


def _yes_no_auto_field(label: str, yes: str, no: str) -> forms.NullBooleanField:
    choices = [("", "Decide automatically"), ("true", yes), ("false", no)]
    return forms.NullBooleanField(label=label, widget=forms.Select(choices=choices))


class OptionsForm(forms.Form):
    use_required_attribute = False

    separator = forms.CharField(
        required=False,
        strip=False,
        help_text="The sign between the columns, such as a comma or a dash.",
        widget=forms.TextInput({"list": "separators"}),
    )
    row_separator = forms.CharField(
        required=False,
        strip=False,
        help_text="The sign between one note and the next.",
        widget=forms.TextInput({"placeholder": "A new line"}),
    )
    sheet = forms.CharField(required=False, widget=forms.Select)
    header = _yes_no_auto_field("First row", "Column names", "A note like the others")
    html = _yes_no_auto_field("Cells contain", "HTML (formatted text)", "Plain text")
    note_type = forms.CharField(
        required=False, help_text="This decides how the cards look.", widget=forms.Select
    )
    deck = forms.CharField(required=False, widget=forms.TextInput({"list": "deck-names"}))
    match_scope = forms.ChoiceField(
        label="Look for notes that you already have",
        required=False,
        choices=[(MatchScope.DECK, "In this deck"), (MatchScope.COLLECTION, "In all decks")],
    )
    if_match = forms.ChoiceField(
        label="If you already have the note",
        required=False,
        choices=[(IfMatch.UPDATE, "Update it"), (IfMatch.KEEP, "Keep yours"), (IfMatch.BOTH, "Keep both")],
    )
    if_conflict = forms.ChoiceField(
        label="If you and the file changed the same field",
        required=False,
        choices=[(IfConflict.KEEP, "Keep your text"), (IfConflict.REPLACE, "Take the file’s text")],
    )
    three_button = _yes_no_auto_field(
        "Buttons that Anki showed for a new card", "Three: Again, Good, Easy", "Four: Again, Hard, Good, Easy"
    )
    with_deleted = forms.BooleanField(label="Bring back highlights that you have deleted", required=False)


def preview(request: HttpRequest, entry: Import) -> HttpResponse:
    shown = previews_of(entry).first()
    if request.method != "POST":
        return render(request, "import/preview.html", _context(entry, shown))
    options = _posted_options(request, shown)
    latest = shown if shown and _is_current(shown, options) else start_preview(entry, **asdict(options))
    if "start" in request.POST:
        seen = _overwritten(shown)
        wait_for_small_file(entry, latest)
        if latest.result and _overwritten(latest) in (seen, {}):
            send(create_import_job(entry, then_optimize=True, **asdict(options)))
        elif latest.status != Job.Status.FAILED:
            messages.info(request, "Nothing is imported yet. Check what will happen, and press Import again.")
    return redirect("import-report", entry.pk)


def _options_of(job: Job | None) -> ImportOptions:
    """Return the options of a preview, including those that it has taken from the file."""
    return ImportOptions(**(job.checkpoint or job.arguments)["options"]) if job else ImportOptions()


def _posted_options(request: HttpRequest, shown: Job | None) -> ImportOptions:
    form, before = OptionsForm(request.POST), _options_of(shown)
    form.is_valid()
    given = {name: value for name, value in form.cleaned_data.items() if value != ""}
    columns = request.POST.getlist("columns") or None
    if shown and columns == [column["role"] for column in shown.checkpoint.get("columns", [])]:
        columns = before.columns
    options = ImportOptions(**given)
    if any(getattr(options, name) != getattr(before, name) for name in _OPTIONS_THAT_CHANGE_COLUMNS):
        return options
    return replace(options, columns=columns)


def _is_current(job: Job, options: ImportOptions) -> bool:
    """Return whether the preview was made with these options, and no note has changed since."""
    if options != _options_of(job) or job.status in (Job.Status.FAILED, Job.Status.CANCELLED):
        return False
    return not (
        job.result
        and Note.objects.owned_by(job.owner_id).filter(revision__gt=job.checkpoint["revision"]).exists()
    )


def _overwritten(job: Job | None) -> dict[str, Any]:
    """Return what a preview says about the stored notes that the import changes."""
    if not (job and job.result):
        return {}
    groups = {outcome: job.result["notes"][outcome] for outcome in (Outcome.UPDATED, Outcome.CONFLICTING)}
    return {outcome: group for outcome, group in groups.items() if group["count"]}


def _context(entry: Import, job: Job | None) -> dict[str, Any]:
    # While a preview is being made, the form shows the table as the one before it read it.
    last_read = previews_of(entry).exclude(checkpoint={}).first()
    read, options = last_read.checkpoint if last_read else {}, _options_of(job)
    decks = Deck.objects.owned_by(entry.owner).live().order_by("folded_name")
    is_first_check = job and not job.is_finished and not read
    is_refused_package = job and job.error and read.get("is_anki_file") and not options.deck
    return {
        "entry": entry,
        "job": job,
        "read": read,
        "can_start": not (is_first_check or is_refused_package),
        "form": _form(entry, options, read),
        "replaces": options.if_conflict == IfConflict.REPLACE,
        "columns": [column | {"choices": _roles(column["fields"])} for column in read.get("columns", [])],
        "separators": SEPARATORS,
        "deck_names": decks.values_list("name", flat=True),
    }


def _roles(fields: list[str]) -> dict[str, str]:
    named = {f"{notes.FIELD}:{name}": name for name in fields}
    return named | {notes.FIELD: "Another field" if fields else "Field"} | _OTHER_ROLES


def _form(entry: Import, options: ImportOptions, read: dict[str, Any]) -> OptionsForm:
    choices = {name: getattr(options, name) for name in ("header", "html", "three_button")}
    flags = {name: str(value).lower() for name, value in choices.items() if value is not None}
    form = OptionsForm(initial=asdict(options) | flags)
    names = sorted(labels_of(available_note_types(entry.owner)))
    form.fields["note_type"].widget.choices = [
        ("", "Choose automatically"),
        *((name, name) for name in names),
    ]
    sheets = [(name, name) for name in read.get("sheets", [])]
    form.fields["sheet"].widget.choices = [("", "All visible sheets"), *sheets]
    found = next((name for name, character in SEPARATORS.items() if character == read.get("separator")), "")
    form.fields["separator"].widget.attrs["placeholder"] = found
    if read.get("has_highlights") or read.get("is_markdown"):
        form.fields[
            "separator"
        ].help_text = "If the file is really a table, enter the sign between its columns."
    if read.get("has_highlights"):
        form.fields["deck"].label = "Put the books’ decks inside this deck"
        form.fields["deck"].widget.attrs["placeholder"] = PARENT_DECK
    elif read.get("is_anki_file") or read.get("is_markdown"):
        form.fields["deck"].label = "Put the file’s decks inside this deck"
        form.fields["deck"].widget.attrs["placeholder"] = "None"
    else:
        form.fields["deck"].help_text = "Leave this empty to let the file name the deck."
    return form
