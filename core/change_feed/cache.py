"""Keeps data of recent learners in this process, and brings it up to date from the change feed."""

import threading
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from core.change_feed.changes import Cursor, FeedChanges, changes_since
from core.models import User

_Value = TypeVar("_Value")


class LearnerCache(ABC, Generic[_Value]):
    """Holds one value for each learner. Threads share the values, so a value is replaced, never modified."""

    def __init__(self, max_rows: int) -> None:
        self.max_rows = max_rows
        self._entries: dict[int, tuple[Cursor, _Value]] = {}  # The most recently used entry is the last.
        self._rows = 0
        self._lock = threading.Lock()

    @abstractmethod
    def load(self, user: User) -> _Value:
        """Read the value from the database."""

    @abstractmethod
    def catch_up(self, value: _Value, changes: FeedChanges) -> _Value | None:
        """Return the value with the changes applied, or None if it must be loaded again."""

    @abstractmethod
    def rows_in(self, value: _Value) -> int:
        """Return how much the value counts towards `max_rows`."""

    def get(self, user: User) -> _Value:
        cursor, value = self._entries.get(user.pk, (None, None))
        changes = changes_since(user, cursor)
        if value is not None and not changes.is_empty:
            value = None if changes.must_reload else self.catch_up(value, changes)
        if value is None:
            value = self.load(user)
        self._keep(user.pk, changes.cursor, value)
        return value

    def _keep(self, user_id: int, cursor: Cursor, value: _Value) -> None:
        """Drop the least recently used values to make room. The newest one is kept, however large it is."""
        with self._lock:
            if user_id in self._entries:
                self._drop(user_id)
            self._rows += self.rows_in(value)
            while self._entries and self._rows > self.max_rows:
                self._drop(next(iter(self._entries)))
            self._entries[user_id] = cursor, value

    def _drop(self, user_id: int) -> None:
        _, value = self._entries.pop(user_id)
        self._rows -= self.rows_in(value)
