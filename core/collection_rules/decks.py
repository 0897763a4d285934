"""Validates deck names, and finds or creates decks by name."""

import unicodedata

from django.db.models import Q, QuerySet

from core.basics.errors import InvalidInput
from core.models import Deck, Import, Preset, User
from core.text.characters import normalized
from core.text.plain import fold
from core.writes.writer import Writer

MAX_NAME_LENGTH = 600
DEFAULT = "Default"


def clean_deck_name(name: str) -> str:
    printable = "".join(c for c in normalized(name) if unicodedata.category(c) != "Cc")
    cleaned = "::".join(filter(None, (part.strip().strip(":").strip() for part in printable.split("::"))))
    if not cleaned:
        raise InvalidInput("name", "A deck needs a name.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise InvalidInput("name", f"A deck’s full name can have {MAX_NAME_LENGTH} characters at most.")
    return cleaned


def find_deck(user: User, name: str) -> Deck | None:
    return Deck.objects.owned_by(user).live().filter(folded_name=fold(clean_deck_name(name))).first()


def default_preset(writer: Writer, made_by: Import | None = None) -> Preset:
    """Return the user's Default preset, and create it if it is missing.

    The preset is not created with the account, so that a collection imported into a new account can supply
    its own Default preset.
    """
    existing = Preset.objects.owned_by(writer.user).filter(name=DEFAULT).order_by("pk").first()
    return existing or writer.create(Preset(owner=writer.user, name=DEFAULT, imported_by=made_by))


def ensure_deck(
    writer: Writer, name: str, made_by: Import | None = None, preset: Preset | None = None
) -> Deck:
    """Return the deck with this name. The deck and its parents are created if they are missing."""
    deck = None
    for part in clean_deck_name(name).split("::"):
        parent, full_name = deck, f"{deck.name}::{part}" if deck else part
        deck = find_deck(writer.user, full_name) or writer.create(
            Deck(
                owner=writer.user,
                name=full_name,
                folded_name=fold(full_name),
                preset=preset or (parent.preset if parent else default_preset(writer, made_by)),
                mode=parent.mode if parent else Deck.Mode.GRADED,
                imported_by=made_by,
            )
        )
    assert deck is not None
    return deck


def with_subdecks(deck: Deck) -> QuerySet[Deck]:
    below = Q(pk=deck.pk) | Q(folded_name__startswith=f"{deck.folded_name}::")
    return Deck.objects.filter(below, owner_id=deck.owner_id).live()
