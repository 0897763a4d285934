"""The pages for renaming tags, finding duplicates and checking media."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from collection.browsing.duplicates import find_duplicates, texts_of
from collection.browsing.tags import tags_of
from collection.editing.actions import Action, start_action, start_renaming_tag
from collection.editing.media_check import start_media_job
from collection.views.changes import redirect_to_job
from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Card, Change, Job, MediaFile, NoteType, SavedSearch, User
from core.models.changes import KEPT_DAYS
from core.models.lookups import id_in
from core.search.query import literal_term
from core.text.plain import fold
from core.web.requests import row_with_id, user_of
from scheduling.models import StudyPlan

DUPLICATE_TAG = "duplicate"
_PAGE_LENGTH = 50
_LINKED_NOTES = 200


class RenameForm(forms.Form):
    old = forms.CharField(widget=forms.HiddenInput)
    new = forms.CharField(
        label="New name",
        max_length=500,
        help_text="To merge two tags, enter the other one’s name. Tags inside this one are renamed too.",
        widget=forms.TextInput({"autofocus": True, "autocapitalize": "off", "autocomplete": "off"}),
    )


def tags_page(request: HttpRequest) -> HttpResponse:
    user, chosen = user_of(request), request.GET.get("tag", "")
    form = RenameForm(request.POST or None, initial={"old": chosen, "new": chosen})
    if form.is_valid():
        try:
            return _show_outcome(
                request, start_renaming_tag(user, **form.cleaned_data, now_ms=now_ms()), reverse("tidy")
            )
        except InvalidInput as error:
            form.add_error("new", str(error))
    if chosen:
        return render(
            request,
            "tidy/rename.html",
            {"form": form, "tag": chosen, "searches": _searches_naming(user, chosen)},
        )
    page = Paginator(tags_of(user, containing=request.GET.get("q", "").strip()), _PAGE_LENGTH).get_page(
        request.GET.get("page")
    )
    return render(
        request,
        "tidy/tags.html",
        {"page": page, "rows": [(tag, literal_term("tag", tag.name)) for tag in page]},
    )


def _searches_naming(user: User, tag: str) -> list[str]:
    """Return the names of the saved searches and exams whose search may depend on the tag's name."""
    saved = SavedSearch.objects.owned_by(user).values_list("name", "q")
    exams = [
        (plan.name, plan.search) for plan in StudyPlan.objects.in_force(user, user.calendar.day_of(now_ms()))
    ]
    return [
        name or search
        for name, search in (*saved, *exams)
        if f"tag:{fold(tag)}" in fold(search).replace("\\", "")
    ]


def duplicates_page(request: HttpRequest) -> HttpResponse:
    user, field, search = user_of(request), request.GET.get("field", ""), request.GET.get("q", "")
    names = {name for note_type in NoteType.objects.owned_by(user) for name in note_type.field_names}
    context: dict[str, Any] = {"field_names": sorted(names, key=fold), "field": field, "search": search}
    try:
        groups = find_duplicates(user, field, search, now_ms())
    except InvalidInput as error:
        return render(request, "tidy/duplicates.html", context | {"error": error})
    if request.method == "POST":
        later_notes = [pk for group in groups for pk in group.note_ids[1:]]
        cards = (
            Card.objects.live().filter(id_in("note", later_notes)).order_by("pk").values_list("pk", flat=True)
        )
        outcome = start_action(user, Action("add_tags", list(cards), [DUPLICATE_TAG]), now_ms=now_ms())
        return _show_outcome(request, outcome, request.get_full_path())
    page = Paginator(groups, _PAGE_LENGTH).get_page(request.GET.get("page"))
    rows = [
        (text, len(ids), f"nid:{','.join(map(str, ids[:_LINKED_NOTES]))}")
        for text, (_, ids) in zip(texts_of(list(page)), page, strict=True)
    ]
    context |= {
        "page": page,
        "rows": rows,
        "later_notes": sum(len(ids) - 1 for _, ids in groups),
        "tag": DUPLICATE_TAG,
    }
    return render(request, "tidy/duplicates.html", context)


def media_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    checks = Job.objects.owned_by(user).filter(kind="check_media").order_by("pk")
    if "check" in request.POST:
        if not checks.unfinished().exists():
            start_media_job(user, "check_media")
        return redirect("check-media")
    if "remove" in request.POST:
        shown = row_with_id(checks.filter(status=Job.Status.DONE), request.POST["remove"])
        return redirect_to_job(start_media_job(user, "remove_media", files=(shown.result or {})["unused"]))
    job = checks.last()
    # Files that were removed since the check are no longer listed.
    files = MediaFile.objects.owned_by(user).filter(
        id_in("pk", job.result["unused"] if job and job.result else [])
    )
    context = {
        "job": job,
        "page": Paginator(files.order_by("name"), _PAGE_LENGTH).get_page(request.GET.get("page")),
        "unused_bytes": files.aggregate(bytes=Sum("size", default=0))["bytes"],
        "days": KEPT_DAYS,
    }
    return render(request, "tidy/media.html", context)


def _show_outcome(request: HttpRequest, outcome: Change | Job, address: str) -> HttpResponse:
    if isinstance(outcome, Job):
        return redirect_to_job(outcome)
    messages.success(request, f"{outcome.label}. You can undo this under Recent changes.")
    return redirect(address)
