"""The two ways to pretrain: on everyone's reviews in one pool, or by Reptile."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import jax
import numpy as np
import optax

from analytics.evaluation.neural.cohort import Cohort
from analytics.evaluation.neural.recurrent import descending
from analytics.evaluation.neural.recurrent.adapting import starting_point
from analytics.evaluation.neural.recurrent.descending import Point
from analytics.evaluation.neural.recurrent.lanes import Lanes
from analytics.evaluation.neural.recurrent.networks import logged_inputs
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.store import Weights
from analytics.evaluation.neural.trainer import Trainer, warm_cosine

_LEARNERS_FOR_SCALES = 100
_PEAK_OUTER_RATE = 0.02


def fresh_weights(model: str, cohort: Cohort, seed: int) -> Weights:
    recipe = RECIPES[model]
    drawn = (cohort.drawn(turn) for turn in range(min(len(cohort), _LEARNERS_FOR_SCALES)))
    lanes = Lanes.joined(
        [descending.training_lanes(each, recipe.clock, recipe.pretraining) for each in drawn]
    )
    log_scale = np.ma.masked_invalid(logged_inputs(lanes, np)[lanes.sample_weights > 0])  # type: ignore[no-untyped-call]
    scales = np.array([log_scale.mean(0).filled(0), log_scale.std(0).filled(1).clip(0.1)], np.float32)
    return Weights(model, descending.fresh_parameters(recipe.network, seed), {"scales": scales})


class _Recurrent(Trainer):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.recipe = RECIPES[self.start.model]
        self.descent = self.recipe.pretraining
        self.setting: dict[str, Any] = {
            "network": self.recipe.network,
            "descent": self.descent,
            "scales": self.start.extras["scales"],
        }

    def _mean_loss(self, point: Point, lanes: Lanes) -> float:
        return descending.total_loss(point.theta, lanes, **self.setting) / max(
            1, float(lanes.sample_weights.sum())
        )


class Pooled(_Recurrent):
    """A step is an epoch."""

    usual_steps = 32

    @cached_property
    def _pool(self) -> Lanes:
        return Lanes.joined(
            [descending.training_lanes(each, self.recipe.clock, self.descent) for each in self.cohort]
        )

    def first_state(self) -> Point:
        return starting_point(self.start)

    def step(self, point: Point, number: int, random: np.random.Generator) -> tuple[Point, float]:
        batches = list(descending.batches(self._pool, self.descent, random))
        for place, batch in enumerate(batches):
            rate = self.pace * self.descent.rate(
                (number + place / len(batches)) * self.descent.length / self.steps
            )
            point = descending.stepped(point, batch, anchor=point.theta, rate=rate, **self.setting)
        return point, self._mean_loss(point, batches[0])

    def weights(self, point: Point) -> Weights:
        return replace(self.start, parameters=descending.named(self.recipe.network, point.theta))


class Reptile(_Recurrent):
    """A step adapts a copy to one learner, and moves the shared weights towards the copy."""

    usual_steps = 2000

    @cached_property
    def _outer(self) -> Any:
        assert self.recipe.reptile
        first, second, decay = self.recipe.reptile
        rate = warm_cosine(self.pace * _PEAK_OUTER_RATE, self.steps)
        return optax.adamw(rate, first, second, weight_decay=decay)

    def first_state(self) -> tuple[Point, Any]:
        point = starting_point(self.start)
        return point, self._outer.init(point.theta)

    def step(self, state: tuple[Point, Any], number: int, random: np.random.Generator) -> tuple[Any, float]:
        shared, outer_state = state
        lanes = descending.training_lanes(self.cohort.drawn(number), self.recipe.clock, self.descent)
        own, warmth = shared, min(1, 10 * (number + 1) / self.steps)
        for place, batch in enumerate(
            islice(descending.batches(lanes, self.descent, random), self.descent.length)
        ):
            rate = warmth * self.descent.rate(place)
            own = descending.stepped(own, batch, anchor=shared.theta, rate=rate, **self.setting)
        theta, outer_state = self._moved(shared.theta, own.theta, outer_state)
        sample = lanes.take(random.permutation(lanes.width)[: descending.lanes_at_once(self.descent)])
        return (Point(theta, own.moments), outer_state), self._mean_loss(shared, sample)

    @partial(jax.jit, static_argnums=0)
    def _moved(self, shared: jax.Array, own: jax.Array, outer_state: Any) -> tuple[jax.Array, Any]:
        change, outer_state = self._outer.update(shared - own, outer_state, shared)
        return shared + change, outer_state

    def weights(self, state: tuple[Point, Any]) -> Weights:
        theta, moments = state[0]
        parameters = descending.named(self.recipe.network, theta)
        return replace(self.start, parameters=parameters, extras=self.start.extras | moments._asdict())
