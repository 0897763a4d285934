"""An export holds the learner's progress by one rule, whether the page, the command or the API starts it."""

from io import StringIO

import pytest
from django.core.management import call_command

from collection.formats.opening import open_anki_file
from core.models import Job
from core.vocabulary import Phase
from tests.support.anki_oracle import anki_collection
from tests.support.files import ANKI, UTC_CALENDAR


@pytest.fixture(params=["page", "command", "api"])
def package(request, alice, client, export, tmp_path):
    def by_page(deck, progress):
        client.force_login(alice.user)
        chosen = {None: "", True: "true", False: "false"}[progress]
        data = {"format": "package", "deck": alice.deck(deck) if deck else "", "progress": chosen}
        assert client.post("/export/", data).status_code == 302
        alice.finish_jobs()
        content = client.get(f"/api/v1/exports/{Job.objects.get(kind='export').pk}/").streaming_content
        (path := tmp_path / "page.apkg").write_bytes(b"".join(content))
        return path

    def by_command(deck, progress):
        flags = {None: [], True: ["--progress"], False: ["--no-progress"]}[progress]
        path = tmp_path / "command.apkg"
        call_command("exportfile", "alice", path, *flags, deck=deck, stdout=StringIO(), stderr=StringIO())
        return path

    def by_api(deck, progress):
        return export(alice, "package", deck, **({} if progress is None else {"progress": progress}))

    return {"page": by_page, "command": by_command, "api": by_api}[request.param]


@pytest.mark.parametrize(
    ("deck", "asked", "has_progress"),
    [("Deck", None, False), ("Deck", True, True), (None, None, True), (None, False, False)],
)
def test_only_the_whole_collection_has_progress_unless_asked(alice, bob, package, deck, asked, has_progress):
    alice.answer(alice.new_card())

    bob.import_file(package(deck, asked))

    assert (bob.reviews.exists(), bob.cards.get().phase != Phase.NEW) == (has_progress, has_progress)


def test_a_package_without_progress_says_nothing_about_its_learner(alice, export, tmp_path):
    alice.import_file(ANKI / "collection.colpkg")
    alice.note(tags=["Leech", "marked", "kept"])

    with open_anki_file(path := export(alice, "package", progress=False), UTC_CALENDAR) as source:
        assert [preset.weights for preset in source.presets if preset.weights] == []
    with anki_collection(tmp_path, path) as anki:
        assert len(anki.find_cards("is:new flag:0 -is:suspended -is:buried")) == alice.cards.count()
        assert anki.db.scalar("select count(*) from revlog") == 0
        assert anki.db.scalar("select count(*) from cards where reps or ivl or data like '%\"s\"%'") == 0
        assert (len(anki.find_notes("tag:kept")), len(anki.find_notes("tag:leech or tag:marked"))) == (1, 0)


def test_the_page_says_whether_a_package_has_progress(alice, client, export):
    alice.new_card()
    export(alice, "package", "Deck")
    client.force_login(alice.user)
    assert "Without progress" in client.get("/export/").text


@pytest.mark.parametrize(("format", "progress"), [("log", False), ("account", False), ("text", True)])
def test_a_choice_that_the_format_cannot_follow_is_refused(alice, format, progress):
    reply = alice.post("exports/", {"format": format, "progress": progress}, status=400)
    assert "only for an Anki package" in reply["progress"][0]
