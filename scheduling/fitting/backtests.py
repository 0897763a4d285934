"""Stores what the weights in use predict for past reviews, and compares those weights with the last fit."""

import numpy as np
from django.db import transaction
from django.db.models import Q

from core.change_feed.changes import feed_of
from core.models import ParameterSet, Preset, User
from scheduling.card_state.history_arrays import load_training_history
from scheduling.card_state.memory_columns import parameters_by_preset, scheduler_of
from scheduling.fitting.reports import last_fit
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.metrics import losses
from scheduling.memory.replay import Replay
from scheduling.models import Backtest, Fit


def save_backtest(backtest: Backtest, review_ids: Ints, predicted: Floats) -> None:
    """Save these predictions in place of any earlier ones of the same parameter set."""
    order = np.argsort(review_ids)
    backtest.review_ids = review_ids[order].astype("<i8").tobytes()
    backtest.predicted = predicted[order].astype("<f8").tobytes()
    with transaction.atomic():
        Backtest.objects.filter(learner=backtest.learner_id, parameters=backtest.parameters_id).delete()
        backtest.save()


def unpack_backtest(backtest: Backtest) -> tuple[Ints, Floats]:
    return np.frombuffer(backtest.review_ids, "<i8"), np.frombuffer(backtest.predicted, "<f8")


def backtest_weights_in_use(user: User) -> None:
    """Give each parameter set in use a current backtest, and delete the backtests that are not needed.

    A fit's own backtest is kept while it is current, because it predicts only reviews that it had not seen.
    """
    feed = feed_of(user)
    user.refresh_from_db()
    by_preset, fit = parameters_by_preset(user), last_fit(user)
    in_use = {user.active_parameters, *by_preset.values()}
    needed = {each.pk for each in (*in_use, fit and fit.parameters) if each}
    of_fits = Backtest.current().filter(learner=user, fitted=True, parameters__in=needed)
    tested = set(of_fits.values_list("parameters", flat=True))
    Backtest.objects.filter(~Q(pk__in=of_fits.values("pk")), learner=user).delete()
    untested = [each for each in in_use if each is None or each.pk not in tested]
    if not (untested or user.weights_chosen_by_hand):
        return

    history = load_training_history(user).complete()
    parts = {}
    for parameters in in_use:
        rows = np.isin(history.preset, [pk for pk, each in by_preset.items() if each == parameters])
        if parameters == user.active_parameters:  # The active set also predicts the cards without a deck.
            rows |= ~np.isin(history.preset, list(by_preset))
        parts[parameters] = history.select(rows)
    for parameters in untested:
        backtest = Backtest(learner=user, parameters=parameters, fitted=False, built_revision=feed.revision)
        part = parts[parameters]
        save_backtest(backtest, part.review_id[part.targets], _predictions(parameters, part))
    if user.weights_chosen_by_hand and fit and fit.parameters:
        is_better = _is_better(user, fit.parameters, parts)
        Fit.objects.filter(pk=fit.pk).update(better_at_revision=feed.revision if is_better else None)


def _is_better(user: User, fitted: ParameterSet, parts: dict[ParameterSet | None, History]) -> bool:
    """Return whether `fitted` has a lower log loss than the weights that it would replace.

    Both are scored on the whole history, because weights that were chosen by hand may have seen all of it.
    """
    pins = Preset.objects.owned_by(user).exclude(pinned_parameters=None)
    pinned = set(pins.values_list("pinned_parameters", flat=True)) - {user.active_parameters_id}

    def loss(parameters: ParameterSet | None, part: History) -> float:
        return float(losses(part.recalled[part.targets], _predictions(parameters, part)).sum())

    replaced = {each: part for each, part in parts.items() if each is None or each.pk not in pinned}
    return sum(loss(each, part) - loss(fitted, part) for each, part in replaced.items()) > 0


def _predictions(parameters: ParameterSet | None, history: History) -> Floats:
    """Return the predicted recall for each of the history's targets."""
    if not len(history.targets):
        return np.empty(0)
    return Replay(scheduler_of(parameters), history, history.targets).predicted()
