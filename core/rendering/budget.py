from core.rendering.syntax import TemplateError

MAX_SIDE_LENGTH = 20_000_000


class Budget:
    """Bounds the characters that go into a side, since a short template can repeat a long field."""

    def __init__(self) -> None:
        self._left = MAX_SIDE_LENGTH

    def spend(self, text: str) -> str:
        self._left -= len(text)
        if self._left < 0:
            raise TemplateError(f"The text for one side is longer than {MAX_SIDE_LENGTH:,} characters.")
        return text
