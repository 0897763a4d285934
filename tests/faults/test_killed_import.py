import subprocess
from uuid import uuid4

from tests.support.files import write_table
from tests.support.site import COMMAND, wait_for

ROWS = 12_000


def test_others_study_during_an_import_and_after_it_is_killed_a_worker_finishes_it(site):
    importer, student = (site.json("adduser", name)["token"] for name in ("importer", "student"))
    table = write_table(site.folder / "big.csv", ROWS)
    site.start()
    deck = site.api(student, "decks/", {"name": "Deck"})["id"]
    [card] = site.api(student, "notes/", {"deck": deck, "fields": {"Front": "a"}})["cards"]

    def imported():
        return site.api(importer, "notes/?page_size=1")["count"]

    with subprocess.Popen([COMMAND, "importfile", "importer", table], env=site.environment) as process:
        wait_for(imported)
        assert site.api(student, f"cards/{card}/answer/", {"rating": 3, "key": str(uuid4()), "version": 0})
        process.kill()
    assert imported() < ROWS

    [job] = wait_for(
        lambda: [job for job in site.api(importer, "jobs/")["results"] if job["finished_at"]], 180
    )
    assert (job["status"], job["result"]["notes"], imported()) == ("done", ROWS, ROWS)
