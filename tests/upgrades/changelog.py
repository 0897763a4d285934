"""Reads the breaking API changes from CHANGELOG.md. docs/contributing.md gives their form."""

import re
from typing import NamedTuple

from tests.support.files import ROOT

_ENTRY = re.compile(r"- `([A-Z]+) (/api/v1/\S*)`(?:, `(\w+)`)?: .+ To upgrade, .+", re.S)


class Break(NamedTuple):
    path: str
    method: str
    name: str | None  # Of a field or parameter. None means the whole operation.

    def covers(self, path, method, *names):
        return (path, method) == (self.path, self.method) and (self.name is None or self.name in names)


def breaks_since(release, changelog=None):
    """Those that the sections above the release's own list."""
    text = changelog or (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    newer, heading, _ = text.partition(f"\n## {release}\n")
    assert heading, f"CHANGELOG.md has no section for {release}."
    lists = re.findall(r"^### Breaking API changes\n(.*?)(?=^#|\Z)", newer, re.M | re.S)
    return [_parse(entry.strip()) for each in lists for entry in re.split(r"^(?=- )", each, flags=re.M)[1:]]


def _parse(entry):
    found = _ENTRY.fullmatch(entry)
    assert found, f"This entry lacks its operation or its upgrade step: {entry}"
    return Break(found[2], found[1].lower(), found[3])
