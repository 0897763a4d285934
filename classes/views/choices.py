"""The page on which a pupil chooses between their own text of a field and the teacher's."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from classes.choices import Keep, choice_for, choose, open_conflicts
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.web.requests import user_of


def choices_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(open_conflicts(user_of(request)), 20).get_page(request.GET.get("page"))
    return render(
        request, "classes/choices.html", {"page": page, "choices": [choice_for(each) for each in page]}
    )


@require_POST
def settle(request: HttpRequest, pk: int) -> HttpResponse:
    conflict = get_object_or_404(open_conflicts(user_of(request)), pk=pk)
    try:
        if (keep := request.POST.get("keep", "")) not in list(Keep):
            raise UserError("Choose one of the texts.")
        choose(user_of(request), conflict.pk, Keep(keep), request.POST.get("stamp", ""), now_ms=now_ms())
        messages.success(request, "Your choice is saved.")
    except UserError as error:
        messages.error(request, str(error))
    return redirect("class-choices")
