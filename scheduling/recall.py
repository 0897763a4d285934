"""Recall as a database expression, to sort and search by. It equals `traces.retrievability`."""

from collections import defaultdict
from typing import Any

from django.db.models import Case, ExpressionWrapper, F, FloatField, Value, When
from django.db.models.functions import Greatest, Power

from core.days import DAY_MS
from core.models import User
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.replaying import models_by_preset


def recall_in_sql(user: User, now_ms: int) -> Any:
    """Null for a card without a memory."""
    presets_by_model = defaultdict(list)
    for preset_id, model in models_by_preset(user).items():
        presets_by_model[model].append(preset_id)
    return Case(
        *(
            When(stability__isnull=False, deck__preset__in=preset_ids, then=_curve(model, now_ms))
            for model, preset_ids in presets_by_model.items()
        ),
        output_field=FloatField(),
    )


def _curve(model: Fsrs6, now_ms: int) -> Power:
    elapsed_ms = Greatest(now_ms - F("last_answer_ms"), 0)
    base = 1 + elapsed_ms * Value(model.factor / DAY_MS) / F("stability")
    return Power(ExpressionWrapper(base, FloatField()), -model.decay)
