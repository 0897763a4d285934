from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core.basics.errors import Conflict
from core.models import Change
from core.models.changes import KEPT_DAYS
from core.undo.restoring import not_restored_message
from core.web.requests import user_of
from scheduling.undo.changes import undo_change


def changes_page(request: HttpRequest) -> HttpResponse:
    changes = (
        Change.objects.owned_by(user_of(request))
        .without_imports()
        .filter(undone=False, parts__isnull=False)
        .distinct()
    )
    only_deletions = "deleted" in request.GET
    changes = changes.filter(is_deletion=True) if only_deletions else changes
    page = Paginator(changes.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(
        request, "changes.html", {"page": page, "only_deletions": only_deletions, "days": KEPT_DAYS}
    )


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(Change.objects.owned_by(user_of(request)).without_imports(), pk=pk)
    try:
        left = undo_change(user_of(request), change.pk).left
        messages.success(request, f"Undone: {change.label}. {not_restored_message(left)}".strip())
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("changes")
