"""Simulates a year of a learner's study at each desired retention, and stores the result as a forecast."""

from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count

from core.basics.days import Day, now_ms
from core.change_feed.changes import feed_of
from core.jobs.running import JobRun
from core.models import Card, User
from core.models.lookups import id_in
from core.vocabulary import Phase, SchedulerName
from scheduling.actions.due_date_moves import movable_cards
from scheduling.card_state.card_arrays import CardGroup, concatenated, groups_of
from scheduling.card_state.history_arrays import load_history
from scheduling.card_state.memory_columns import model_in_use
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.context_model_stats.store import RecordStore
from scheduling.forecasts.costs import HORIZON_DAYS, RETENTIONS, input_hashes
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.context import records
from scheduling.memory.history import Floats, Ints
from scheduling.memory.simulation.habits import habits_of
from scheduling.memory.simulation.simulator import CARD, DeckRules, simulate, studied_cards
from scheduling.models import Forecast
from scheduling.plans.proposals import active_cards, recall_on
from scheduling.queue.tree import DeckNode, deck_tree
from scheduling.retention.policy import LearnerChoice, learners_in

_CARDS_TO_AVERAGE, _MAX_RUNS = 20_000, 16


class Collection(NamedTuple):
    nodes: list[DeckNode]
    decks: list[DeckRules]  # These are in the same order as `nodes`.
    cards: Any  # This is a NumPy array with the dtype `CARD`.
    groups: list[CardGroup]  # These hold the cards that are not new.


def forecast_job(run: JobRun) -> dict[str, Any]:
    run.report(0, "Reading your cards")
    user, made_ms, revision = run.user, now_ms(), feed_of(run.user).revision
    user.refresh_from_db()
    basis = input_hashes(learners_in(user), made_ms)[user.pk]
    today = user.calendar.day_of(made_ms)
    nodes, decks, cards, groups = collection_of(user, today)
    habits, runs = habits_of(load_history(user)), min(_MAX_RUNS, 1 + _CARDS_TO_AVERAGE // (1 + len(cards)))
    deck_indexes, recall = _movable_cards_not_due(today, nodes, groups)
    by_retention: list[Any] = []
    for retention in RETENTIONS:
        run.report(len(by_retention) / len(RETENTIONS), "Working out a year of study for each target")
        reviews, _, seconds, known, waiting = simulate(
            decks, cards, habits, retention, days=HORIZON_DAYS, runs=runs
        )
        made_due = np.bincount(deck_indexes[recall < retention], minlength=len(nodes))
        by_retention.append([reviews / HORIZON_DAYS, seconds / 60 / HORIZON_DAYS, known, waiting, made_due])
    table, choices = np.array(by_retention), [LearnerChoice.of(node.deck) for node in nodes]
    curves = [
        {
            "choice": choice,
            "costs": table[:, :, [each == choice for each in choices]].sum(axis=2).round(4).tolist(),
        }
        for choice in dict.fromkeys(choices[deck] for deck in np.unique(cards["deck"]))
    ]
    Forecast.objects.update_or_create(
        {
            "made_ms": made_ms,
            "basis": basis,
            "model": model_in_use(user),
            "curves": curves,
            "built_revision": revision,
        },
        learner=user,
    )
    return {"cards": len(cards), "runs": runs}


def collection_of(user: User, today: Day) -> Collection:
    """Return the simulator's input: the decks with their usual daily limits, and the unsuspended graded
    cards.
    """
    nodes, schedulers = list(deck_tree(LearnerSettings(user), today).values()), schedulers_by_preset(user)
    deck_indexes, store = {node.deck.pk: index for index, node in enumerate(nodes)}, RecordStore.of(user)
    decks = [
        DeckRules(
            schedulers[node.deck.preset_id],
            *node.deck.usual_limits,
            parent=deck_indexes[node.parent.deck.pk] if node.parent else -1,
            new_counts_as_review=node.new_counts_as_review,
            learn_steps=len(node.deck.preset.learn_steps_s),
            relearn_steps=len(node.deck.preset.relearn_steps_s),
            max_interval_days=node.deck.preset.max_interval_days,
            coefficients=store.learner["smoothed"] if store else None,
        )
        for node in nodes
    ]
    graded = [node.deck for node in nodes if not node.deck.is_reading]
    active = active_cards().filter(deck__in=graded)
    parts = [np.zeros(0, CARD)]
    for deck_id, count in (
        active.filter(phase=Phase.NEW).values_list("deck").annotate(Count("pk")).order_by("deck")
    ):
        parts.append(new := np.zeros(count, CARD))
        new["deck"] = deck_indexes[deck_id or 0]
    groups = groups_of(user, active)
    for group in groups:
        parts.append(studied := studied_cards(group.scheduler, group.state, _context_records(store, group)))
        studied["deck"] = [deck_indexes[pk] for pk in group.deck_ids.tolist()]
        studied["last_day"], studied["due_day"] = group.state.day - today, group.due_days - today
    return Collection(nodes, decks, np.concatenate(parts), groups)


def _context_records(store: RecordStore | None, group: CardGroup) -> Any:
    if store is None or group.scheduler.name != SchedulerName.CONTEXT:
        return np.zeros(len(group.ids), records.CARD)
    source_ids = dict(Card.objects.filter(id_in("pk", group.ids.tolist())).values_list("pk", "source_id"))
    return np.array(store.card_records([source_ids.get(pk, 0) for pk in group.ids.tolist()]), records.CARD)


def _movable_cards_not_due(today: Day, nodes: list[DeckNode], groups: list[CardGroup]) -> tuple[Ints, Floats]:
    """Return the deck's index in `nodes` and today's recall for each movable card that is not yet due."""
    deck_indexes = {node.deck.pk: index for index, node in enumerate(nodes)}
    movable = movable_cards().filter(deck__in=list(deck_indexes), due_day__gt=today)
    is_ahead = np.isin(
        concatenated(group.ids for group in groups), list(movable.values_list("pk", flat=True))
    )
    deck_ids = concatenated(group.deck_ids for group in groups)[is_ahead].tolist()
    return np.array([deck_indexes[pk] for pk in deck_ids], np.int64), recall_on(groups, today)[is_ahead]
