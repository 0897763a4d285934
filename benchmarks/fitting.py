"""Compares the CPU time of fitting FSRS-6 with that of fsrs-rs-python.

    python -m benchmarks.fitting LOG…

Both fit the whole history, and are timed after a warm-up run. Computing the elapsed days and the time order
is not timed. The held-out loss uses the benchmark's time split.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from analytics.evaluation.protocol import prepare_history
from analytics.evaluation.sources import read_history
from scheduling.memory.backtest import Backtester
from scheduling.memory.history import History
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import UTC_CALENDAR
from tests.support.fsrs_peer import FsrsRs, compute_parameters, training_set


def cpu_seconds(work: Callable[..., object], *arguments: object, repeats: int = 7) -> float:
    times = []
    for _ in range(1 + repeats):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return median(times[1:])


def fit(history: History) -> Fsrs6:
    return Training(history).fit(Fsrs6)


def repeated(history: History, rows: int) -> History:
    copies = -(-rows // len(history))
    tiled = History(*(np.tile(getattr(history, field.name), copies) for field in fields(History)))
    return replace(tiled, card=np.cumsum(tiled.is_first)).select(np.arange(rows))


def main(paths: list[Path]) -> None:
    print("| Log | Reviews | srsweb (s) | fsrs-rs (s) | Ratio | Held-out loss | fsrs-rs’s |")
    ratios, histories = (
        [],
        [
            prepare_history(read_history(p, UTC_CALENDAR, three_button=False)[0], outlier_filter=False)
            for p in paths
        ],
    )
    for path, history in zip(paths, histories, strict=True):
        ours, theirs = cpu_seconds(fit, history), cpu_seconds(compute_parameters, *training_set(history))
        backtester = Backtester(history)
        losses = (
            f"{log_loss(history.recalled[backtester.rows], backtester.predict(kind)):.4f}"
            for kind in (Fsrs6, FsrsRs)
        )
        ratios.append(ours / theirs)
        print(
            path.stem, f"{len(history):,} | {ours:.3f} | {theirs:.3f} | {ratios[-1]:.2f}", *losses, sep=" | "
        )
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}\n")
    for rows in (100_000, 1_000_000):
        seconds = cpu_seconds(fit, large := repeated(max(histories, key=len), rows), repeats=3)
        tracemalloc.start()
        fit(large)
        print(f"{rows:,} reviews: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] >> 20} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
