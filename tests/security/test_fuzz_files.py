"""Checks that any file is either imported in a usable state or refused with one of srsweb's own messages."""

import json
import sqlite3
import zipfile
from contextlib import closing, suppress

import pytest
import zstandard

from collection.formats.markdown.reader import read_markdown
from collection.formats.markdown.vault import Vault
from collection.formats.opening import is_anki_file, open_anki_file
from collection.formats.records import BadFile
from collection.formats.warnings import Warnings
from tests.security.fuzzing import fuzz, random_text, watchdog
from tests.security.visiting import rolled_back
from tests.support.files import ANKI, SOURCES, UTC_CALENDAR
from tests.support.packages import edited_package, zip_of

ODD_VALUES = [None, "", "a\0", "::", "x" * 3000, -1, 0, 0.5, 70_000, 2**31, 2**63 - 1, -(2**63), 1e308]
ODD_IN_JSON = [*ODD_VALUES, "\ud800", float("nan"), 10**30, [], {}, [None], True]
CELLS = [
    *("a", "b", "é", "1", "3", "1700000000000", "-1", "1e400", "9" * 19, "nan", "2024-03-29", "0001-01-01"),
    *(
        "{{c1::a}}",
        "<b>",
        "&#",
        "::",
        '"',
        '""',
        "'",
        "#",
        " ",
        "\r",
        "\x1f",
        "\x0c",
        "\u2028",
        ",",
        "\t",
        ";",
    ),
]
HEADER_LINES = [
    *(
        "#separator:",
        "#separator:tab",
        '#separator:"',
        "#html:true",
        "#tags:",
        "#deck:",
        "#notetype:",
        "sep=",
    ),
    *("#notetype:Cloze", "#columns:", "#deck column:1", "#guid column:2", "#notetype column:1", "```", ""),
]
COLUMNS = [
    ["Front", "Back"],
    ["a", "a", "tags"],
    ["guid", "deck", "notetype", "Text"],
    ["card_id", "review_time", "review_rating", "review_duration", "note_id", "deck_id"],
    ["cid", "id", "ease", "ivl", "lastIvl", "factor", "time", "type"],
]


@pytest.fixture
def import_and_read(alice, caplog):
    def run(path, **options):
        with rolled_back():
            job = alice.try_import(path, **options)
            assert not [record for record in caplog.records if record.exc_info], caplog.text
            if job.status == "done":
                for route in ("study/next/", "cards/", "reviews/", "presets/", "note-types/"):
                    alice.get(route)
            return job

    return run


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.choice([1, 3, 30])):
        # Half of the changes are made near the end of the file, where a ZIP archive has its index.
        place = int(len(content) * rng.choice([rng.random(), 1 - rng.random() ** 4 / 20])) - 1
        content[place : place + 1 or None] = rng.choice([b"\0", b"\xff", rng.randbytes(1)])
    return bytes(content)


def members_of(name):
    with zipfile.ZipFile(ANKI / name) as package:
        return {member: package.read(member) for member in package.namelist()}


def read_all(path):
    with suppress(BadFile):
        if is_anki_file(path):
            with open_anki_file(path, UTC_CALENDAR) as source:
                list(source.notes), list(source.histories)
                for file in source.media:
                    with file.open() as content:
                        content.read()


def test_packages_with_damaged_bytes(tmp_path):
    path, members = tmp_path / "deck.apkg", members_of("current.apkg")

    def check(rng):
        path.write_bytes(damaged(rng, (ANKI / rng.choice(["current.apkg", "legacy.apkg"])).read_bytes()))
        read_all(path)
        name = rng.choice(["collection.anki21b", "collection.anki21b", "media"])
        content = zstandard.ZstdDecompressor().stream_reader(members[name]).read()
        read_all(zip_of(path, members | {name: zstandard.compress(damaged(rng, content))}))

    fuzz(check, 50)


def corrupt_json(rng, value):
    if isinstance(value, dict | list) and value and rng.random() < 0.95:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = corrupt_json(rng, value[key])
        return value
    return rng.choice(ODD_IN_JSON)


def corrupt_database(rng, db):
    for table in ("notes", "cards", "cards", "revlog"):
        column = rng.choice([row[1] for row in db.execute(f"pragma table_info({table})")])
        with suppress(sqlite3.IntegrityError):
            db.execute(
                f"update or ignore {table} set {column} = ? where id % 3 = 0", [rng.choice(ODD_VALUES)]
            )
    memory = {key: rng.choice([5, *ODD_IN_JSON]) for key in ("s", "d", "lrt", "pos")}
    db.execute("update cards set data = ? where id % 5 = 0", [json.dumps(memory)])
    column = rng.choice(["conf", "models", "models", "decks", "dconf"])
    settings = json.loads(db.execute(f"select {column} from col").fetchone()[0])
    db.execute(f"update col set {column} = ?", [json.dumps(corrupt_json(rng, settings))])


