from random import Random

from core.domain.days import now_ms
from core.models import Card
from core.vocabulary import Phase
from scheduling.intervals.load_balancing import BALANCED_DAYS
from scheduling.intervals.next_states import NextStatesCalculator
from tests.support.files import ANKI


def test_counting_only_the_days_in_question_changes_no_offer(alice, monkeypatch):
    alice.import_file(ANKI / "current.apkg")
    cards, today, chance = list(alice.cards.with_content()), alice.user.calendar.day_of(now_ms()), Random(1)
    unrelated = cards.pop().note
    Card.objects.bulk_create(
        Card(
            owner=alice.user,
            note=unrelated,
            deck=card.deck,
            ord=100 + number,
            source_id=number,
            created_ms=0,
            phase=Phase.REVIEW,
            due_day=today + chance.randint(1, BALANCED_DAYS),
        )
        for number, card in enumerate(chance.choices(cards, k=1500))
    )

    def offers():
        return [NextStatesCalculator(alice.user, [card], now_ms(), today).offer(card) for card in cards]

    narrow = offers()
    monkeypatch.setattr(
        NextStatesCalculator, "_intervals_to_balance", lambda self: range(1, BALANCED_DAYS + 1)
    )
    assert offers() == narrow
