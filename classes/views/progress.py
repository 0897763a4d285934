"""A teacher's pages about how the class is doing, and the inbox of reported mistakes."""

from math import inf
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from classes.mistakes import inbox
from classes.people.accounts import why_not_resettable
from classes.people.rights import may_admit, pupils_of
from classes.progress.cards import most_forgotten, shown_cards
from classes.progress.counting import RECENT_DAYS
from classes.progress.overview import Overview
from classes.progress.table import pupils_as_csv
from classes.views.access import class_context, own_shares, pupil_in, taught_class
from core.basics.days import now_ms
from core.models import Group, Membership
from core.web.requests import row_with_id, user_of, with_note_editor

_CARDS_SHOWN = 10
_ROWS_COUNTED_BY_PAGE = 100_000  # Reading this many cards and answers takes a few tenths of a second.


@with_note_editor
def class_page(request: HttpRequest, group: int) -> HttpResponse:
    shown = taught_class(request, group)
    context = _progress(request, shown, list(pupils_of(shown)), _ROWS_COUNTED_BY_PAGE)
    return render(request, "classes/overview.html", context)


@with_note_editor
def pupil_page(request: HttpRequest, group: int, pupil: int) -> HttpResponse:
    shown = taught_class(request, group)
    member = pupil_in(shown, pupil)
    context = _progress(request, shown, [member], inf)
    (row,) = context["overview"].pupils
    context |= {
        "pupil": row,
        "days": [(day, row.answers_by_day[day]) for day in range(row.today + 1 - RECENT_DAYS, row.today + 1)],
        "may_admit": may_admit(user_of(request), shown),
        "why_not_resettable": why_not_resettable(shown, member.user),
    }
    return render(request, "classes/pupil.html", context)


def pupils_csv(request: HttpRequest, group: int) -> HttpResponse:
    shown = taught_class(request, group)
    overview = Overview(own_shares(request, shown), list(pupils_of(shown)), now_ms(), most_rows=inf)
    file_name = "".join(character for character in shown.name if character.isprintable())
    headers = {"Content-Disposition": content_disposition_header(True, f"{file_name}.csv")}
    return HttpResponse(pupils_as_csv(overview), content_type="text/csv; charset=utf-8", headers=headers)


@with_note_editor
def inbox_page(request: HttpRequest, group: int) -> HttpResponse:
    shown = taught_class(request, group)
    reports, shows_done = inbox(user_of(request), shown), "done" in request.GET
    if chosen := request.POST.get("report"):
        reports.filter(pk=row_with_id(reports, chosen).pk).update(is_done=not shows_done)
        return redirect(request.get_full_path())
    page = Paginator(reports.filter(is_done=shows_done).order_by("-pk"), 20).get_page(request.GET.get("page"))
    shares = own_shares(request, shown)
    cards = shown_cards(shares, [report.card_id for report in page])
    names = {each.user_id: each.shown_name for each in pupils_of(shown)}
    context = class_context(request, shown) | {
        "shares": shares,
        "page": page,
        "shows_done": shows_done,
        "reports": [
            (report, cards[report.card_id], names.get(report.pupil_id, "A former pupil")) for report in page
        ],
        "for_frame": {pk: card.for_frame for pk, card in cards.items()},
    }
    return render(request, "classes/inbox.html", context)


def _progress(
    request: HttpRequest, group: Group, members: list[Membership], most_rows: float
) -> dict[str, Any]:
    shares = own_shares(request, group)
    overview = Overview(shares, members, now_ms(), most_rows=most_rows)
    hardest = most_forgotten(shares, overview.progress, overview.card_ids, _CARDS_SHOWN)
    return class_context(request, group) | {
        "shares": shares,
        "overview": overview,
        "hardest": hardest,
        "for_frame": {card.pk: card.for_frame for card, _ in hardest},
    }
