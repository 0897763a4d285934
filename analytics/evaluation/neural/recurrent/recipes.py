"""The settings for pretraining and fine-tuning each network. The values come from srs-benchmark."""

from dataclasses import dataclass, replace
from math import cos, inf, pi

import numpy as np

from analytics.evaluation.neural.recurrent import networks
from scheduling.memory.fitting import Recency
from scheduling.memory.model import Clock

_EVEN = Recency()


@dataclass(frozen=True)
class DescentSettings:
    """The settings of gradient descent with AdamW.

    For a batch of B targets, it minimises B^κ · mean(sample weight · log loss) + anchor_penalty · ‖θ − θ₀‖²,
    where θ₀ holds the starting parameters.
    """

    length: int  # The length counts epochs, except within a round of Reptile, where it counts batches.
    batch: int
    # A single learning rate decays along a cosine. Three rates are those at the start, after the warm-up
    # and at the end.
    rates: tuple[float, ...]
    weight_decay: float
    warm_up: int = 0
    kappa: float = 1
    betas: tuple[float, float] = (0.9, 0.999)
    anchor_penalty: float = 0
    clip_norm: float = inf
    recency: Recency = _EVEN
    # If this is set, the result is the parameters with the lowest training loss, among those at the start and
    # after each epoch.
    keeps_best: bool = False

    def rate(self, at: float) -> float:
        if len(self.rates) == 1:
            return self.rates[0] * (1 + cos(pi * at / self.length)) / 2
        return float(np.interp(at, (0, self.warm_up, self.length), self.rates) * 16_000 ** (1 - self.kappa))


@dataclass(frozen=True)
class Recipe:
    network: networks.Network
    clock: Clock
    fine_tuning: DescentSettings
    pretraining: DescentSettings
    # If the network is pretrained by Reptile, these are the two betas and the weight decay of the outer
    # AdamW.
    reptile: tuple[float, float, float] | None = None


_STANDARD = DescentSettings(5, 512, (0.04,), 1e-5, keeps_best=True)
_POOLED = DescentSettings(32, 65_536, (0.04,), 1e-4)
_GRU_P = Recipe(networks.gru_p, Clock.LONG, replace(_STANDARD, length=16, rates=(0.01,)), _POOLED)
_LSTM = DescentSettings(
    15, 16_384, (2.69e-3,) * 3, 0.03, warm_up=5, betas=(0, 0.999), anchor_penalty=2.44e-4, clip_norm=7050
)

RECIPES = {
    "gru": Recipe(networks.gru_39, Clock.LONG, _STANDARD, _POOLED),
    "gru-p": _GRU_P,
    "gru-p-short": replace(_GRU_P, clock=Clock.SHORT),
    "gru-503": Recipe(
        networks.gru_503,
        Clock.EXACT,
        fine_tuning=DescentSettings(
            length=21,
            batch=8192,
            rates=(0.625e-3, 9.73e-3, 2.39e-3),
            weight_decay=0.298,
            warm_up=6,
            kappa=1.185,
            betas=(0.175, 0.972),
            anchor_penalty=1.87e-5,
            clip_norm=168,
            recency=Recency(newest=1 + 20.3, power=2.884),
        ),
        pretraining=DescentSettings(
            length=18,
            batch=8192,
            rates=(11.7e-3, 0.207e-3, 1.81e-3),
            weight_decay=0.0078,
            warm_up=6,
            kappa=0.947,
            betas=(0.175, 0.972),
            anchor_penalty=3e-8,
            clip_norm=24.7,
        ),
        reptile=(0.831, 0.918, 0.0049),
    ),
    "lstm": Recipe(
        networks.lstm,
        Clock.EXACT,
        fine_tuning=replace(
            _LSTM,
            length=20,
            rates=(1.96e-3, 6.46e-3, 3.42e-3),
            weight_decay=0.0486,
            kappa=1.21,
            recency=Recency(newest=1 + 6.49, power=2.476),
        ),
        pretraining=_LSTM,
        reptile=(0.9, 0.999, 0.03),
    ),
}
