from collections import defaultdict
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import urljoin


class Form(NamedTuple):
    method: str
    action: str
    values: dict


class Forms(HTMLParser):
    """Lists the request that each form button on a page would send, with required fields filled in."""

    def __init__(self, url, page):
        super().__init__()
        self.found, self.input_types = [], {}
        self._url, self._form, self._buttons, self._select = url, Form("", "", {}), [], None
        self._outside = defaultdict(list)  # These are the buttons that name their form, by its id.
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value, kind = given.get("name"), given.get("value", ""), given.get("type", "text")
        if tag == "form":
            action = urljoin(self._url, given.get("action", ""))
            self._form = Form(given.get("method", "get").upper(), action, {})
            self._buttons = self._outside.pop(given.get("id"), [])
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select:
            if "selected" in given or self._select not in self._form.values:
                self._form.values[self._select] = value
        elif tag == "button":
            buttons = self._outside[given["form"]] if "form" in given else self._buttons
            buttons.append({name: value} if name else {})
        elif tag in ("input", "textarea") and name and name != "csrfmiddlewaretoken":
            typed = {"date": "2026-05-01", "checkbox": "on"}.get(kind, "bob" * ("required" in given))
            self._form.values[name], self.input_types[name] = value or typed, kind

    def handle_endtag(self, tag):
        if tag == "select":
            self._select = None
        elif tag == "form":
            self.found += [self._form._replace(values=self._form.values | each) for each in self._buttons]
