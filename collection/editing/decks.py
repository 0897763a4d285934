from core.decks import ensure_deck, find_deck
from core.errors import InvalidInput
from core.models import Deck, User
from core.writing import locked


def create_deck(user: User, name: str, mode: str = Deck.Mode.GRADED) -> Deck:
    with locked(user):
        if existing := find_deck(user, name):
            raise InvalidInput("name", f"There is a deck “{existing}” already.")
        deck = ensure_deck(user, name)
        deck.mode = mode
        deck.save(update_fields=["mode"])
        return deck
