from core.rendering.syntax import TemplateError

MAX_SIDE_LENGTH = 20_000_000
# A reply with a list of rendered cards has its first card, and more only up to this many characters in all.
MAX_CARD_LIST_LENGTH = 5_000_000


class LengthLimit:
    """Limits the number of characters used to render one side of a card.

    Without a limit, a short template could produce a huge card by repeating a long field.
    """

    def __init__(self) -> None:
        self._left = MAX_SIDE_LENGTH

    def count(self, text: str) -> str:
        """Add the text's length to the total and return the text.

        Raise TemplateError if the limit is exceeded.
        """
        self._left -= len(text)
        if self._left < 0:
            raise TemplateError(f"The text for one side is longer than {MAX_SIDE_LENGTH:,} characters.")
        return text
