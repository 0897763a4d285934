import pytest
from django.db import connection

from core.change_feed.changes import feed_of
from core.models import Card
from core.writes import sql
from core.writes.writer import writing
from tests.support.write_guard import ROOT, WriteAroundThePath

WRITES_AROUND_THE_PATH = [
    "card.save()",
    "card.deck.save(update_fields=['name'])",
    "card.owner.save(update_fields=['timezone'])",
    "Card.objects.update(flag=1)",
    "card.delete()",
    "connection.cursor().execute('UPDATE core_note SET tags = guid')",
    "sql.update_rows(Card, ['flag'], [(1, card.pk)])",
]


@pytest.mark.parametrize("code", WRITES_AROUND_THE_PATH)
def test_product_code_that_writes_without_the_writer_fails_its_test(alice, code):
    names = {
        "card": Card.objects.get(pk=alice.new_card()),
        "Card": Card,
        "connection": connection,
        "sql": sql,
    }
    with pytest.raises(WriteAroundThePath, match=r"scheduling/careless\.py"):
        exec(compile(code, f"{ROOT}scheduling/careless.py", "exec"), names)


@pytest.mark.parametrize(
    ("values", "version"),
    [
        ({"suspended": True}, 1),
        ({"due_day": 5}, 1),
        ({"deleted_ms": 1}, 1),
        ({"flag": 1}, 0),
        ({"stability": 2.0}, 0),
    ],
)
def test_a_cards_version_rises_when_its_place_in_the_queue_changes(alice, values, version):
    saved, updated = (Card.objects.get(pk=alice.new_card()) for _ in range(2))
    with writing(alice.user) as writer:
        writer.assign(saved, **values)
        writer.update(Card.objects.filter(pk=updated.pk), **values)
    assert saved.version == version
    assert list(Card.objects.values_list("version", "revision")) == [(version, writer.revision)] * 2


def test_a_nested_block_never_lowers_the_revision(alice):
    card = Card.objects.get(pk=alice.new_card())
    with writing(alice.user) as outer:
        outer.assign(card, flag=1)
        for flag in (2, 3):
            with writing(alice.user) as inner:
                inner.assign(card, flag=flag)
    assert feed_of(alice.user).revision == Card.objects.get().revision == outer.revision + 1
