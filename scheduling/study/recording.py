"""Records any number of answers under one lock, and reads and writes their rows together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import BigIntegerField

from core.basics.days import CLOCK_SKEW_MS
from core.basics.errors import Conflict, InvalidInput, UserError
from core.models import Card, Preset, Review
from core.vocabulary import Phase, Rating, ReviewKind
from core.writes.writer import Writer
from scheduling.card_state.memory_columns import memory_state_of, set_memory_state
from scheduling.card_state.replaying import histories, replayed
from scheduling.context_model_stats.updating import update_records
from scheduling.intervals.next_states import NextStatesCalculator, read_next_states
from scheduling.models import Practice
from scheduling.study.applying import apply_answer, log_prediction
from scheduling.study.cache import StudyCache
from scheduling.study.late_answers import insert_late_answers, is_late
from scheduling.study.leeches import mark_if_leech
from scheduling.study.sibling_burying import SiblingBurier

Refusal = UserError | Card.DoesNotExist


@dataclass(frozen=True)
class Answer:
    card_id: int
    rating: Rating
    key: UUID
    version: int | None = None  # The version is checked only if the answer has no time.
    duration_ms: int = 0
    answered_at_ms: int | None = None  # The client gives this if the answer had to wait before it was sent.
    signed_next_states: str = ""
    practice: Practice | None = None

    @property
    def reschedules(self) -> bool:
        return self.practice is None or self.practice.reschedules


@dataclass(frozen=True)
class Recorded:
    results: dict[UUID, Review | Refusal]  # The keys are those of the answers.
    needs_context_rebuild: bool = False
    # Answers are usual if each is new and its card's latest, and has changed only its card and the `buried`.
    are_usual: bool = False
    buried: Sequence[Card] = ()


def record_answers(writer: Writer, cache: StudyCache, answers: Sequence[Answer], now_ms: int) -> Recorded:
    """Record the answers whose keys are not known yet. Each card's answers must be in order of time."""
    sent_before = Review.objects.filter(owner=writer.user, key__in=[answer.key for answer in answers])
    # There are usually no such rows, and asking whether any exist is faster than asking for every column.
    results: dict[UUID, Review | Refusal] = (
        {review.key: review for review in sent_before if review.key} if sent_before.exists() else {}
    )
    if not (new := [answer for answer in answers if answer.key not in results]):
        return Recorded(results)
    recorder = _Recorder(writer, cache, new, now_ms)
    for answer in new:
        if answer.key not in results:
            try:
                results[answer.key] = recorder.record(answer)
            except (UserError, Card.DoesNotExist) as refusal:
                results[answer.key] = refusal
    recorder.save()
    are_usual = recorder.usual_answers == len(answers) and not recorder.needs_context_rebuild
    return Recorded(results, recorder.needs_context_rebuild, are_usual, recorder.buried)


