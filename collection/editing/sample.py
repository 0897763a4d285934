"""A small deck that teaches a newcomer how studying works."""

from collection.editing.notes import add_note
from collection.editing.stock import find_note_type
from core.collection_rules.decks import ensure_deck
from core.models import Deck, User
from core.writes.writer import writing

NAME = "Sample deck"
_NOTES = (
    (
        "Basic",
        "Think of the answer, then show it.<br>What is the capital of Australia?",
        "Canberra.<br><small>If you knew, press <b>Good</b>. If not, press <b>Again</b>.</small>",
    ),
    (
        "Basic",
        "You remembered the answer, but it was a struggle. Which button do you press?",
        "<b>Hard</b>. It counts as remembered, so never use it for a card that you forgot.",
    ),
    (
        "Basic",
        "What does the time on each button mean?",
        "How long it will be until you see this card again.",
    ),
    (
        "Cloze",
        "Water boils at {{c1::100}} °C and freezes at {{c2::0}} °C.",
        "A text with gaps is called a cloze. Each gap is a card.",
    ),
    ("Basic (and reversed card)", "la mariposa", "the butterfly"),
    ("Basic (type in the answer)", "Type the chemical symbol of gold.", "Au"),
    ("Basic", r"What is \(\frac{d}{dx} \sin x\)?", r"\(\cos x\)"),
    (
        "Basic",
        "You pressed the wrong button. What can you do?",
        "Press <b>Undo</b>, or the Z key.<br><small>The ? key lists all keys. Help has the manual.</small>",
    ),
    (
        "Cloze",
        "A card is due when your chance of remembering it falls to your {{c1::target}}.",
        "It starts at 90%. Today shows what is due, and the dashboard shows whether you reach your target.",
    ),
)


def is_sample_note(fields: list[str]) -> bool:
    """Return whether these are the fields of a sample note that was never edited."""
    return any(fields == values for _, *values in _NOTES)


def add_sample_deck(user: User, *, now_ms: int) -> Deck:
    with writing(user) as writer:
        deck = ensure_deck(writer, NAME)
        for type_name, *values in () if deck.cards.live().exists() else _NOTES:
            fields = dict(
                zip(("Text", "Extra") if type_name == "Cloze" else ("Front", "Back"), values, strict=True)
            )
            note_type = find_note_type(user, type_name, fields)
            add_note(user, deck, note_type, fields, ["sample"], now_ms=now_ms)
        return deck
