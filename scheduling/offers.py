"""The four outcomes that a card is shown with. They travel signed, so that a button's label holds."""

from dataclasses import dataclass
from random import Random

from django.core import signing

from core.days import Day
from core.models import Card, User
from core.vocabulary import Phase, Rating
from scheduling.models import SiteRetention
from scheduling.retention import retention_in_force
from scheduling.traces import model_for, trace_of
from scheduling.transitions import Outcome, Rules, outcomes


@dataclass(frozen=True)
class Offer:
    desired_retention: float
    outcomes: dict[Rating, Outcome]


def make_offer(user: User, card: Card, site: SiteRetention, today: Day) -> Offer:
    preset = card.home.preset
    rules = Rules(
        model=model_for(user, preset),
        desired_retention=retention_in_force(card.home, site).value,
        learn_steps_s=preset.learn_steps_s,
        relearn_steps_s=preset.relearn_steps_s,
        max_interval_days=preset.max_interval_days,
    )
    draw = Random(f"{card.pk}:{card.reps}").random()  # The same again after an undo.

    def choose(days: range) -> int:
        return days[int(draw * len(days))]

    return Offer(
        rules.desired_retention, outcomes(card.schedule, trace_of(card), rules, today=today, choose=choose)
    )


def sign_offer(offer: Offer, card: Card) -> str:
    return _signer(card).sign_object([offer.desired_retention, *offer.outcomes.values()])


def read_offer(signed: str, card: Card) -> Offer | None:
    """None unless it was made for this card in its present state, to which an undo may have returned it."""
    try:
        retention, *rows = _signer(card).unsign_object(signed)
    except signing.BadSignature:
        return None
    return Offer(
        retention,
        {rating: Outcome(Phase(row[0]), *row[1:]) for rating, row in zip(Rating, rows, strict=True)},
    )


def _signer(card: Card) -> signing.Signer:
    return signing.Signer(salt=f"offer:{card.pk}:{card.phase:d}:{card.reps}:{card.last_answer_ms}")
