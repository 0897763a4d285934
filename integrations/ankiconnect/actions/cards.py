"""Reads, answers and reschedules cards."""

from typing import Any
from uuid import uuid4

from collection.exporting.collection_reader import card_record, reviews_by_card
from collection.formats.anki.cards import write_card
from collection.formats.anki.revlog import write_review
from core.basics.batches import batches
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.collection_rules.notes import render
from core.models import Card, Job
from core.text.plain import duration
from core.vocabulary import Rating
from integrations.ankiconnect.actions.notes import fields_of
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters
from integrations.ankiconnect.rows import act, card_keys, cards_of, in_batches, values_of
from scheduling.intervals.next_states import NextStatesCalculator
from scheduling.learner_settings import LearnerSettings
from scheduling.study.answering import MAX_BATCH, answer_card
from scheduling.study.recording import Answer

# A review card's `due` counts days from this one, 1 January 1970. Anki counts from a collection's first day.
_DAY_ZERO = 0
_MODIFICATION_COLUMNS = ("created_ms", "last_answer_ms", "version")
_REVIEW_KEYS = ("id", "ease", "ivl", "lastIvl", "factor", "time", "type")


def _modification_time(created_ms: int, last_answer_ms: int | None, version: int) -> int:
    """Cards store no such time. Adding the version makes this one differ after every change of schedule."""
    return max(created_ms, last_answer_ms or 0) // 1000 + version


def _info(call: Call, given: Parameters) -> list[dict[str, Any]]:
    settings, infos = LearnerSettings(call.user), []
    rows = Card.objects.owned_by(call.user).live().with_content()
    for cards in in_batches(call, rows, given.items("cards", int)):
        calculator = NextStatesCalculator(settings, list(filter(None, cards)))
        infos += [_card_info(call, card, calculator) if card else {} for card in cards]
    return infos


def _card_info(call: Call, card: Card, calculator: NextStatesCalculator) -> dict[str, Any]:
    note, sides = card.live_note, render(card)
    css, outcomes = note.note_type.css, calculator.next_states(card, call.now_ms).outcomes
    call.budget.spend(3 * len(css) + len(sides.question) + len(sides.answer))
    row = write_card(card_record(card, call.user.calendar.day_of(call.now_ms)), 0, 0, _DAY_ZERO)
    return {
        "cardId": card.source_id,
        "note": note.source_id,
        "deckName": card.live_deck.name,
        "modelName": call.label_of(note.note_type),
        "fields": fields_of(call, note),
        "fieldOrder": card.ord,
        "question": f"<style>{css}</style>{sides.question}",
        "answer": f"<style>{css}</style>{sides.answer}",
        "css": css,
        "interval": row.ivl,
        **{
            key: getattr(row, key)
            for key in ("ord", "type", "queue", "due", "factor", "reps", "lapses", "left", "flags")
        },
        "mod": _modification_time(card.created_ms, card.last_answer_ms, card.version),
        "nextReviews": [duration(outcome.wait_s) for outcome in outcomes.values()],
    }


def _modification_times(call: Call, given: Parameters) -> list[dict[str, int]]:
    found = values_of(cards_of(call), ids := given.items("cards", int), *_MODIFICATION_COLUMNS)
    return [
        {"cardId": each, "mod": _modification_time(*found[each])} if each in found else {} for each in ids
    ]


def _notes(call: Call, given: Parameters) -> list[int]:
    found = values_of(cards_of(call), ids := given.items("cards", int), "note__source_id")
    return list(dict.fromkeys(found[each][0] for each in ids if each in found))


def _are_suspended(call: Call, given: Parameters) -> list[bool | None]:
    found = values_of(cards_of(call), ids := given.items("cards", int), "suspended")
    return [found[each][0] if each in found else None for each in ids]


def _suspend(call: Call, given: Parameters) -> bool:
    outcome = act(call, "suspend", card_keys(call, given.items("cards", int), must_exist=True))
    return isinstance(outcome, Job) or bool(outcome and outcome.count)


def _unsuspend(call: Call, given: Parameters) -> None:
    act(call, "unsuspend", card_keys(call, given.items("cards", int), must_exist=True))


def _set_due(call: Call, given: Parameters) -> bool:
    act(call, "set_due", card_keys(call, given.items("cards", int)), given.get("days", str))
    return True


def _forget(call: Call, given: Parameters) -> None:
    act(call, "reset", card_keys(call, given.items("cards", int)))


def _answer(call: Call, given: Parameters) -> list[bool]:
    answers = [(each.get("cardId", int), each.get("ease", int)) for each in given.objects("answers")]
    if len(answers) > MAX_BATCH or any(ease not in list(Rating) for _, ease in answers):
        raise Failure(f'Give up to {MAX_BATCH:,} answers, each with an "ease" from 1 to 4.')
    return [_answer_one(call, card_id, Rating(ease)) for card_id, ease in answers]


def _answer_one(call: Call, card_id: int, rating: Rating) -> bool:
    try:
        card = cards_of(call).only("version").get(source_id=card_id)
        answer_card(call.user, Answer(card.pk, rating, uuid4(), card.version), now_ms=now_ms())
    except (Card.DoesNotExist, UserError):
        return False
    return True


def _reviews(call: Call, given: Parameters) -> dict[str, list[dict[str, int]]]:
    logs: dict[str, list[dict[str, int]]] = {}
    for ids in batches(given.items("cards", int), 500):
        found = values_of(cards_of(call), ids, "pk")
        reviews = reviews_by_card([pk for (pk,) in found.values()])
        for card_id in ids:
            rows = filter(None, map(write_review, reviews[found[card_id][0]] if card_id in found else []))
            logs[str(card_id)] = log = [
                dict(zip(_REVIEW_KEYS, row, strict=True)) | {"usn": 0} for row in rows
            ]
            call.budget.spend(100 * len(log))
    return logs


ACTIONS: Actions = {
    "cardsInfo": _info,
    "cardsModTime": _modification_times,
    "cardsToNotes": _notes,
    "areSuspended": _are_suspended,
    "suspend": _suspend,
    "unsuspend": _unsuspend,
    "setDueDate": _set_due,
    "forgetCards": _forget,
    "answerCards": _answer,
    "getReviewsOfCards": _reviews,
}
