"""Compares the context models with fsrs-rs-python, and measures what each group of features contributes.

    python -m benchmarks.context LOG… [--score-only LOG…]

Each learner is scored with priors fitted on the other learners. The logs after --score-only are scored, but
are never used to fit priors.
"""

from argparse import ArgumentParser
from collections.abc import Collection
from pathlib import Path

import numpy as np

from analytics.evaluation.protocol import prepare_history
from analytics.evaluation.sources import read_history
from scheduling.memory.backtest import Backtester
from scheduling.memory.context import priors
from scheduling.memory.context.formulas import USUAL_LOG_ODDS
from scheduling.memory.history import Floats
from scheduling.memory.maths import sigmoid
from scheduling.memory.metrics import log_loss
from scheduling.memory.models.scheduling import Context, Scheduling, SchedulingFsrs7
from scheduling.memory.replay import Replay
from scheduling.memory.split import time_split
from tests.support.files import UTC_CALENDAR
from tests.support.fsrs_peer import FsrsRs

_RIDGE = 20
# A log counts as at most this many reviews, so that one long log does not dominate the priors.
_MAX_REVIEWS_PER_LOG = 6000


class Learner:
    def __init__(self, path: Path) -> None:
        self.name, self.history = (
            path.stem,
            prepare_history(read_history(path, UTC_CALENDAR, three_button=False)[0], outlier_filter=False),
        )
        backtester = Backtester(self.history)
        self.recalled = self.history.recalled[backtester.rows]
        self.losses = {
            kind.name: log_loss(self.recalled, backtester.predict(kind))
            for kind in (FsrsRs, Scheduling, SchedulingFsrs7)
        }
        self.folds = [
            (fold.test, Replay(training.fit(Context).scheduler, self.history))
            for fold, training in zip(time_split(self.history.targets), backtester.trainings, strict=True)
        ]
        self.features = np.concatenate(
            [replay.context(keep_features=True).features[rows] for rows, replay in self.folds]
        )

    def context_losses(self, prior: priors.Prior) -> list[float]:
        folds = []
        for rows, replay in self.folds:
            run = replay.context(prior)
            folds.append([replay.predicted(run.correction)[rows], run.live[rows]])
        return [log_loss(self.recalled, predicted) for predicted in np.concatenate(folds, axis=1)]


def fit_prior(learners: list[Learner], without: Collection[str] = ()) -> priors.Prior:
    """Fit the prior means by ridge logistic regression on the pooled held-out reviews of `learners`."""
    features, y = (
        np.concatenate([getattr(each, name) for each in learners]) for name in ("features", "recalled")
    )
    weight = np.concatenate(
        [np.full(n := len(each.recalled), min(1, _MAX_REVIEWS_PER_LOG / n)) for each in learners]
    )
    base, used = (
        features[:, 1] + USUAL_LOG_ODDS,
        features * [each.group not in (*without, priors.MIX) for each in priors.LIVE],
    )

    def coefficients(x: Floats) -> list[float]:
        found, ridge = np.zeros(x.shape[1]), _RIDGE * np.eye(x.shape[1])
        for _ in range(6):
            p = sigmoid(base + x @ found)
            found += np.linalg.solve(
                (x.T * (weight * p * (1 - p))) @ x + ridge, x.T @ (weight * (y - p)) - ridge @ found
            )
        return found.round(2).tolist()

    return priors.Prior.of(coefficients(used[:, : len(priors.CONTEXT)]), coefficients(used), without)


def main(training_learners: list[Learner], scored_only: list[Learner]) -> None:
    learners = training_learners + scored_only
    peer = np.array([each.losses[FsrsRs.name] for each in learners])

    def leave_one_out_losses(without: Collection[str] = ()) -> Floats:
        return np.array(
            [
                each.context_losses(fit_prior([t for t in training_learners if t is not each], without))
                for each in learners
            ]
        ).T

    context, live = with_all_features = leave_one_out_losses()
    rows = {name: np.array([each.losses[name] for each in learners]) for name in learners[0].losses}
    print("| Model |", " | ".join(each.name for each in learners), "| Mean | Ratio |")
    for name, losses in (rows | {"context": context, "context-live": live}).items():
        print(
            f"| `{name}` |",
            *(f"{loss:.4f} |" for loss in (*losses, losses.mean())),
            f"{losses.mean() / peer.mean():.4f} |",
        )
    print("\n| Without | `context` | `context-live` |")
    for group in dict.fromkeys(feature.group for feature in priors.LIVE):
        rises = (leave_one_out_losses([group]) - with_all_features).mean(axis=1) / peer.mean()
        print(f"| {group} |", *(f"{rise:+.4f} |" if rise else "|" for rise in rises), flush=True)
    print("\nThe priors, fitted on", ", ".join(each.name for each in training_learners))
    shipped = fit_prior(training_learners)
    for index, (group, name, *_) in enumerate(priors.LIVE):
        means = [*shipped.live[0][index : index + 1], *shipped.context[0][index : index + 1]]
        print(f'    Feature("{group}", "{name}", {", ".join(f"{mean + 0:g}" for mean in means)}),')


if __name__ == "__main__":
    parser = ArgumentParser()
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--score-only", nargs="*", type=Path, default=[])
    given = parser.parse_args()
    main([*map(Learner, given.logs)], [*map(Learner, given.score_only)])
