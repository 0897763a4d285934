"""The manual is served whole, and every link to one of its sections arrives."""

import re

from analytics.dashboard.tabs import TABS
from core.web.manual import PAGE_NAMES, rendered_page
from tests.support.files import ROOT


def sections_of(name):
    return {"", *re.findall(r'<h\d id="([^"]*)"', rendered_page(name).html)}


def broken(links):
    return [
        (name, section)
        for name, section in links
        if name not in PAGE_NAMES or section not in sections_of(name)
    ]


def test_every_file_of_the_manual_is_served_without_a_login(client, db):
    assert {path.stem for path in (ROOT / "docs").glob("*.md")} | {"changelog"} == PAGE_NAMES
    contents = client.get("/help/").text
    for name in PAGE_NAMES:
        assert f'href="/help/{name}/"' in contents
        assert "<h1 id=" in client.get(f"/help/{name}/").text
    assert client.get("/help/nothing/").status_code == 404


def test_links_inside_the_manual_arrive():
    links = []
    for name in PAGE_NAMES:
        for address in re.findall(r'href="(?!https?:)([^"]*)"', rendered_page(name).html):
            path, _, section = address.partition("#")
            links.append((path.removeprefix("/help/").removesuffix("/") or name, section))
    assert len(links) > 50
    assert broken(links) == []


def test_links_from_pages_arrive():
    templates = "".join(path.read_text() for path in (ROOT / "templates").rglob("*.html"))
    links = re.findall(r"{% block manual %}([\w-]+)/(?:{% if \w+ %})?#?([\w-]*)", templates)
    links += re.findall(r"{% url 'manual-page' '([\w-]+)' %}#?([\w-]*)", templates)
    assert len(links) > 20
    assert broken([*links, *(("dashboard", tab.section) for tab in TABS.values())]) == []
