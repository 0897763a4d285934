import sqlite3
import zipfile
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import call_command

from core.models import Card
from core.vocabulary import Phase
from tests.support.files import ANKI, shared
from tests.support.packages import edited_package, everything

HEADER = "card_id,review_time,review_rating,review_duration\n"
DUMP_HEADER = "id,cid,usn,ease,ivl,lastIvl,factor,time,type\n"
CLEAN = HEADER + "7,1711744352250,1,25060\n7,1711744452250,3,900\n7,1711917152250,3,1200\n"
ROWS = [
    (1711744352250, 1, 25060, Phase.NEW),
    (1711744452250, 3, 900, Phase.LEARNING),
    (1711917152250, 3, 1200, Phase.REVIEW),
]


@pytest.fixture
def log(tmp_path):
    def write(text):
        (path := tmp_path / "log.csv").write_text(text)
        return path

    return write


def revlog_dump(folder, header=True):
    with zipfile.ZipFile(ANKI / "legacy.apkg") as package:
        database = package.extract("collection.anki21", folder)
    with closing(sqlite3.connect(database)) as db:
        rows = [",".join(map(str, row)) for row in db.execute("select * from revlog")]
    return "\n".join(["id,cid,usn,ease,ivl,lastIvl,factor,time,type"] * header + rows)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "My reviews\n\n" + CLEAN.upper().replace("_", " ").replace(",", ";") + "Total;;;27160\n",
        HEADER + '7.0,1.71191715225e12,3.0,1.200\n7,1711744352250,again,"25,060"\n7,1711744452250,3,900\n',
        HEADER
        + "7,2024-03-29T20:32:32.250Z,1,25060\n7,2024-03-30 02:04:12.25+0530,3,900\n"
        + "7,2024-03-31 22:32:32.250,3,1200\n",
        CLEAN + "7,1711744452250,3,900\n",
        HEADER.replace(",", ";")
        + "7;1711744352,25;1,0;25060\n7;1711744452.250;3;900\n7,0;1711917152250;3;1200\n",
    ],
)
def test_a_log_as_people_save_it_gives_the_same_history_and_no_cards(alice, log, text):
    report = alice.import_file(log(text))

    assert (
        list(alice.reviews.order_by("at_ms").values_list("at_ms", "rating", "duration_ms", "phase_before"))
        == ROWS
    )
    assert (report["cards"], alice.get("cards/")["count"], alice.get("decks/")["count"]) == (0, 0, 0)
    assert alice.import_file(log(CLEAN))["reviews"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "7,1711917152251,5,1\n", "Line 5: review_rating is “5”"),
        (CLEAN + "7,01/02/2024,3,1\n", "Line 5: review_time"),
        (CLEAN + "7,1.71174E+12,3,1\n", "spreadsheet has rounded"),
        (CLEAN + ",1711917152251,3,1\n", "card_id is empty"),
        ("card_id,review_time\n1,1711917152251\n", "no column “review_rating”"),
        (HEADER, "no reviews"),
        (CLEAN + "#N/A,1711917152251,3,1\n", "Line 5: card_id is “#N/A”"),
        (DUMP_HEADER + "1611478568029,about 1,0,3,1,1,0,5000,0\n", "Line 2: cid is “about 1”"),
        (CLEAN + "7,1711917152251,0,4000\n", "review_rating seem to go from 0 to 3"),
        ("card_id,review_time,rating\n7,1711744352250,0\n7,1711917152250,2\n", "from 0 to 3"),
        (DUMP_HEADER + "1611478568029,1,0,0,1,1,0,5000,1\n", "ease seem to go from 0 to 3"),
    ],
)
def test_a_bad_cell_stops_the_import_with_its_line(alice, log, text, cause):
    assert cause in alice.try_import(log(text)).error
    assert not alice.reviews.exists()


@pytest.mark.parametrize("header", [True, False])
def test_a_table_dump_equals_the_packages_history_and_is_attached_to_its_cards_later(
    alice, bob, log, tmp_path, header
):
    assert alice.import_file(log(revlog_dump(tmp_path, header)))["warnings"] == []
    bob.import_file(ANKI / "legacy.apkg")
    assert everything(alice)["Review"] == everything(bob)["Review"]

    report = alice.import_file(ANKI / "legacy.apkg")

    assert (report["cards"], report["reviews"]) == (82, 0)
    assert everything(alice) == everything(bob)


def test_four_buttons_cannot_be_read_as_three(alice, log, tmp_path):
    assert "cannot have had three" in alice.try_import(log(revlog_dump(tmp_path)), three_button=True).error


