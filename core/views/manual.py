from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from core.web.manual import CONTENTS, PAGE_NAMES, rendered_page


@login_not_required
def manual_page(request: HttpRequest, page: str = "") -> HttpResponse:
    """Show one page of the manual, or its contents."""
    if page and page not in PAGE_NAMES:
        raise Http404
    context = {"contents": CONTENTS, "name": page, "page": page and rendered_page(page)}
    return render(request, "manual.html", context)
