import re
from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.forms.utils import flatatt
from django.templatetags.static import static
from django.urls import reverse
from django.utils.dateformat import format as date_format
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe

from core.accounts.groups import manages_something
from core.accounts.joining import sign_up_is_open
from core.basics.days import now_ms, to_date, to_datetime
from core.media.signing import media_path
from core.models import Deck, User
from core.text.plain import counted, duration, percent, plain_line

register = template.Library()
register.simple_tag(sign_up_is_open)
register.filter(manages_something)
register.filter(counted)
register.filter(percent)
register.filter(duration)
register.filter(to_date)
register.filter(plain_line)


@register.filter
def local_time(at: int | datetime, user: User) -> str:
    return date_format(
        (to_datetime(at) if isinstance(at, int) else at).astimezone(user.calendar.zone), "j M Y, H:i"
    )


@register.filter
def amount(number: float) -> str:
    """Format a number with one decimal if it is below 10, and with none otherwise."""
    return f"{number:,.{int(number < 9.95)}f}"


@register.filter
def with_code(text: str) -> str:
    return mark_safe(re.sub("`([^`]*)`", r"<code>\1</code>", escape(text)))


@register.filter
def has_reading_deck(user: User) -> bool:
    return Deck.objects.owned_by(user).live().filter(mode=Deck.Mode.READING).exists()


@register.filter
def media_base(user: User) -> str:
    return media_path(user, now_ms())


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, route: str, label: str, icon_name: str, css_class: str = "") -> str:
    url, path = reverse(route), context["request"].path
    is_current = path == url or (url != "/" and path.startswith(url))
    return _link(url, format_html("{}{}", icon(icon_name), label), is_current, css_class)


@register.simple_tag(takes_context=True)
def url_with_filters(context: template.Context, route: str) -> str:
    """Return the address of a dashboard page with the current deck, period and tag filters."""
    url, query = reverse(route), context["request"].GET
    kept = {name: query[name] for name in ("deck", "days", "tag") if query.get(name)}
    return f"{url}?{urlencode(kept)}" if kept else url


@register.simple_tag(takes_context=True)
def tab_link(context: template.Context, route: str, label: str, *ids: int) -> str:
    path = reverse(route, args=ids)
    return _link(path if ids else url_with_filters(context, route), label, context["request"].path == path)


def _link(url: str, label: str, is_current: bool, css_class: str = "") -> str:
    attributes = {"href": url, "aria-current": is_current and "page", "class": css_class or False}
    return format_html("<a{}>{}</a>", flatatt(attributes), label)
