"""Matches a regular expression against many texts within a time limit.

A call of RE2 cannot be interrupted, and its worst case takes as many steps as the length of the text times
the size of the pattern. Texts for which that is long are matched in a child process, which can be ended. The
child runs this file as a script, so the file imports nothing from the project.
"""

import pickle
import subprocess
import sys
import time
from collections.abc import Iterable
from typing import Any, TypeVar

import re2

Key = TypeVar("Key")
_MAX_STEPS_IN_PROCESS = 10**8  # This many steps take about a second.
# Python's search for a substring stops the other threads of the process, so a long text is searched in parts.
_PART_LENGTH = 100_000


class Regex:
    def __init__(self, pattern: str, substring: str | None = None) -> None:
        """`substring` is given if the pattern only looks for that text, which Python does in linear time."""
        options = re2.Options()
        options.log_errors, options.never_capture = False, True
        self._pattern, self._substring = pattern, substring
        self._compiled: Any = re2.compile(pattern.encode(), options)

    def __call__(self, text: str) -> bool:
        """Test a text without a time limit. Unless the pattern is a substring, the text must be short."""
        if self._substring is None:
            return self._compiled.search(text.encode()) is not None
        for start in range(0, len(text) + 1, _PART_LENGTH):
            if start:
                time.sleep(0.002)  # Other learners' requests run meanwhile.
            if text.find(self._substring, start, start + _PART_LENGTH + len(self._substring)) >= 0:
                return True
        return False

    def matching_keys(self, texts: Iterable[tuple[Key, str]], seconds: float) -> set[Key]:
        """Return the keys of the texts that match. Raise TimeoutError if that takes more than `seconds`."""
        end, longest = time.monotonic() + seconds, _MAX_STEPS_IN_PROCESS // self._compiled.programsize
        found, long_texts = set(), []
        for key, text in texts:
            if time.monotonic() > end:
                raise TimeoutError
            if len(text) > longest and self._substring is None:
                long_texts.append((key, text))
            elif key not in found and self(text):
                found.add(key)
        return found | self._in_child(long_texts, end - time.monotonic()) if long_texts else found

    def _in_child(self, texts: list[tuple[Key, str]], seconds: float) -> set[Key]:
        try:
            child = subprocess.run(
                [sys.executable, "-P", __file__],
                input=pickle.dumps((self._pattern, [text for _, text in texts])),
                stdout=subprocess.PIPE,
                timeout=seconds,
                check=True,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        return {key for (key, _), matches in zip(texts, child.stdout, strict=True) if matches}


if __name__ == "__main__":
    given_pattern, given_texts = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(bytes(map(Regex(given_pattern), given_texts)))
