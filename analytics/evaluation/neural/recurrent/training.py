"""The two methods of pretraining: on the pooled reviews of all learners, or by Reptile meta-learning."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import jax
import numpy as np
import optax

from analytics.evaluation.neural.recurrent import gradient_descent
from analytics.evaluation.neural.recurrent.fine_tuning import initial_state
from analytics.evaluation.neural.recurrent.gradient_descent import OptimiserState
from analytics.evaluation.neural.recurrent.networks import log_inputs
from analytics.evaluation.neural.recurrent.packing import PackedCards
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.store import Weights
from analytics.evaluation.neural.trainer import Trainer, warm_cosine
from analytics.evaluation.neural.training_learners import TrainingLearners

_LEARNERS_FOR_SCALES = 100
_PEAK_OUTER_RATE = 0.02


def fresh_weights(model: str, learners: TrainingLearners, seed: int) -> Weights:
    recipe = RECIPES[model]
    drawn = (learners.drawn(number) for number in range(min(len(learners), _LEARNERS_FOR_SCALES)))
    packed = PackedCards.joined(
        [gradient_descent.pack_for_training(each, recipe.clock, recipe.pretraining) for each in drawn]
    )
    known_inputs = np.ma.masked_invalid(log_inputs(packed, np)[packed.sample_weights > 0])  # type: ignore[no-untyped-call]
    scales = np.array([known_inputs.mean(0).filled(0), known_inputs.std(0).filled(1).clip(0.1)], np.float32)
    return Weights(model, gradient_descent.fresh_parameters(recipe.network, seed), {"scales": scales})


class _Recurrent(Trainer):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.recipe = RECIPES[self.start.model]
        self.descent = self.recipe.pretraining
        self.settings: dict[str, Any] = {
            "network": self.recipe.network,
            "descent": self.descent,
            "scales": self.start.extras["scales"],
        }

    def _mean_loss(self, state: OptimiserState, packed: PackedCards) -> float:
        return gradient_descent.total_loss(state.theta, packed, **self.settings) / max(
            1, float(packed.sample_weights.sum())
        )


class Pooled(_Recurrent):
    """Trains on the pooled reviews of all learners. One step is one epoch."""

    default_steps = 32

    @cached_property
    def _pool(self) -> PackedCards:
        return PackedCards.joined(
            [
                gradient_descent.pack_for_training(each, self.recipe.clock, self.descent)
                for each in self.learners
            ]
        )

    def first_state(self) -> OptimiserState:
        return initial_state(self.start)

    def step(
        self, state: OptimiserState, number: int, random: np.random.Generator
    ) -> tuple[OptimiserState, float]:
        batches = list(gradient_descent.batches(self._pool, self.descent, random))
        for index, batch in enumerate(batches):
            rate = self.rate_factor * self.descent.rate(
                (number + index / len(batches)) * self.descent.length / self.steps
            )
            state = gradient_descent.after_step(state, batch, anchor=state.theta, rate=rate, **self.settings)
        return state, self._mean_loss(state, batches[0])

    def weights(self, state: OptimiserState) -> Weights:
        return replace(
            self.start, parameters=gradient_descent.named_parameters(self.recipe.network, state.theta)
        )


class Reptile(_Recurrent):
    """In each step, fine-tunes a copy on one learner and moves the shared weights towards that copy."""

    default_steps = 2000

    @cached_property
    def _outer(self) -> Any:
        assert self.recipe.reptile
        first, second, decay = self.recipe.reptile
        rate = warm_cosine(self.rate_factor * _PEAK_OUTER_RATE, self.steps)
        return optax.adamw(rate, first, second, weight_decay=decay)

    def first_state(self) -> tuple[OptimiserState, Any]:
        state = initial_state(self.start)
        return state, self._outer.init(state.theta)

    def step(
        self, state: tuple[OptimiserState, Any], number: int, random: np.random.Generator
    ) -> tuple[Any, float]:
        shared, outer_state = state
        packed = gradient_descent.pack_for_training(
            self.learners.drawn(number), self.recipe.clock, self.descent
        )
        tuned, warm_up_factor = shared, min(1, 10 * (number + 1) / self.steps)
        for index, batch in enumerate(
            islice(gradient_descent.batches(packed, self.descent, random), self.descent.length)
        ):
            rate = warm_up_factor * self.descent.rate(index)
            tuned = gradient_descent.after_step(tuned, batch, anchor=shared.theta, rate=rate, **self.settings)
        theta, outer_state = self._outer_step(shared.theta, tuned.theta, outer_state)
        sample = packed.take(
            random.permutation(packed.width)[: gradient_descent.sequences_per_call(self.descent)]
        )
        return (OptimiserState(theta, tuned.moments), outer_state), self._mean_loss(shared, sample)

    @partial(jax.jit, static_argnums=0)
    def _outer_step(self, shared: jax.Array, tuned: jax.Array, outer_state: Any) -> tuple[jax.Array, Any]:
        change, outer_state = self._outer.update(shared - tuned, outer_state, shared)
        return shared + change, outer_state

    def weights(self, state: tuple[OptimiserState, Any]) -> Weights:
        theta, moments = state[0]
        parameters = gradient_descent.named_parameters(self.recipe.network, theta)
        return replace(self.start, parameters=parameters, extras=self.start.extras | moments._asdict())
