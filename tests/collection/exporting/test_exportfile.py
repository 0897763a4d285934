import os
import shutil
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from collection.exporting.exports import FORMATS
from tests.support.files import ANKI
from tests.support.packages import zip_of


def export_to(path, format):
    call_command("exportfile", "alice", path, format=format, stdout=StringIO(), stderr=StringIO())


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_replaces_only_an_earlier_export_of_its_format(alice, tmp_path, format):
    for each in FORMATS:
        export_to(tmp_path / each, each)
    zip_of(tmp_path / "site.zip", {"backup.json": "{}"})
    shutil.copy(ANKI / "legacy.apkg", tmp_path)
    (tmp_path / "thesis.txt").write_text("Chapter 1")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    alice.answer(alice.new_card())

    for path in [tmp_path, *before.keys() - {tmp_path / format}]:
        with pytest.raises(CommandError, match="exists and is not an earlier"):
            export_to(path, format)
    export_to(tmp_path / format, format)

    assert [path.name for path in tmp_path.iterdir() if path.read_bytes() != before[path]] == [format]


def test_only_the_owner_can_read_an_export(alice, tmp_path):
    umask = os.umask(0o022)
    try:
        (tmp_path / "replaced.zip").touch()
        for name in ("new.zip", "replaced.zip"):
            export_to(tmp_path / name, "account")
    finally:
        os.umask(umask)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600, 0o600]
