from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from collection.importing.jobs import create_import_job, receive_file
from core.accounts.forms import CalendarForm
from core.accounts.services import set_calendar
from core.errors import UserError
from core.jobs.queueing import send
from core.models import Import, Job
from core.requests import user_of


class UploadForm(CalendarForm):
    file = forms.FileField(label="File")
    field_order = ["file"]


def import_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = UploadForm(request.POST or None, request.FILES or None, initial=CalendarForm.initial_for(user))
    if form.is_valid():
        data = form.cleaned_data
        try:
            entry = receive_file(user, data["file"])
        except UserError as error:
            form.add_error("file", str(error))
        else:
            set_calendar(user, zone=data["timezone"], rollover_hour=data["rollover_hour"])
            send(create_import_job(entry, then_optimize=True).pk)
            return redirect("import-report", entry.pk)
    earlier = Import.objects.owned_by(user).exclude(job=None).select_related("job").order_by("-pk")[:10]
    return render(
        request,
        "import/upload.html",
        {"form": form, "earlier": earlier, "max_bytes": settings.MAX_UPLOAD_BYTES},
    )


def import_report(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    entry = get_object_or_404(Import.objects.owned_by(user).exclude(job=None), pk=pk)
    fit = Job.objects.owned_by(user).filter(kind="optimize", pk__gt=entry.job_id).order_by("pk").first()
    return render(request, "import/report.html", {"entry": entry, "job": entry.job, "fit": fit})
