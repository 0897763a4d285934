import csv
import io
from datetime import date, timedelta

import pytest
from anki.collection import CsvMetadata, ImportCsvRequest

from core.basics.days import now_ms, to_date
from core.models import Note
from core.vocabulary import Phase
from scheduling.card_state.memory_columns import retrievability
from tests.support.anki_oracle import anki_collection
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, Learner
from tests.support.packages import card_of, everything


def study_a_little(learner, shift=lambda: None):
    learner.import_file(ANKI / "collection.colpkg")
    learner.import_file(ANKI / "v1-scheduler.apkg")
    cards = [card_of(learner, key).pk for key in ("basic", "new", "set-due-new")]
    for card, rating in zip(
        [*cards, learner.cards.get(reviews=None, reps__gt=0).pk], (AGAIN, EASY, EASY, EASY), strict=True
    ):
        shift()
        learner.answer(card, rating)
    learner.post(f"reviews/{learner.answer(card_of(learner, 'mathjax').pk)['review']['id']}/undo/")


def test_our_export_imported_here_equals_the_original(alice, bob, export, clock):
    study_a_little(alice, lambda: clock.shift(1))

    bob.import_file(path := export(alice, "package"))

    for key, rows in everything(alice).items():
        assert everything(bob)[key] == rows
    before, report = everything(alice), alice.import_file(path)
    assert (report["unchanged_notes"], everything(alice)) == (69, before)


def test_notes_made_here_and_the_sites_retention_survive_the_round_trip(alice, bob, admin, export):
    admin.patch("admin/retention/", {"default": 0.85})
    alice.note("A::B", "Cloze", tags=["t"], Text="{{c1::x}} {{c2::y}}")

    bob.import_file(path := export(alice, "package"))

    assert all(everything(bob)[key] == everything(alice)[key] for key in ("Card", "Note", "Deck", "Preset"))
    before = everything(alice)
    alice.import_file(path)
    assert everything(alice) == before


def test_anki_imports_the_same_notes_due_dates_and_history(db, export, tmp_path):
    # This test does not freeze the clock, because Anki's native code reads the real time.
    learner = Learner("now")
    study_a_little(learner)
    learner.note("Mine", "Cloze", Text="{{c1::x}}")

    with anki_collection(tmp_path, export(learner, "package")) as anki:
        today = date.fromtimestamp(anki.sched.day_cutoff) - timedelta(days=1)  # noqa: DTZ012
        theirs = {(card.note().guid, card.ord): card for card in map(anki.get_card, anki.find_cards(""))}
        assert len(theirs) == learner.cards.count()
        for card in learner.cards.with_content():
            other = theirs[card.note.guid, card.ord]
            assert (other.note().fields, set(other.note().tags)) == (
                card.note.fields,
                set(card.note.tags.split()),
            )
            assert (anki.decks.name(other.did), other.type, other.ivl) == (
                card.deck.name,
                card.phase,
                card.interval_days,
            )
            if card.due_day:
                assert today + timedelta(days=other.due - anki.sched.today) == to_date(card.due_day)
            else:
                assert other.due == (card.due_ms // 1000 if card.due_ms else card.new_position)
            rows = card.reviews.not_undone().order_by("at_ms")
            assert anki.db.all("select id, ease from revlog where cid = ? order by id", other.id) == [
                [row.at_ms, row.rating or 0] for row in rows
            ]
            assert (other.memory_state and other.memory_state.stability) == pytest.approx(
                card.stability, abs=1e-3
            )
        exam = anki.decks.config_dict_for_deck_id(anki.decks.id_for_name("Medicine"))
        assert (exam["name"], exam["new"]["perDay"], exam["fsrsParams6"][3]) == ("Exam", 4, 9)
        assert exam["desiredRetention"] == pytest.approx(0.93)
        assert anki.media.check().missing == ["absent.png"]


def test_anki_shows_the_same_recall_under_weights_with_another_decay(db, export, tmp_path):
    learner = Learner("now")  # Anki's native code reads the real time.
    learner.import_file(ANKI / "collection.colpkg")
    studied = learner.cards.filter(phase=Phase.REVIEW, stability__isnull=False).with_content()

    with anki_collection(tmp_path, export(learner, "package")) as anki:
        theirs = [anki.card_stats_data(card.source_id).fsrs_retrievability for card in studied]

    ours = [retrievability(learner.user, card, now_ms()) for card in studied]
    assert len(ours) > 20
    assert theirs == pytest.approx(ours, abs=2e-3)


def test_a_deck_takes_its_subdecks_and_only_its_own_media(alice, bob, export):
    alice.import_file(ANKI / "collection.colpkg")
    bob.import_file(export(alice, "package", "Medicine"))

    assert bob.cards.count() == 28
    assert [name for name, _ in everything(bob)["MediaFile"]] == ["organ.png"]


def test_notes_as_text_are_read_back_here_and_by_anki(alice, bob, export, tmp_path):
    alice.import_file(ANKI / "current.apkg")
    Note.objects.filter(pk=card_of(alice, "basic").note_id).update(guid="#begins like a comment")
    bob.import_file(ANKI / "current.apkg")
    expected = {note.guid: note.fields for note in Note.objects.owned_by(alice.user)}

    path = export(alice, "text")
    assert bob.import_file(path)["notes"] == 1

    assert expected.items() <= {note.guid: note.fields for note in Note.objects.owned_by(bob.user)}.items()
    with anki_collection(tmp_path) as anki:
        metadata: CsvMetadata = anki.get_csv_metadata(str(path), None)
        anki.import_csv(ImportCsvRequest(path=str(path), metadata=metadata))
        theirs = {note.guid: note.fields for note in map(anki.get_note, anki.find_notes(""))}
    assert len(theirs) == 58  # Anki skips the rows whose note type is not in its collection.
    assert theirs.items() <= expected.items()


def test_the_review_log_gives_another_account_the_same_answers(alice, bob, export):
    alice.import_file(ANKI / "current.apkg")
    columns = ("card__source_id", "at_ms", "rating", "phase_before", "duration_ms")

    bob.import_file(path := export(alice, "log"))

    assert sorted(bob.reviews.values_list(*columns)) == sorted(alice.reviews.answers().values_list(*columns))
    assert alice.import_file(path)["reviews"] == 0


def test_in_csv_for_spreadsheets_no_text_is_a_formula_and_it_reads_back(alice, bob, export):
    alice.note("=deck", tags=["@tag"], Front="=HYPERLINK(1)", Back="-1+2")

    path = export(alice, "spreadsheet")

    [_, row] = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    assert row[2:] == ["'=deck", "'=HYPERLINK(1)", "'-1+2", "'@tag"]
    bob.import_file(path)
    assert everything(bob)["Note"] == everything(alice)["Note"]


def test_the_spreadsheet_export_read_back_changes_no_note(alice, export):
    for front in ("<kbd>x</kbd>", "a &hellip; b", "\\[a\nb\\]", "'=quoted", " -1", "1 &lt; 2"):
        alice.note(Front=front, Back="<video src=v.mp4>")
    assert alice.import_file(export(alice, "spreadsheet"))["updated_notes"] == 0


def test_a_package_completes_the_rows_that_a_log_brought_first(alice, bob, export):
    alice.import_file(ANKI / "current.apkg")
    bob.import_file(export(alice, "log"))
    bob.import_file(ANKI / "current.apkg")

    columns = ("card__source_id", "at_ms", "interval_before_s", "interval_after_s", "source_ease")
    assert set(bob.reviews.values_list(*columns)) == set(alice.reviews.values_list(*columns))
