"""Finds, for each past answer, the prediction of the weights that are in use now."""

from typing import NamedTuple

import numpy as np

from analytics.dashboard.answers import Answers, look_up
from core.models import Card, ParameterSet, User
from scheduling.card_state.history_arrays import integer_columns
from scheduling.card_state.memory_columns import parameters_by_preset
from scheduling.fitting.backtests import unpack_backtest
from scheduling.memory.history import Floats, Mask
from scheduling.models import Backtest

_DEFAULTS = 0  # This stands for the id of the default weights, which have no parameter set.


class Predictions(NamedTuple):
    """The arrays have one entry for each answer."""

    recall: Floats  # This is NaN if the weights in use have no prediction for the answer.
    is_logged: Mask  # The prediction was made before the answer.
    is_refitted: Mask  # The prediction is that of a fit on earlier reviews.
    is_seen: Mask  # The weights that made the prediction may have been fitted on the answer.


def predictions_for(user: User, answers: Answers) -> Predictions:
    """Take the logged prediction if the weights in use made it, and otherwise that of their backtest."""
    active_id = user.active_parameters_id or _DEFAULTS
    by_preset = {pk: each.pk if each else _DEFAULTS for pk, each in parameters_by_preset(user).items()}
    in_use, logged_by = (
        _sets_in_use(user, answers, by_preset),
        np.nan_to_num(answers.parameters, nan=_DEFAULTS),
    )
    is_own = (logged_by == in_use) | ((in_use == active_id) & np.isin(logged_by, _earlier_fits(user)))
    is_logged = is_own & ~np.isnan(answers.logged)
    recall = np.where(is_logged, answers.logged, np.nan)
    is_refitted, is_seen = np.zeros((2, len(recall)), bool)
    for backtest in Backtest.current().filter(learner=user).select_related("parameters"):
        rows = (in_use == (backtest.parameters_id or _DEFAULTS)) & ~is_logged
        recall[rows] = look_up(answers.review_id[rows], *unpack_backtest(backtest))
        if backtest.fitted:
            is_refitted |= rows
        elif backtest.parameters:
            is_seen |= rows & (answers.at_ms <= backtest.parameters.trained_through_ms)
    return Predictions(recall, is_logged, is_refitted, is_seen)


def has_all_backtests(user: User) -> bool:
    """Return whether every parameter set in use has a current backtest."""
    in_use = {user.active_parameters_id, *(each and each.pk for each in parameters_by_preset(user).values())}
    return in_use <= set(Backtest.current().filter(learner=user).values_list("parameters", flat=True))


def _sets_in_use(user: User, answers: Answers, by_preset: dict[int, int]) -> Floats:
    """Return, for each answer, the id of the parameter set that schedules its card now."""
    active_id = user.active_parameters_id or _DEFAULTS
    others = [pk for pk, set_id in by_preset.items() if set_id != active_id]
    cards = Card.objects.owned_by(user).filter(deck__preset__in=others).order_by("source_id")
    source_ids, presets = integer_columns(cards.values_list("source_id", "deck__preset"))
    set_ids = np.array([by_preset[pk] for pk in presets.tolist()], float)
    return np.nan_to_num(look_up(answers.card, source_ids, set_ids), nan=active_id)


def _earlier_fits(user: User) -> list[int]:
    """Return the ids of the earlier fits of the model in use, unless the learner chose the weights by hand.

    Like the backtest, they show how well the model predicts when it is fitted again and again.
    """
    active = user.active_parameters
    if user.weights_chosen_by_hand or not active or active.origin != ParameterSet.Origin.FITTED:
        return []
    fits = (
        ParameterSet.objects.owned_by(user).not_withdrawn().filter(origin=active.origin, model=active.model)
    )
    return list(fits.values_list("pk", flat=True))
