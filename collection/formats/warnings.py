from collections import Counter

_EXAMPLES = 5
_EXAMPLE_LENGTH = 60
_PLACES, _PATH_LENGTH = 100, 200


class Warnings:
    """Collects messages about data that an import changed or left out.

    All cases with the same cause are reported on one line, with a count and a few examples.
    """

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._cases: set[tuple[str, str]] = set()
        self._examples: dict[str, list[str]] = {}

    def add(self, message: str) -> None:
        """Add a message that is shown once and has no count."""
        self._messages[message] = None

    def count(self, cause: str, example: object = "", times: int = 1) -> None:
        self._counts[cause] += times
        examples, text = self._examples.setdefault(cause, []), str(example)
        if text and len(examples) < _EXAMPLES:
            examples.append(text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…")

    def count_place(self, cause: str, path: str, line: int | None = None) -> None:
        """Count a case in one of several files. Many places are listed, so that each can be corrected."""
        self._counts[cause] += 1
        if len(places := self._examples.setdefault(cause, [])) < _PLACES:
            places.append(path[-_PATH_LENGTH:] + ("" if line is None else f" line {line}"))

    def count_once(self, cause: str, case: str) -> None:
        """Count a case unless it has been counted already, which happens when a file is read twice."""
        if (cause, case) not in self._cases:
            self._cases.add((cause, case))
            self.count(cause, case)

    def lines(self) -> list[str]:
        lines = list(self._messages)
        for cause, count in self._counts.items():
            examples = self._examples[cause]
            listed = f" ({', '.join(examples)}{', …' if count > len(examples) else ''})" if examples else ""
            lines.append(f"{cause}: {count:,}{listed}.")
        return lines
