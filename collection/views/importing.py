from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collection.importing import uploads
from collection.views.import_preview import preview
from core.accounts.forms import CalendarForm
from core.accounts.services import change_settings
from core.basics.errors import Conflict, UserError
from core.models import Change, Import, Job
from core.web.requests import user_of
from scheduling.fitting.reports import fits_since


class UploadForm(CalendarForm):
    file = forms.FileField(
        label="File",
        required=False,
        help_text=(
            "An Anki file (.apkg or .colpkg), an Excel file (.xlsx), a table saved as text (.csv or .txt), "
            "highlights from a Kindle or Readwise, or Markdown (.md, or a .zip of a folder)."
        ),
    )
    text = forms.CharField(
        label="Or paste rows",
        required=False,
        strip=False,
        help_text="Write one card on each line: the question, a comma, then the answer.",
        widget=forms.Textarea({"rows": 3, "placeholder": "dog,perro\ncat,gato"}),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "file" in data and bool(data["file"]) == bool(data.get("text", "").strip()):
            self.add_error("file", "Choose a file or paste some rows, but not both.")
        return data


def import_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = UploadForm(request.POST or None, request.FILES or None, initial=CalendarForm.initial_for(user))
    if form.is_valid():
        data = form.cleaned_data
        change_settings(user, **{name: data[name] for name in form.changed_data if name in form.initial})
        try:
            entry = uploads.receive_file(user, data["file"] or ContentFile(data["text"].encode(), "Pasted"))
        except UserError as error:
            form.add_error("file", str(error))
        else:
            uploads.start_preview(entry)
            return redirect("import-report", entry.pk)
    earlier = Import.objects.owned_by(user).exclude(job=None).select_related("job").order_by("-pk")[:20]
    context = {"form": form, "earlier": earlier, "max_bytes": settings.MAX_UPLOAD_BYTES}
    return render(request, "import/upload.html", context)


def import_report_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    entry = get_object_or_404(Import.objects.owned_by(user), pk=pk)
    if entry.job is None:
        return preview(request, entry)
    change = Change.objects.filter(made_by_import=entry).first()
    later_jobs = Job.objects.owned_by(user).filter(pk__gt=entry.job.pk).order_by("pk")
    context = {
        "entry": entry,
        "job": entry.job,
        "fit_job": later_jobs.filter(kind="optimize").first(),
        "fit": fits_since(entry).order_by("pk").first(),
        "left_by_undo": change.left_message if change else "",
        "undo_job": later_jobs.unfinished().filter(kind="undo_import", arguments__import_id=entry.pk).first(),
        "undoable": uploads.undoable_import(user),
    }
    return render(request, "import/report.html", context)


@require_POST
def undo_import(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        uploads.start_undo(get_object_or_404(Import.objects.owned_by(user_of(request)), pk=pk))
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("import-report", pk)