@pytest.fixture(params=["page", "command", "api"])
def import_dump(request, alice, client):
    def by_page(path, three_button):
        client.force_login(alice.user)
        with path.open("rb") as file:
            upload = {"file": file, "timezone": "Europe/Berlin", "rollover_hour": 4}
            preview = client.post("/import/", upload, follow=True)
        chosen = "" if three_button is None else str(three_button).lower()
        client.post(preview.request["PATH_INFO"], {"start": "1", "three_button": chosen})

    def by_command(path, three_button):
        flags = {None: [], True: ["--three-button"], False: ["--no-three-button"]}[three_button]
        call_command("importfile", "alice", path, *flags, stdout=StringIO(), stderr=StringIO())

    def by_api(path, three_button):
        with path.open("rb") as file:
            chosen = {} if three_button is None else {"three_button": three_button}
            alice.client.post("/api/v1/imports/", {"file": file, **chosen}, format="multipart")

    return {"page": by_page, "command": by_command, "api": by_api}[request.param]


@pytest.mark.parametrize(("three_button", "rating"), [(None, 3), (True, 3), (False, 2)])
def test_three_buttons_are_detected_unless_the_learner_chooses(alice, log, import_dump, three_button, rating):
    rows = [f"{1611478568029 + n},{n},0,2,-600,-60,0,5000,0\n" for n in range(12)]

    import_dump(log(DUMP_HEADER + "".join(rows)), three_button)
    alice.finish_jobs()

    assert list(alice.reviews.values_list("rating", flat=True)) == [rating] * 12


def test_a_real_three_button_dump_is_converted_and_the_report_says_so(alice):
    report = alice.import_file(shared("samples/revlog-table-dump.csv"))

    assert "read as having three buttons" in report["warnings"][0]
    assert [alice.reviews.filter(rating=rating).count() for rating in (2, 4)] == [222, 536]


@pytest.mark.parametrize("written", ["-600", "−600", "(600)", "600-", '"-600,00"'])
def test_a_negative_interval_is_read_as_spreadsheets_write_it(alice, log, written):
    alice.import_file(log(f"{DUMP_HEADER}1611478568029,1,0,3,{written},-60,0,5000,0\n"))
    assert alice.reviews.get().interval_after_s == 600


def test_a_zero_that_took_no_time_is_a_manual_change(alice, log):
    report = alice.import_file(log(CLEAN + "7,1711917152999,0,0\n"))
    assert (alice.reviews.answers().count(), alice.reviews.count()) == (3, 4)
    assert report["warnings"] == ["Rows rated 0, read as manual changes and not as answers: 1."]


def test_missing_optional_values_and_the_state_of_a_filtered_review(alice, log):
    header = "card_id,review_time,review_rating,review_state,note_id\n"
    alice.import_file(log(header + "7,1711744352250,3,NA,NA\n7,1711744452250,3,4,NA\n"))
    rows = alice.reviews.order_by("at_ms").values_list("phase_before", "card__source_note_id")
    assert list(rows) == [(Phase.NEW, None), (Phase.REVIEW, None)]


def test_reviews_dated_in_the_future_are_named(alice, log):
    [warning] = alice.import_file(log(CLEAN + "7,2027-05-20T12:00:00Z,3,900\n"))["warnings"]
    assert warning.startswith("Reviews dated in the future")
    assert warning.endswith("1 (card 7 on 2027-05-20).")


def test_a_log_alone_gives_a_model_and_a_dashboard(alice):
    assert alice.import_file(shared("samples/revlog-iso-times.csv"))["reviews"] == 3000
    scored = alice.run("optimize")["scores"]["n"]
    assert alice.get("stats/calibration/")["n"] == scored > 0
    assert alice.get("stats/retention/")["n"] > 1000


def test_unrelated_logs_that_number_their_cards_alike_stay_apart(alice, log):
    first = HEADER + "1,1711744352250,3,1\n2,1711744353250,3,1\n"
    second = HEADER + "1,1611744352250,1,1\n2,1611744353250,1,1\n"

    def histories():
        cards = Card.objects.owned_by(alice.user).order_by("pk")
        return [list(card.reviews.order_by("at_ms").values_list("rating", flat=True)) for card in cards]

    alice.import_file(log(first))
    assert "kept apart" in alice.import_file(log(second))["warnings"][0]
    assert histories() == [[3], [3], [1], [1]]

    alice.import_file(log(second + "2,1611944353250,4,1\n3,1611944354250,2,1\n"))
    alice.import_file(log(first + "1,1711944352250,2,1\n"))
    assert histories() == [[3, 2], [3], [1], [1, 4], [2]]


def test_logs_with_ankis_ids_join_without_a_shared_review(alice, log):
    for at_ms in (1711744352250, 1711944352250):
        alice.import_file(log(f"{HEADER}1600000000123,{at_ms},3,1\n"))
    assert Card.objects.get().reviews.count() == 2


def test_a_package_does_not_take_the_history_of_an_unrelated_card_with_its_small_id(alice, log, tmp_path):
    alice.import_file(log(CLEAN))
    alice.import_file(
        edited_package(
            tmp_path, "delete from revlog; update cards set id = 7 where id = (select min(id) from cards)"
        )
    )
    assert not alice.reviews.exclude(card__note=None).exists()