def test_collections_with_odd_values(import_and_read, tmp_path):
    path, original = tmp_path / "collection.anki21", members_of("legacy.apkg")["collection.anki21"]
    statuses = set()

    def check(rng):
        path.write_bytes(original)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("pragma synchronous = off")
            corrupt_database(rng, db)
        statuses.add(import_and_read(path).status)

    fuzz(check, 15)
    assert statuses == {"done", "failed"}


def test_text_files(import_and_read, tmp_path):
    path, statuses = tmp_path / "rows.txt", set()

    def check(rng):
        names, separator = rng.choice(COLUMNS), rng.choice(",\t;|")
        usual = ["7", "1700000000000", *"311111"]
        heads = [
            rng.choice(HEADER_LINES) + random_text(rng, CELLS, 1) for _ in range(rng.choice([0, 0, 1, 2]))
        ]
        rows = [
            [random_text(rng, CELLS, 2) if rng.random() < 0.2 else cell for cell in usual[: len(names)]]
            for _ in range(rng.randint(0, 4))
        ]
        path.write_bytes("\n".join(heads + [separator.join(row) for row in [names, *rows]]).encode())
        options = {name: random_text(rng, CELLS, 1) for name in ("separator", "row_separator", "deck")}
        statuses.add(
            import_and_read(path, **{k: v for k, v in options.items() if rng.random() < 0.15}).status
        )

    fuzz(check, 60)
    assert statuses == {"done", "failed"}


def test_two_cards_whose_template_numbers_convert_to_the_same_integer(import_and_read, tmp_path):
    """SQLite sorts the text 'a' after all numbers, but the import reads it as 0, which another card already
    has.
    """
    assert (
        import_and_read(edited_package(tmp_path, "update cards set ord = 'a' where ord = 2")).status == "done"
    )


@pytest.mark.parametrize(
    "cell", [f"<b>&#{'9' * 5000};</b>", "\u0301\u0316" * 300_000], ids=["reference", "marks"]
)
def test_a_cell_that_once_crashed_or_hung(import_and_read, tmp_path, cell):
    (path := tmp_path / "rows.txt").write_bytes(f"{cell}\ta".encode())
    with watchdog():
        assert import_and_read(path).status == "done"


MARKDOWN = [
    *(
        "\n",
        "\n\n",
        "\n?\n",
        "\n??\n",
        "\nQ: ",
        "\nA: ",
        "\nC: ",
        "\n---\n",
        "::",
        ":::",
        "==",
        ";;",
        "1",
        "as",
        " ",
    ),
    *(
        "a",
        "é",
        "$",
        "$$",
        "`",
        "\n```",
        "~~~",
        "<!--",
        "-->",
        "[",
        "]",
        "[[",
        "]]",
        "![[",
        "![](",
        ")",
        "|",
        "\\",
    ),
    *(
        "#flashcards",
        "/",
        "#",
        "- ",
        "> ",
        "*",
        "{{c1::",
        "}}",
        "<b>",
        "<img src=",
        "x.png",
        "⸦",
        "⸬",
        "\ufdd0",
        "\1",
    ),
    *(
        "<!--SR:",
        "!2024-08-16,51,230",
        "!fsrs,2024-09-06T08:10:00Z,1,2,3,1,3,0,0,-",
        "!9999-01-01,1e9,0",
        'name = "',
    ),
]
CLIPPINGS = [
    *(
        "\n",
        "\n==========\n",
        "Book",
        " (",
        ")",
        "::",
        "- Your Note ",
        "\n- Highlight ",
        "Loc. ",
        "page ",
        "ix",
    ),
    *("1", "٣", "²", "-", " | ", "\ufeff", "<", ">", "text", "\n\n"),
]


@pytest.mark.parametrize(
    ("sample", "pieces"),
    [("obsidian-basic.md", MARKDOWN), ("hashcards-basic.md", MARKDOWN), ("clippings-english.txt", CLIPPINGS)],
)
def test_edited_markdown_and_clippings_on_top_of_the_original(
    import_and_read, alice, tmp_path, sample, pieces
):
    alice.import_file(SOURCES / sample)
    path, statuses = tmp_path / sample, set()

    def check(rng):
        text = (SOURCES / sample).read_text(encoding="utf-8")
        for _ in range(rng.choice([1, 5, 15])):
            place = rng.randrange(len(text))
            text = text[:place] + random_text(rng, pieces, 5) + text[place + rng.randrange(3) :]
        path.write_text(text, encoding="utf-8")
        statuses.add(import_and_read(path).status)

    fuzz(check, 20)
    assert "done" in statuses


def test_no_repeated_piece_of_markdown_hangs_the_reader():
    for piece in [*MARKDOWN, *(one + other for one in MARKDOWN for other in ("a", "\n", " "))]:
        for start in ("", "a::b ", "C: [a] "):
            with watchdog(), suppress(BadFile):
                read_markdown(Vault.of_text("f.md", start + piece * (4000 // len(piece))), Warnings())
