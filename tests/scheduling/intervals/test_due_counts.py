from core.domain.days import now_ms
from core.models import Card
from core.vocabulary import Phase
from scheduling.intervals import due_counts

BUSY_DAY, QUIET_DAY = 30_000, 30_001


def test_a_quiet_day_is_counted_each_time_and_a_busy_one_every_few_minutes(alice, monkeypatch):
    monkeypatch.setattr(due_counts, "BUSY_CARDS", 3)
    cards = [alice.new_card(deck) for deck in ("One", "Two") * 3]
    [preset] = set(Card.objects.values_list("deck__preset", flat=True))

    def move(card_ids, day):
        Card.objects.filter(pk__in=card_ids).update(phase=Phase.REVIEW, due_day=day)

    def counted(at_ms):
        return due_counts.loads_on({BUSY_DAY, QUIET_DAY}, {preset}, at_ms)[preset]

    move(cards[:3], BUSY_DAY), move(cards[3:4], QUIET_DAY)
    assert counted(now_ms()) == {BUSY_DAY: 3, QUIET_DAY: 1}
    move(cards[4:5], BUSY_DAY), move(cards[5:], QUIET_DAY)
    assert counted(now_ms()) == {BUSY_DAY: 3, QUIET_DAY: 2}
    assert counted(now_ms() + due_counts.BUSY_KEPT_MS) == {BUSY_DAY: 4, QUIET_DAY: 2}
