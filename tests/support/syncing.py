"""Brings devices and the site up to date, and checks that they agree."""

from datetime import UTC, datetime, timedelta, timezone

from core.models import Card, Deck, Note
from integrations.sync.models import Link
from integrations.sync.wire.kinds import Kind


def settle(web, *devices):
    """Sync until every change, and the site's reaction to it, has reached every device."""
    for _ in range(2):
        for device in devices:
            device.sync()
            web.finish_jobs()
    for device in devices:
        device.sync()


def own_card(web, text):
    return web.cards.filter(note__sort_text=text).order_by("ord").first()


def assert_agreement(web, device, *others):
    for other in others:
        for (name, theirs), own in zip(other.contents().items(), device.contents().values(), strict=True):
            assert theirs == own, name
    col = device.col
    notes = Note.objects.owned_by(web.user).live()
    assert {note.guid: (note.fields, sorted(note.tags.split())) for note in notes} == {
        guid: (fields.split("\x1f"), sorted(tags.split()))
        for guid, fields, tags in col.db.all("select guid, flds, tags from notes")
    }
    assert _own_cards(web) == _cards_on(col)
    decks = {deck["name"] for deck in col.decks.all() if not deck["dyn"]}
    assert {"Default", *Deck.objects.owned_by(web.user).live().values_list("name", flat=True)} == decks | {
        "Default"
    }

    links = Link.objects.owned_by(web.user).values_list("row_id", "anki_id")
    card_ids, log_ids = (dict(links.filter(kind=kind)) for kind in (Kind.CARD, Kind.REVIEW))
    answers = web.reviews.exclude(rating=None).values_list("pk", "at_ms", "card", "rating")
    assert {(log_ids.get(pk, at_ms), card_ids[card], rating) for pk, at_ms, card, rating in answers} == {
        (pk, card, ease) for pk, card, ease, _ in device.log if ease
    }
    for each in (device, *others):
        before = each.contents()
        assert each.database_problems() is None, [
            (old, new, [row for row in before["log"] if row[1] == old[0]])
            for old, new in zip(before["cards"], each.contents()["cards"], strict=False)
            if old != new
        ]
        each.sync()  # Check Database would ask for a full sync after some repairs.


def _own_cards(web):
    cards = Card.objects.owned_by(web.user).live().select_related("note", "deck")
    return {
        (card.note.guid, card.ord): (
            *(card.deck.name, card.phase, card.due_day or (card.due_ms and card.due_ms // 1000)),
            *(card.interval_days, card.reps, card.lapses, card.suspended, card.flag),
        )
        for card in cards
    }


def _cards_on(col):
    zone = timezone(timedelta(minutes=-col.get_config("creationOffset", 0)))
    day_zero = (datetime.fromtimestamp(col.crt, zone).date() - datetime.fromtimestamp(0, UTC).date()).days
    found = {}
    for card in map(col.get_card, col.find_cards("")):
        due = card.odue if card.odid else card.due
        due = None if card.type == 0 else due if due > 10**9 else due + day_zero
        found[card.note().guid, card.ord] = (
            *(col.decks.name(card.odid or card.did), card.type, due),
            *(card.ivl, card.reps, card.lapses, card.queue == -1, card.flags),
        )
    return found
