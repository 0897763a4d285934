"""Builds SQL expressions for recall, so that the database can sort and search by it.

They give the same values as `memory_columns.retrievability`.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count, islice
from typing import Any

from django.db.models import Case, ExpressionWrapper, F, FloatField, Func, Value, When
from django.db.models.functions import Exp, Greatest, Least, Ln, Power

from core.basics.days import DAY_MS
from core.models import User
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.memory.bases import BASES
from scheduling.memory.curves import CORRECTION_SIZE, P_LIMIT, Correction, Limit
from scheduling.memory.maths import weighted_sum
from scheduling.memory.models import implicit
from scheduling.memory.scheduler import Scheduler


def recall_in_sql(user: User, now_ms: int) -> Any:
    """Return an expression for a card's recall at `now_ms`, which is NULL if it has no memory state."""
    return recall_under(schedulers_by_preset(user), now_ms)


def recall_under(schedulers: Mapping[int, Scheduler], at_ms: Any) -> Any:
    """Return `recall_in_sql` for the cards of any number of learners, given the scheduler of each preset.

    `at_ms` is a number or an expression.
    """
    presets_by_curve = defaultdict(list)
    for preset_id, scheduler in schedulers.items():
        presets_by_curve[scheduler.fsrs6.factor, scheduler.fsrs6.decay].append(preset_id)
    days, fitted = _days_since(at_ms), [pk for pk, scheduler in schedulers.items() if scheduler.evidence]
    return Case(
        When(stability=None, then=None),
        When(difficulty=None, then=reading_recall_in_sql(at_ms)),
        *([_when_fitted(fitted, days)] if fitted else []),
        *(
            When(deck__preset__in=preset_ids, then=_power_law(factor / F("stability"), Value(decay), days))
            for (factor, decay), preset_ids in presets_by_curve.items()
        ),
        output_field=FloatField(),
    )


def reading_recall_in_sql(now_ms: int) -> Any:
    return _power_law(implicit.FACTOR / F("stability"), Value(implicit.DECAY), _days_since(now_ms))


def _days_since(now_ms: int) -> Any:
    return ExpressionWrapper(Greatest(now_ms - F("last_answer_ms"), 0) * Value(1 / DAY_MS), FloatField())


class _CurveParameter(Func):
    """Reads one number from the "recall" list that `memory_columns.to_columns` stores in `model_state`.

    Django's own JSON key lookups would parse the JSON several times.
    """

    output_field = FloatField()

    def __init__(self, index: int) -> None:
        super().__init__(F("model_state"), index=index)

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="json_extract(%(expressions)s, '$.recall[%(index)s]')"
        )

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="(%(expressions)s #>> '{recall,%(index)s}')::float8"
        )


def _when_fitted(preset_ids: list[int], days: Any) -> When:
    numbers = map(_CurveParameter, count())
    limit, correction = (
        Limit(*islice(numbers, len(Limit._fields))),
        Correction.of([*islice(numbers, CORRECTION_SIZE)]),
    )
    curves = [base.curve(*islice(numbers, len(base.curve._fields))) for base in BASES]
    curve = Least(_blend(curves, correction, days), _limit(limit, days))
    # A card has no stored curve until it has been replayed under the fitted model.
    return When(deck__preset__in=preset_ids, model_state__has_key="recall", then=curve)


def _blend(curves: list[Any], correction: Correction, days: Any) -> Any:
    against = (_log_odds_against(curve.recall(days * correction.speed)) for curve in curves)
    return 1.0 / (1.0 + Exp(weighted_sum(correction.mix, against) - correction.offset))


def _limit(limit: Limit, days: Any) -> Any:
    share = Least(Greatest((days - limit.start_days) / (limit.days - limit.start_days), 0.0), 1.0)
    return (1.0 - 0.1 * share) * _power_law(limit.rate, limit.decay, Greatest(days - limit.days, 0.0))


def _power_law(rate: Any, decay: Any, days: Any) -> Any:
    return Power(1.0 + rate * days, -decay, output_field=FloatField())


def _log_odds_against(recall: Any) -> Any:
    return Ln(1.0 / Least(Greatest(recall, P_LIMIT), 1 - P_LIMIT) - 1.0)
