"""A teacher's pages for handing out decks, changing their settings and publishing corrections."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from classes import sharing
from classes.delivery.waiting import waiting_pupils
from classes.models import Share, SharedCard
from classes.people.rights import own_classes, pupils_of
from classes.progress.cost import cost_of
from classes.publishing.changes import MAX_CARDS, Changes, deck_tree, unpublished_changes
from classes.publishing.preview import preview_of
from classes.views.access import class_context, own_share, own_shares, taught_class
from classes.views.share_form import ShareForm
from collection.editing.decks import cards_below
from core.basics.days import now_ms
from core.basics.errors import InvalidInput, UserError
from core.models import Card, Deck, Group
from core.web.requests import row_from_query, user_of

_NOTES_SHOWN = 200


def decks_page(request: HttpRequest, group: int) -> HttpResponse:
    shown = taught_class(request, group)
    return render(
        request, "classes/decks.html", class_context(request, shown) | {"shares": own_shares(request, shown)}
    )


def hand_out_page(request: HttpRequest, group: int) -> HttpResponse:
    """Offer the teacher's decks. With one in the query, show its settings, and hand it out on POST."""
    teacher, shown = user_of(request), taught_class(request, group)
    if (deck := row_from_query(request, "deck", Deck.objects.owned_by(teacher).live())) is None:
        offered = _decks_to_offer(request, shown)
        decks, subdecks = (
            [each for each in offered if (len(each[0].path) == 1) == is_top] for is_top in (True, False)
        )
        return render(
            request, "classes/choose_deck.html", {"group": shown, "decks": decks, "subdecks": subdecks}
        )
    if existing := Share.objects.filter(group=shown, deck=deck).first():
        return redirect("share", existing.pk)
    share = Share(teacher=teacher, group=shown, deck=deck, deck_tree=deck_tree(deck))
    having_deck = Share.objects.active().filter(deck=deck).values("group")
    others = own_classes(teacher).exclude(pk=shown.pk).exclude(pk__in=having_deck)

    def hand_out(form: ShareForm) -> HttpResponse:
        for each in (groups := [shown, *form.cleaned_data.get("also", [])]):
            sharing.hand_out(teacher, each, deck, now_ms=now_ms(), **form.settings)
        messages.success(request, f"“{share}” is handed out to {', '.join(map(str, groups))}.")
        return redirect("class-decks" if pupils_of(shown).exists() else "class-pupils", shown.pk)

    cards = dict(cards_below(deck).values_list("deck").annotate(Count("pk")))
    return _settings_page(request, share, cards, list(others), hand_out)


def share_page(request: HttpRequest, pk: int) -> HttpResponse:
    share = own_share(request, pk)

    def save(form: ShareForm) -> HttpResponse:
        sharing.change_settings(share, now_ms=now_ms(), **form.settings)
        messages.success(request, "The settings are saved, and are on their way to the pupils.")
        return redirect("class-decks", share.group_id)

    cards = SharedCard.objects.filter(note__share=share, is_removed=False)
    return _settings_page(
        request, share, dict(cards.values_list("deck_origin").annotate(Count("pk"))), [], save
    )


def _settings_page(
    request: HttpRequest,
    share: Share,
    cards: dict[int, int],
    others: list[Group],
    save: Callable[[ShareForm], HttpResponse],
) -> HttpResponse:
    """Show the form with the cost of its values, which htmx sends in the query as they are typed."""
    # The teacher's present subdecks are listed, so that a new one can get its day before it is published.
    decks = (
        deck_tree(share.deck) if share.deck and share.deck.deleted_ms is None else list(share.decks.values())
    )
    form = ShareForm(
        request.POST or (request.GET if "exam_goal" in request.GET else None), share, decks, others
    )
    tried: Share | None = None if form.is_bound else share
    if form.is_valid():
        try:
            tried = sharing.with_settings(
                copy(share), share.live_teacher.calendar.day_of(now_ms()), **form.settings
            )
            if request.method == "POST":
                return save(form)
        except UserError as error:
            form.add_error(error.field if isinstance(error, InvalidInput) else None, str(error))
    cost = cost_of(tried, cards, now_ms()) if tried and sum(cards.values()) <= MAX_CARDS else None
    return render(
        request,
        "classes/share.html",
        {"group": share.group, "share": share, "tried": tried, "form": form, "cost": cost},
    )


def status_fragment(request: HttpRequest, pk: int) -> HttpResponse:
    """Say whether the deck has unpublished changes, and how many pupils still wait for the last ones."""
    share = own_share(request, pk)
    context: dict[str, Any] = {"share": share, "is_brief": "brief" in request.GET}
    if waiting := waiting_pupils(share).count():
        pupils = pupils_of(share.live_group).count()
        context |= {"pupils": pupils, "reached": pupils - waiting}
    try:
        context["preview"] = preview_of(changes) if (changes := unpublished_changes(share)) else None
    except UserError as error:
        context["problem"] = str(error)
    return render(request, "classes/status.html", context)


def publish_page(request: HttpRequest, pk: int) -> HttpResponse:
    """Show what publishing would change. A POST publishes it, if it is still what the page showed."""
    share = own_share(request, pk)
    try:
        changes = unpublished_changes(share)
        alike = _same_changes_in_other_classes(changes)
        if changes and request.POST.get("fingerprint") == changes.fingerprint:
            chosen = [
                changes,
                *(each for each in alike if str(each.share.pk) in request.POST.getlist("also")),
            ]
            for each in chosen:
                sharing.publish(each, set(request.POST.getlist("learn_again")), now_ms=now_ms())
            classes = ", ".join(str(each.share.group) for each in chosen)
            messages.success(request, f"Your changes are published, and are on their way to {classes}.")
            return redirect("class-decks", share.group_id)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("class-decks", share.group_id)
    context = {
        "group": share.group,
        "share": share,
        "preview": preview_of(changes) if changes else None,
        "fingerprint": changes.fingerprint,
        "alike": [each.share for each in alike],
        "is_outdated": request.method == "POST",
        "ticked": request.POST.getlist("learn_again"),
        "shown": _NOTES_SHOWN,
    }
    return render(request, "classes/publish.html", context)


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    sharing.stop_sharing(share := own_share(request, pk))
    messages.success(request, f"You no longer share “{share}”. The pupils keep their cards.")
    return redirect("class-decks", share.group_id)


def _same_changes_in_other_classes(changes: Changes) -> list[Changes]:
    share = changes.share
    others = Share.objects.owned_by(share.live_teacher).filter(deck=share.deck).exclude(pk=share.pk)
    found = map(unpublished_changes, others.order_by("group__name")) if changes else ()
    return [each for each in found if each and each.fingerprint == changes.fingerprint]


def _decks_to_offer(request: HttpRequest, group: Group) -> list[tuple[Deck, int]]:
    """Return the decks that have cards and that the class lacks, each with the cards in it and below it."""
    decks = sorted(Deck.objects.owned_by(user_of(request)).live(), key=lambda deck: deck.folded_path)
    own = dict(Card.objects.owned_by(user_of(request)).live().values_list("deck").annotate(Count("pk")))
    totals = Counter[tuple[str, ...]]()
    for deck in decks:
        for depth in range(1, len(deck.path) + 1):
            totals[deck.folded_path[:depth]] += own.get(deck.pk, 0)
    shared = {origin for share in own_shares(request, group) for origin in share.decks}
    return [
        (deck, totals[deck.folded_path])
        for deck in decks
        if totals[deck.folded_path] and deck.pk not in shared
    ]
