"""Tells the learner when a job waits for numba, which compiles each function once for an installation."""

from typing import Any

from numba.core import event

from core.basics.waiting import explain_wait

NOTICE = (
    "Preparing the calculations. This is needed once after an install or upgrade, and takes about a minute"
)


class CompileNotice(event.Listener):
    def __init__(self) -> None:
        self._depth = 0  # Compiling a function compiles those that it calls. Numba's lock guards this count.

    def on_start(self, event: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            explain_wait.get()(NOTICE)

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            explain_wait.get()(None)


def announce_compiling() -> None:
    event.register("numba:compile", CompileNotice())  # type: ignore[no-untyped-call]
