"""Prints the progress of pretraining, at most once every few seconds however short the steps are."""

from collections.abc import Callable
from statistics import fmean
from time import monotonic

_EVERY_S = 10


class Progress:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write, self._written_at, self._losses = write, monotonic(), list[float]()

    def read(self, done: int, total: int) -> None:
        if self._is_time():
            self._write(f"Read {done:,} of {total:,} learners")

    def starting(self, done: int) -> None:
        self._write(f"Going on after step {done:,}. " * bool(done) + "Compiling can take a minute.")

    def stepped(self, done: int, total: int, loss: float) -> None:
        self._losses.append(loss)
        if self._is_time() or done == total:
            self._write(
                f"{done / total:4.0%} step {done:,} of {total:,}, training loss {fmean(self._losses):.4f}"
            )
            self._losses.clear()

    def stopped(self, done: int) -> None:
        self._write(f"Stopped after step {done:,}. Run the same command again to continue.")

    def _is_time(self) -> bool:
        if is_time := monotonic() - self._written_at >= _EVERY_S:
            self._written_at = monotonic()
        return is_time
