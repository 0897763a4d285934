import csv
import io
from datetime import timedelta
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest import approx

from classes.models import Share, StoredProgress
from classes.progress.cost import cost_of
from classes.tasks import update_classes
from classes.views import progress as progress_views
from core.accounts.groups import add_member
from core.basics.days import now_ms
from tests.classes.test_corrections import submit
from tests.security.visiting import browser_of
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.school import School, card_of, edit


def class_page(school):
    return browser_of(school.teacher).get(school.url)


def names(rows):
    return [row.member.shown_name for row in rows]


def test_the_report_counts_only_answers_to_the_handed_out_cards(school, teacher, guid, pupil):
    card, idle = card_of(pupil, guid).pk, school.admit("idle")
    for rating in (AGAIN, GOOD, AGAIN):
        last = pupil.answer(card, rating)
    pupil.post(f"reviews/{last['review']['id']}/undo/")
    pupil.answer(pupil.new_card(Front="confidential"), AGAIN)
    idle.answer(idle.new_card("Own", Front="confidential"))
    edit(pupil, guid, Front="confidential")
    teacher.answer(card_of(teacher, guid).pk, AGAIN)

    report = school.report()

    assert [(each["username"], each["answers"], each["seen"]) for each in report["learners"]] == [
        ("idle", 0, 0),
        ("pupil", 2, 1),
    ]
    assert report["cards"] == [{"guid": guid, "ord": 0, "answers": 2, "forgotten": 1}]
    browser = browser_of(teacher)
    for path in ("", f"pupils/{pupil.user.pk}/"):
        assert ("dog" in (page := browser.get(school.url + path).text), "confidential" in page) == (
            True,
            False,
        )


def test_a_second_teacher_sees_nothing_of_the_firsts_deck(school, guid, pupil, bob):
    pupil.answer(card_of(pupil, guid).pk, AGAIN)
    pupil.post(f"cards/{card_of(pupil, guid).pk}/mistake/", {"text": "typo"}, status=201)
    add_member(school.group, bob.user, "teacher")

    pages = [
        browser_of(bob).get(school.url + path)
        for path in ("", "inbox/", "decks/", f"pupils/{pupil.user.pk}/")
    ]

    assert [(page.status_code, "dog" in page.text) for page in pages] == [(200, False)] * 4
    bob.get(f"shares/{school.share}/report/", status=404)


def test_the_class_page_answers_its_four_questions(school, teacher, clock):
    teacher.many_notes(({"Front": f"word {n}"} for n in range(24)), "Deck::Studied")
    teacher.many_notes(({"Front": f"later {n}"} for n in range(8)), "Deck::Unseen")
    school.hand_out()
    steady, lapsed, slow, _ = (school.admit(name) for name in ("steady", "lapsed", "slow", "absent"))
    others = [school.admit(f"steady{n}") for n in (2, 3)]

    def study(pupil, count):
        for card in pupil.cards.filter(deck__name="Deck::Studied").order_by("new_position")[:count]:
            pupil.answer(card.pk, AGAIN if card.note.sort_text == "word 1" else EASY)

    study(lapsed, 24)
    clock.shift(timedelta(days=30))
    for pupil, count in ((steady, 24), (slow, 2), *((each, 24) for each in others)):
        study(pupil, count)
    school.configure(exam_day="2026-06-15")
    page = class_page(school)

    overview = page.context["overview"]
    assert (names(overview.not_studying), names(overview.behind)) == (
        ["absent", "lapsed"],
        ["absent", "slow", "lapsed"],
    )
    assert [(card.question, *totals) for card, totals in page.context["hardest"]] == [("word 1", 5, 5, 5)]
    top, studied, unseen = overview.tables[0].shown_rows
    recall = [
        card["retrievability"] or 0
        for each in (steady, lapsed, slow, *others)
        for card in each.get("cards/", page_size=99)["results"]
    ]
    assert (top.cards, studied.seen, unseen.seen, top.known) == (32, 98, 0, approx(sum(recall)))
    assert studied.known_if_stopped < studied.known_at_exam < studied.pupil_cards
    assert unseen.known_at_exam == approx(4 * 8 * 0.95)
    positions = [
        page.text.index(words)
        for words in ("not studied this week", "falling behind", "forgets these cards", "will know about")
    ]
    assert positions == sorted(positions)


def test_the_class_page_has_a_fixed_number_of_queries(first_ids, clock):
    def queries(pupils, decks):
        school = School(f"class-{pupils}")
        for number in range(decks):
            school.teacher.many_notes(({"Front": f"{n}"} for n in range(pupils)), f"Deck {number}")
            school.hand_out(f"Deck {number}", exam_day="2026-05-01")
        for pupil in (school.admit(f"pupil-{pupils}-{n}") for n in range(pupils)):
            for card in pupil.cards:
                pupil.answer(card.pk, AGAIN)
        browser, counts = browser_of(school.teacher), []
        for _ in ("counted by the page", "stored by beat"):
            with CaptureQueriesContext(connection) as captured:
                assert browser.get(school.url).context["hardest"]
            counts.append(len(captured))
            update_classes()
        return counts

    assert queries(1, 1) == queries(4, 2)


