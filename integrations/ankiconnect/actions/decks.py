from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from collection.editing.actions import start_deleting_deck
from collection.editing.decks import cards_below
from collection.exporting.collection_reader import preset_record
from collection.formats.anki.decks import DEFAULT_ID
from collection.formats.anki.presets import write_preset
from core.collection_rules.decks import DEFAULT, ensure_deck
from core.models import Deck
from core.models.lookups import id_in
from core.writes.writer import writing
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters
from integrations.ankiconnect.rows import act, card_keys, cards_of, deck_named, values_of
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.deck_counts import deck_summaries


def _ids_by_name(call: Call, given: Parameters) -> dict[str, int]:
    decks = sorted(Deck.objects.owned_by(call.user).live(), key=lambda deck: deck.folded_path)
    # A client's settings need a deck to choose. This one is created with its first note.
    return {deck.name: deck.pk for deck in decks} or {DEFAULT: DEFAULT_ID}


def _create(call: Call, given: Parameters) -> int:
    with writing(call.user) as writer:
        return ensure_deck(writer, given.get("deck", str)).pk


def _move_cards(call: Call, given: Parameters) -> None:
    cards, deck_id = card_keys(call, given.items("cards", int)), _create(call, given)
    elsewhere = cards_of(call).filter(id_in("pk", cards)).exclude(deck=deck_id).order_by("pk")
    act(call, "move", list(elsewhere.values_list("pk", flat=True)), deck_id)


def _decks_of_cards(call: Call, given: Parameters) -> dict[str, list[int]]:
    found, cards = (
        values_of(cards_of(call), ids := given.items("cards", int), "deck__name"),
        defaultdict(list),
    )
    for card_id in filter(found.__contains__, ids):
        cards[found[card_id][0]].append(card_id)
    return cards


def _preset(call: Call, given: Parameters) -> dict[str, Any] | bool:
    deck = deck_named(call, given.get("deck", str))
    return write_preset(preset_record(call.user, deck.preset)) | {"dyn": False} if deck else False


def _named_decks(call: Call, given: Parameters) -> Iterator[Deck]:
    for name in given.items("decks", str):
        call.budget.spend()
        if deck := deck_named(call, name):
            yield deck


def _statistics(call: Call, given: Parameters) -> dict[str, dict[str, Any]]:
    counts = {
        summary.deck.pk: summary.counts for summary in deck_summaries(LearnerSettings(call.user), call.now_ms)
    }
    return {
        str(deck.pk): {
            "deck_id": deck.pk,
            "name": deck.name,
            "new_count": counts[deck.pk].new,
            "learn_count": counts[deck.pk].learning,
            "review_count": counts[deck.pk].review,
            # Subdecks count, because Yanki deletes a deck for which all these numbers are 0.
            "total_in_deck": cards_below(deck).count(),
        }
        for deck in _named_decks(call, given)
        if deck.pk in counts
    }


def _delete(call: Call, given: Parameters) -> None:
    if not given.get("cardsToo", bool, False):
        raise Failure('A deck is always deleted with its cards. To confirm that, set "cardsToo" to true.')
    for deck in _named_decks(call, given):
        start_deleting_deck(call.user, deck.pk, now_ms=call.now_ms)


ACTIONS: Actions = {
    "deckNames": lambda call, given: list(_ids_by_name(call, given)),
    "deckNamesAndIds": _ids_by_name,
    "createDeck": _create,
    "changeDeck": _move_cards,
    "getDecks": _decks_of_cards,
    "getDeckConfig": _preset,
    "getDeckStats": _statistics,
    "deleteDecks": _delete,
}
