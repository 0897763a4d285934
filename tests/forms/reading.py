"""Reads the forms of a page as a browser would, and tells which template each form comes from."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count
from urllib.parse import urljoin

from django.apps import apps
from django.template.loaders import filesystem

from tests.support.files import ROOT

_POSTING_FORM = re.compile(r'<form(?=[^>]*(?:method="post"|hx-post))')
# These tables change with every request, or with a login.
_BOOKKEEPING = ("sessions", "axes", "core.Submission", "core.ChangeFeed")


def _named(text, template):
    numbers = count(1)
    return _POSTING_FORM.sub(lambda _: f'<form data-source="{template} #{next(numbers)}"', text)


class Loader(filesystem.Loader):
    """Writes into each form of the project's templates where it comes from."""

    def get_contents(self, origin):
        return _named(super().get_contents(origin), origin.template_name)


def forms_in_templates():
    folder = ROOT / "templates"
    texts = (_named(path.read_text(), path.relative_to(folder).as_posix()) for path in folder.rglob("*.html"))
    return {source for text in texts for source in re.findall(r'data-source="([^"]+)"', text)}


def all_rows():
    return {
        model._meta.label: sorted(map(str, model._default_manager.values_list()))
        for model in apps.get_models()
        if not model._meta.label.startswith(_BOOKKEEPING)
    }


@dataclass
class Form:
    source: str
    action: str
    values: dict = field(default_factory=dict)  # An unticked box has no value.
    visible: set = field(default_factory=set)
    required: set = field(default_factory=set)
    buttons: list = field(default_factory=list)  # Each is a dictionary of attributes, with its `label`.


class Page(HTMLParser):
    def __init__(self, url, html):
        super().__init__()
        # A button may name its form by id before the form begins.
        self.url, self.forms, self._by_id = url, [], defaultdict(lambda: Form("", ""))
        self._form = self._select = self._textarea = self._button = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind, form = (
            given.get("name"),
            given.get("type"),
            self._by_id[given["form"]] if "form" in given else self._form,
        )
        if tag == "form" and (given.get("method") == "post" or "hx-post" in given):
            action = urljoin(self.url, given.get("action") or given.get("hx-post") or "")
            self._form = self._by_id[given["id"]] if "id" in given else Form("", "")
            self._form.source, self._form.action = given.get("data-source", ""), action
            self.forms.append(self._form)
        elif form is None or "disabled" in given or "aria-hidden" in given:
            return
        elif tag == "button" and kind != "button":
            form.buttons.append(button := given | {"label": given.get("aria-label", "")})
            self._button = None if button["label"] else button
        elif kind == "submit":
            form.buttons.append(given | {"label": given["value"]})
        elif tag == "option" and self._select and ("selected" in given or self._select not in form.values):
            form.values[self._select] = given.get("value", "")
        elif tag in ("input", "select", "textarea") and name:
            if kind != "hidden":
                form.visible.add(name)
            if "required" in given:
                form.required.add(name)
            self._select, self._textarea = (name if tag == each else None for each in ("select", "textarea"))
            if kind in ("checkbox", "radio"):
                form.values |= {name: given.get("value", "on")} if "checked" in given else {}
            elif tag != "select" and kind != "file":
                form.values[name] = given.get("value") or ""

    def handle_data(self, data):
        if self._button:
            self._button["label"] += data.strip()
        if self._textarea:
            self._form.values[self._textarea] += data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("form", "select", "textarea", "button"):
            setattr(self, f"_{tag}", None)
