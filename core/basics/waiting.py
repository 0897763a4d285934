"""Lets code that knows nothing of jobs say why the learner has to wait."""

from collections.abc import Callable
from contextvars import ContextVar

# A job sets this to a function that shows a reason in place of its stage. None shows the stage again.
explain_wait: ContextVar[Callable[[str | None], None]] = ContextVar(
    "explain_wait", default=lambda reason: None
)
