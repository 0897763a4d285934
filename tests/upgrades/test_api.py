"""A program written for the last release keeps working, apart from the breaks that the changelog lists."""

import json
from copy import deepcopy

import pytest

from tests.upgrades.changelog import Break, breaks_since
from tests.upgrades.promises import broken_promises
from tests.upgrades.stored import recorded, releases, schema

CHANGELOG = """# Changelog

## Unreleased

### Breaking API changes

- `GET /api/v1/jobs/{id}/`, `stage`: It is now called `step`. To upgrade, read `step`.
- `GET /api/v1/cards/`: It is gone. To upgrade, search notes.

### Fixed

- Something else.

## 0.2.0

### Breaking API changes

- `GET /api/v1/decks/`: It is gone. To upgrade, use another.

## 0.1.0
"""


def unlisted(broken, breaks):
    return [statement for statement in broken if not any(each.covers(*statement) for each in breaks)]


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_the_api_breaks_a_release_exactly_where_the_changelog_says(db, release):
    broken, listed = broken_promises(recorded(release, "openapi"), schema()), breaks_since(release.name)

    assert unlisted(broken, listed) == []
    assert [each for each in listed if not any(each.covers(*statement) for statement in broken)] == []


def test_a_listed_break_allows_only_what_it_names(db):
    old = json.loads(json.dumps(schema()))
    new = deepcopy(old)
    for path in ("/api/v1/cards/", "/api/v1/decks/"):
        del new["paths"][path]["get"]
    for field in ("stage", "progress"):
        del new["components"]["schemas"]["Job"]["properties"][field]

    left = unlisted(broken_promises(old, new), breaks_since("0.2.0", CHANGELOG))

    assert {each[0] for each in left} & {"/api/v1/cards/", "/api/v1/decks/"} == {"/api/v1/decks/"}
    assert {each[4] for each in left if each[0] == "/api/v1/jobs/{id}/"} == {"progress"}
    assert Break("/api/v1/decks/", "get", None) in breaks_since("0.1.0", CHANGELOG)


def test_a_break_without_an_upgrade_step_is_refused():
    with pytest.raises(AssertionError, match="upgrade step"):
        breaks_since("0.2.0", CHANGELOG.replace(" To upgrade, search notes.", ""))


def test_the_comparison_of_schemas_sees_each_kind_of_break_and_allows_additions(db):
    def after(change):
        change(new := deepcopy(old), new["components"]["schemas"])
        return len(broken_promises(old, new))

    old, cards = json.loads(json.dumps(schema())), "/api/v1/cards/"
    assert after(lambda new, parts: new["paths"].pop(cards))
    assert after(lambda new, parts: new["paths"][cards]["get"]["parameters"].pop())
    assert after(lambda new, parts: new["paths"][cards]["get"]["parameters"][0].update(required=True))
    assert after(lambda new, parts: parts["Job"]["properties"].pop("stage"))
    assert after(lambda new, parts: parts["Job"]["properties"]["progress"].update(type="string"))
    assert after(lambda new, parts: parts["FormatEnum"]["enum"].pop())
    assert after(lambda new, parts: parts["NewExportRequest"]["required"].append("deck"))
    assert not after(lambda new, parts: parts["Job"]["properties"].update(more={"type": "string"}))
    assert not after(lambda new, parts: parts["FormatEnum"]["enum"].append("more"))