class _Recorder:
    def __init__(self, writer: Writer, cache: StudyCache, answers: Sequence[Answer], now_ms: int) -> None:
        self._writer, self._user, self._now_ms = writer, writer.user, now_ms
        card_ids = {answer.card_id for answer in answers if answer.card_id <= BigIntegerField.MAX_BIGINT}
        settings, self._cards = cache.settings, {pk: cache.cards[pk] for pk in card_ids & cache.cards.keys()}
        self._history_cards: dict[int, Card] = {}
        if unknown := card_ids - self._cards.keys():
            found = list(Card.objects.owned_by_without_index(self._user.pk).filter(pk__in=unknown))
            self._cards |= settings.in_own_decks(found)
            self._history_cards = {card.pk: card for card in found if card.pk not in self._cards}
        self._stored = self._stored_reviews(answers)
        self._calculator = NextStatesCalculator(settings, list(self._cards.values()), cache.due_days)
        self._burier = SiblingBurier(writer, self._cards)
        self._store = settings.context_records
        if self._store:
            self._store.read(list(self._cards.values()))

        self._taken_times = {(row.card_id, row.at_ms) for rows in self._stored.values() for row in rows}
        self._unsaved: list[Review] = []
        self._late: dict[int, list[Review]] = defaultdict(list)
        self._changed_cards: dict[int, Card] = {}
        self.needs_context_rebuild, self.usual_answers = False, 0
        self.buried = self._burier.buried

    def record(self, answer: Answer) -> Review:
        """Take in one answer, or refuse it before anything has changed."""
        card = self._card_of(answer)
        review = self._new_review(card, answer)
        if card.deck_id is None:
            # The card has lost its note and deck, and so has no schedule to update.
            self._writer.mark_history_rewritten()
            self.needs_context_rebuild = True
        if card.deck_id is None or not answer.reschedules:
            self._unsaved.append(review)
            return review

        self._changed_cards[card.pk] = card
        is_dated_ahead = max(card.last_answer_ms or 0, card.start_ms or 0) > self._now_ms + CLOCK_SKEW_MS
        if is_dated_ahead:
            self._leave_out_the_future(card, review)
        if answer.practice:
            review.ahead = card.phase == Phase.REVIEW and (card.due_day or 0) > review.study_day
        if is_late(card, review.at_ms, self._stored[card.pk]):
            self._late[card.pk].append(review)
        else:
            self._insert_late_answers(card)
            self._append(card, review, answer.signed_next_states)
            is_due_today = card.due_day is not None and card.due_day <= review.study_day
            self.usual_answers += not (is_dated_ahead or is_due_today or review.marked_leech)
        return review

    def save(self) -> None:
        for card in self._changed_cards.values():
            self._insert_late_answers(card)
        self._writer.add_answers(self._unsaved)
        self._burier.save()
        columns = [*Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS, "suspended"]
        self._writer.save_many(list(self._changed_cards.values()), columns)
        self._calculator.due_days.moves_saved()
        if self._store:
            self._store.save(self._writer)
            self.needs_context_rebuild |= self._store.needs_rebuild

    def _stored_reviews(self, answers: Sequence[Answer]) -> dict[int, list[Review]]:
        """Return each card's reviews since the first answer, except those that are dated in the future."""
        rows = Review.objects.filter(
            card__in=[*self._cards, *self._history_cards],
            at_ms__gte=min(map(self._time_of, answers)),
            at_ms__lte=self._now_ms + CLOCK_SKEW_MS,
        )
        by_card = defaultdict(list)
        for row in rows.order_by("at_ms") if rows.exists() else ():
            by_card[row.card_id].append(row)
        return by_card

    def _time_of(self, answer: Answer) -> int:
        return self._now_ms if answer.answered_at_ms is None else min(answer.answered_at_ms, self._now_ms)

    def _card_of(self, answer: Answer) -> Card:
        card = self._cards.get(answer.card_id) or self._history_cards.get(answer.card_id)
        has_waited = answer.answered_at_ms is not None
        # An answer that waited may have been given before the card was deleted. It is saved, because the
        # deletion may be undone, and because the models learn from it.
        if card is None or (not has_waited and (card.deck_id is None or card.deleted_ms is not None)):
            raise Card.DoesNotExist("This card does not exist any more.")
        if card.deck and card.deck.is_reading:
            raise InvalidInput("rating", "Cards in a reading deck are not graded.")
        if answer.reschedules and not has_waited and answer.version != card.version:
            raise Conflict("This card has changed since it was shown, perhaps on another device.")
        if (answer.answered_at_ms or 0) > self._now_ms + CLOCK_SKEW_MS:
            raise InvalidInput("answered_at", "This time is in the future.")
        return card

    def _new_review(self, card: Card, answer: Answer) -> Review:
        at_ms, stored = self._time_of(answer), self._stored[card.pk]
        if answer.answered_at_ms is None and stored:  # An answer without a time is always the latest.
            at_ms = stored[-1].at_ms
        while (card.pk, at_ms) in self._taken_times:
            at_ms += 1
        self._taken_times.add((card.pk, at_ms))
        preset = card.deck.preset if card.deck else Preset()
        return Review(
            owner=self._user,
            card=card,
            kind=ReviewKind.ANSWER if answer.reschedules else ReviewKind.PRACTICE,
            key=answer.key,
            rating=answer.rating,
            at_ms=at_ms,
            study_day=self._user.calendar.day_of(at_ms),
            duration_ms=min(answer.duration_ms, preset.answer_cap_s * 1000),
            phase_before=card.phase,
            ahead=False,
            undone=False,
        )

    def _leave_out_the_future(self, card: Card, review: Review) -> None:
        """Give the card the memory state that it has without the reviews that a wrong clock dated ahead."""
        latest_ms, scheduler = self._now_ms + CLOCK_SKEW_MS, self._calculator.scheduler(card)
        if (card.start_ms or 0) > latest_ms:
            self._writer.assign(card, start_ms=review.at_ms - 1, start_day=review.study_day)
        past = [event for event in histories([card.pk])[card.pk] if event.at_ms <= latest_ms]
        set_memory_state(card, scheduler, replayed(scheduler, card, past))

    def _append(self, card: Card, review: Review, signed_next_states: str) -> None:
        """Apply an answer that is the card's latest, which is the usual case."""
        scheduler, schedule, before = self._calculator.scheduler(card), card.schedule, memory_state_of(card)
        log_prediction(self._user, scheduler, card, review, before)
        offered = read_next_states(signed_next_states, card) if signed_next_states else None
        after = apply_answer(self._user, self._calculator, card, review, offered)
        if self._store:
            correction = update_records(self._writer, self._store, card, review, scheduler, before)
            set_memory_state(card, scheduler, scheduler.corrected(after, correction))
        self._calculator.due_days.record_move(card, schedule)
        self._burier.bury_siblings(card, review)
        if card.lapses > schedule.lapses:
            mark_if_leech(self._writer, card, review)
        self._unsaved.append(review)

    def _insert_late_answers(self, card: Card) -> None:
        if not (answers := self._late.pop(card.pk, None)):
            return
        schedule = card.schedule
        insert_late_answers(self._writer, self._calculator, card, answers, self._stored[card.pk])
        self._calculator.due_days.record_move(card, schedule)
        for answer in answers:
            self._burier.bury_siblings(card, answer)
        self.needs_context_rebuild = True
