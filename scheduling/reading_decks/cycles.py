"""Runs the downscale, which periodically lowers the stability of reading cards that were not opened."""

from collections.abc import Callable
from typing import Any

from django.db.models import F, Min, QuerySet
from django.db.models.functions import Greatest

from core.basics.batches import batches
from core.basics.days import DAY_MS, now_ms
from core.jobs.queueing import start_job
from core.jobs.running import JobRun
from core.models import Card, Deck, Job, Review, User
from core.models.lookups import id_in
from core.vocabulary import ReviewKind
from core.writes.chunks import Chunks
from core.writes.writer import writing
from scheduling.memory.models.implicit import Rule
from scheduling.models import DownscaleCycle
from scheduling.reading_decks.rule import site_rule

_CARDS_PER_CHUNK = 2000


def readers() -> QuerySet[User]:
    reading_decks = Deck.objects.live().filter(mode=Deck.Mode.READING)
    return User.objects.filter(is_active=True, pk__in=reading_decks.values("owner")).order_by("pk")


def reading_cards(user: User) -> QuerySet[Card]:
    return Card.objects.live().filter(
        deck__in=Deck.objects.owned_by(user).live().filter(mode=Deck.Mode.READING)
    )


def next_cycle_ms(user: User, rule: Rule) -> int | None:
    """Return when the next cycle is due, or None before the first access.

    An interrupted cycle is due at once.
    """
    last = DownscaleCycle.objects.owned_by(user).order_by("at_ms").last()
    if last and not last.is_done:
        return last.at_ms
    accesses = Review.objects.owned_by(user).not_undone().filter(kind=ReviewKind.ACCESS)
    began_ms = last.at_ms if last else accesses.aggregate(first=Min("at_ms"))["first"]
    return None if began_ms is None else began_ms + round(rule.cycle_days * DAY_MS)


def is_due(user: User, rule: Rule, now_ms: int) -> bool:
    return (due_ms := next_cycle_ms(user, rule)) is not None and due_ms <= now_ms


def queue_cycles(now_ms: int) -> None:
    rule, busy = site_rule(), Job.objects.unfinished().filter(kind="downscale").values("owner")
    for user in readers().exclude(pk__in=busy):
        if is_due(user, rule, now_ms):
            start_job(user, "downscale")


def downscale(run: JobRun) -> dict[str, Any]:
    return run_due_cycle(
        run.user,
        now_ms(),
        lambda done: run.report(done, "Fading the cards that were not opened", must_finish=True),
    )


def run_due_cycle(
    user: User, now_ms: int, on_progress: Callable[[float], None] = lambda done: None
) -> dict[str, Any]:
    """Run the learner's downscale cycle if one is due.

    A cycle lowers each card at most once, even if this function is interrupted and called again.
    """
    if (cycle := _due_cycle(user, now_ms)) is None:
        return {"downscaled": 0, "cycle": None}
    idle = {
        "last_answer_ms__lt": cycle.since_ms,
        "downscaled_ms__lt": cycle.at_ms,
        "stability__gt": cycle.floor,
    }
    card_ids = list(reading_cards(user).filter(**idle).values_list("pk", flat=True))
    row, chunks = DownscaleCycle.objects.filter(pk=cycle.pk), Chunks(user)
    for number, batch in enumerate(batches(card_ids, _CARDS_PER_CHUNK)):
        on_progress(number * _CARDS_PER_CHUNK / len(card_ids))
        with chunks.writing() as writer:
            # The filter skips cards that became graded meanwhile, which have a difficulty or no stability.
            lowered = writer.update(
                Card.objects.filter(id_in("pk", batch), difficulty=None, **idle),
                stability=Greatest(F("stability") * cycle.factor, cycle.floor),
                downscaled_ms=cycle.at_ms,
            )
            row.update(downscaled=F("downscaled") + lowered)
    row.update(is_done=True)
    return {"downscaled": row.get().downscaled, "cycle": cycle.pk}


def _due_cycle(user: User, now_ms: int) -> DownscaleCycle | None:
    """Return the unfinished cycle, or create one if it is due, or return None.

    Cycles missed during downtime are not made up. One cycle covers the whole time since the previous one.
    """
    with writing(user) as writer:
        if not is_due(user, rule := site_rule(), now_ms):
            return None
        last = DownscaleCycle.objects.owned_by(user).order_by("at_ms").last()
        if last and not last.is_done:
            return last
        return writer.create(
            DownscaleCycle(
                owner=user,
                at_ms=now_ms,
                since_ms=last.at_ms if last else now_ms - round(rule.cycle_days * DAY_MS),
                factor=rule.factor,
                floor=rule.floor,
                cards=reading_cards(user).exclude(stability=None).count(),
            )
        )
