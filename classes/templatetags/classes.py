"""Lets the pages of lower layers, such as Today, show something about the user's classes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import segno
from django import template
from django.utils.safestring import mark_safe

from classes.choices import open_conflicts
from classes.delivery.card_writes import LABEL_PREFIX
from classes.delivery.waiting import is_waiting_for_first_cards
from classes.models import TEACHING_ROLES, Mistake, Share
from classes.people.accounts import has_printed_password
from classes.people.rights import may_make_classes
from core.basics.days import DAY_MS, now_ms
from core.models import Change, Deck, Group, Membership, User
from core.search.query import literal_term

_NEWS_DAYS, _NEWS_SHOWN = 3, 3

register = template.Library()
register.filter(may_make_classes)


class TaughtClass(NamedTuple):
    group: Group
    has_deck: bool
    reports: int


class ClassesOnToday(NamedTuple):
    taught: list[TaughtClass]
    attended: list[Group]
    shares: list[Share]  # These are the user's own.
    conflicts: int
    is_waiting: bool = False
    has_printed_password: bool = False
    news: Sequence[Change] = ()  # These are the removals and resets that teachers have made lately.

    @property
    def entries(self) -> int:
        return len(self.taught) + len(self.attended)


@register.simple_tag(takes_context=True)
def classes_on_today(context: template.Context) -> ClassesOnToday:
    """Leave out the groups that only have a manager, unless a deck was handed out in them."""
    user = context["user"]
    conflicts = open_conflicts(user).count()
    if not (memberships := list(user.memberships.select_related("group").order_by("group__name"))):
        return ClassesOnToday([], [], [], conflicts)
    groups = [each.group for each in memberships]
    shares = list(Share.objects.active().filter(group__in=groups).select_related("group"))
    with_teacher = Membership.objects.filter(group__in=groups, role=Membership.Role.TEACHER)
    classes = {*with_teacher.values_list("group", flat=True), *(share.group_id for share in shares)}
    own = [share for share in shares if share.teacher_id == user.pk]
    reports = Counter(
        Mistake.objects.filter(share__in=own, is_done=False).values_list("share__group", flat=True)
    )
    taught, attended = [], []
    for group, role in ((each.group, each.role) for each in memberships if each.group_id in classes):
        if role in TEACHING_ROLES:
            taught.append(TaughtClass(group, any(share.group == group for share in own), reports[group.pk]))
        else:
            attended.append(group)
    found = ClassesOnToday(taught, attended, own, conflicts)
    if not attended:
        return found
    recent = Change.objects.owned_by(user).filter(undone=False, created_ms__gt=now_ms() - _NEWS_DAYS * DAY_MS)
    return found._replace(
        is_waiting=is_waiting_for_first_cards(user),
        has_printed_password=has_printed_password(user),
        news=list(recent.filter(label__startswith=LABEL_PREFIX).order_by("-pk")[:_NEWS_SHOWN]),
    )


@register.filter
def has_class_decks(user: User) -> bool:
    """The study page is also rendered without a user, to be stored for studying offline."""
    return isinstance(user, User) and Share.objects.received_by(user).exists()


@register.filter
def newest_class(user: User) -> Group | None:
    taught = (
        user.memberships.filter(role=Membership.Role.TEACHER).select_related("group").order_by("pk").last()
    )
    return taught.group if taught else None


@register.filter
def as_search(deck: Deck) -> str:
    return literal_term("deck", deck.name)


@register.filter
def qr_code(url: str) -> str:
    """Scanners need dark on light, so the colours ignore the page's theme."""
    svg = segno.make_qr(url, error="m").svg_inline(omitsize=True, dark="#000", light="#fff", title="QR code")
    return mark_safe(svg)
