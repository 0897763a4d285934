from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import F

from core.models import Card, Deck
from core.prepared import prepared


@prepared
def decks_among(user_id, ids):
    return Deck.objects.owned_by(user_id).filter(pk__in=ids).select_related("preset").order_by("pk")


def test_it_fetches_what_the_queryset_would_with_new_rows_each_time(alice, bob, django_assert_num_queries):
    for learner in (alice, bob):
        learner.new_card("One"), learner.new_card("Two")
    ids = list(Deck.objects.values_list("pk", flat=True))

    for learner in (alice, bob):
        expected = list(Deck.objects.owned_by(learner.user).order_by("pk"))
        steps = [deck.preset.learn_steps_s for deck in expected]
        with django_assert_num_queries(1):
            found = decks_among(learner.user.pk, ids)
            assert (found, [deck.preset.learn_steps_s for deck in found]) == (expected, steps)
        found[0].name = "Changed"
        assert decks_among(learner.user.pk, {found[0].pk})[0].name == expected[0].name


@pytest.mark.parametrize("ids", [[], [2**63], [-(10**400)]])
def test_no_id_or_an_impossible_one_finds_nothing(alice, ids):
    alice.new_card()
    assert decks_among(alice.user.pk, ids) == []


def test_it_is_built_once_for_each_keyword_and_text_stays_text(alice):
    built, name = [], "100%s ') --"
    card = alice.new_card(name)

    @prepared
    def remainders(deck_name, *, divisor):
        built.append(divisor)
        return Card.objects.filter(deck__name=deck_name).values_list((F("pk") + 1) % divisor, flat=True)

    assert [remainders(name, divisor=each) for each in (2, 7, 2)] == [[(card + 1) % n] for n in (2, 7, 2)]
    assert remainders("other", divisor=2) == []
    assert built == [2, 7]


def test_each_thread_uses_its_own_connection(transactional_db, alice):
    deck = Card.objects.get(pk=alice.new_card()).deck

    def fetch(_):
        try:
            return decks_among(alice.user.pk, [deck.pk])
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fetch, range(4))) == [[deck]] * 4