def test_stored_figures_follow_answers_and_say_when_they_lag(school, guid, pupil, monkeypatch):
    other = school.admit("other")
    update_classes()
    assert StoredProgress.objects.count() == 2
    for each in (pupil, other):
        each.answer(card_of(each, guid).pk)
    assert "Everyone has studied" in class_page(school).text

    monkeypatch.setattr(progress_views, "_ROWS_COUNTED_BY_PAGE", 0)
    assert "still being counted" in class_page(school).text
    update_classes()
    assert ("Everyone has studied" in (page := class_page(school).text), "still being counted" in page) == (
        True,
        False,
    )


def test_names_stay_text_in_the_csv(school, guid):
    school.hand_out()
    for number, name in enumerate(['=HYPERLINK("x")', "@cmd", 'Li, "Wei"']):
        pupil = school.admit(f"{'+' * number}pupil", name=name)
    pupil.answer(card_of(pupil, guid).pk)

    rows = list(
        csv.reader(
            io.StringIO(browser_of(school.teacher).get(f"{school.url}csv/").content.decode("utf-8-sig"))
        )
    )

    assert [row[:4] for row in rows[1:]] == [
        ['\'=HYPERLINK("x")', "pupil", "", "0"],
        ["'@cmd", "'+pupil", "", "0"],
        ['Li, "Wei"', "'++pupil", "2026-04-15", "1"],
    ]


def test_a_reported_mistake_reaches_the_inbox_once(school, teacher, guid, pupil):
    path, inbox = f"cards/{card_of(pupil, guid).pk}/mistake/", f"{school.url}inbox/"
    for _ in range(2):
        pupil.post(path, {"text": "<b>Hund</b>"}, status=201)
    assert "not from one of your classes" in str(
        pupil.post(f"cards/{pupil.new_card('Own')}/mistake/", {"text": "a"}, status=400)
    )
    browser = browser_of(teacher)
    assert browser.get(inbox).text.count("&lt;b&gt;Hund") == 1
    assert "1 reported mistake is in your inbox" in browser.get("/").text

    edit(teacher, guid, Back="Hund")
    school.publish()
    assert "changed since" in browser.get(inbox).text
    assert "No mistakes are waiting" in submit(teacher, inbox, "Mark as done").text
    school.remove(pupil)
    assert "A former pupil" in browser.get(f"{inbox}?done").text
    assert pupil.get(path)["class_name"] is None


def test_the_settings_page_warns_of_a_release_after_the_exam_and_refuses_a_past_one(school, teacher, guid):
    teacher.note("Deck::Late")
    url, release = f"{school.url}hand-out/?deck={teacher.deck()}", f"release-{teacher.deck('Deck::Late')}"

    preview = browser_of(teacher).get(f"{url}&exam_goal=90&exam_day=2026-05-01&{release}=2026-06-01")

    assert "1 card is released too late" in preview.text
    assert preview.context["cost"].recall_at_exam == approx(0.5, abs=0.05)
    assert "cannot be in the past" in submit(teacher, url, "Hand out", **{release: "2025-06-01"}).text
    assert not Share.objects.exists()


def study_for_a_day(pupil, rng):
    """Answer the whole queue, and forget each card with the chance that the model predicts."""
    seen = 0
    while queue := pupil.queue():
        for card in queue:
            seen += card["state"] == "new"
            pupil.answer(card["id"], GOOD if rng.random() < (card["retrievability"] or 0.75) else AGAIN)
    return seen


@pytest.mark.slow
def test_the_two_estimates_agree_with_a_simulated_pupil_who_uses_the_real_queue(school, teacher, clock):
    teacher.many_notes({"Front": f"{n}"} for n in range(24))
    school.hand_out(new_per_day=2, exam_day="2026-04-25")
    pupil, rng = school.admit("pupil"), Random(1)
    cost = cost_of(Share.objects.get(), {teacher.deck(): 24}, now_ms())

    new_cards = []
    for day in range(10):
        new_cards.append(study_for_a_day(pupil, rng))
        if day == 3:
            forecast = class_page(school).context["overview"].tables[0].top.shares["known_at_exam"]
        clock.shift(timedelta(days=1))
    known = school.report()["learners"][0]["known"] / 24

    assert (cost.most_new_cards, cost.is_limit_exceeded) == (max(new_cards), True)
    assert (cost.recall_at_exam, forecast) == (approx(known, abs=0.05), approx(known, abs=0.05))
