"""Puts together what the class page, a pupil's page and the CSV show, with a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from classes.models import Share, SharedCard, StoredProgress
from classes.progress.counting import Figures
from classes.progress.forecast import known_on_exam_day
from classes.progress.stored import copies_in, current_progress
from classes.publishing.preview import deck_names
from core.basics.days import Day
from core.models import Membership
from core.models.lookups import id_in
from core.text.plain import fold

WEEK_DAYS = 7
# A pupil is behind if their overdue cards exceed both this number and this share of the cards seen.
FEW_OVERDUE, SHARE_OVERDUE = 10, 0.2
# Once the median pupil has seen this many cards, a pupil who has seen less than half as many is behind too.
ENOUGH_TO_COMPARE = 20


@dataclass
class PupilRow:
    member: Membership
    today: Day
    is_counted: bool = True  # This is false while the pupil's figures are still missing.
    last_day: Day | None = None
    answers: int = 0
    answers_by_day: Counter[Day] = field(default_factory=Counter)
    seconds_this_week: int = 0
    seen: int = 0
    overdue: int = 0
    known: float = 0
    known_at_exams: float = 0

    @property
    def days_this_week(self) -> int:
        return sum(day > self.today - WEEK_DAYS for day in self.answers_by_day)

    @property
    def answers_this_week(self) -> int:
        return sum(count for day, count in self.answers_by_day.items() if day > self.today - WEEK_DAYS)

    @property
    def minutes_this_week(self) -> int:
        return round(self.seconds_this_week / 60)

    @property
    def days_since_studying(self) -> int | None:
        return None if self.last_day is None else max(0, self.today - self.last_day)

    @property
    def has_many_overdue(self) -> bool:
        return self.overdue > max(FEW_OVERDUE, SHARE_OVERDUE * self.seen)


@dataclass
class DeckRow:
    """Sums over all pupils for one deck and its subdecks."""

    name: str
    is_top: bool
    release_day: Day | None  # This is None once the deck is released.
    cards: int = 0
    pupil_cards: int = 0  # This is the number of cards times the number of pupils.
    seen: int = 0
    known: float = 0
    known_if_stopped: float = 0
    known_at_exam: float = 0

    @property
    def shares(self) -> dict[str, float]:
        names = ("seen", "known", "known_if_stopped", "known_at_exam")
        return {name: min(1, getattr(self, name) / max(1, self.pupil_cards)) for name in names}


@dataclass
class ShareTable:
    share: Share
    exam_day: Day | None  # This is None if there is no exam, or if it is past.
    rows: dict[int, DeckRow]

    @property
    def top(self) -> DeckRow:
        return next(iter(self.rows.values()))

    @property
    def shown_rows(self) -> list[DeckRow]:
        return [row for row in self.rows.values() if row.cards]


class Overview:
    """The progress of some pupils on some shares of their class."""

    def __init__(
        self, shares: Sequence[Share], members: Sequence[Membership], now_ms: int, *, most_rows: float
    ) -> None:
        live = SharedCard.objects.filter(note__share__in=shares, is_removed=False)
        self.card_ids: list[int] = []
        self._cards: dict[int, Counter[int]] = defaultdict(Counter)
        for pk, share_id, origin in live.values_list("pk", "note__share", "deck_origin"):
            self.card_ids.append(pk)
            self._cards[share_id][origin] += 1
        members = sorted(members, key=lambda member: fold(member.shown_name))
        rows = {member.user_id: PupilRow(member, member.user.calendar.day_of(now_ms)) for member in members}
        copies = list(copies_in(shares).filter(id_in("pupil", list(rows))))
        sizes = {pk: cards.total() for pk, cards in self._cards.items()}
        progress, self.outdated = current_progress(copies, now_ms, cards=sizes, most_rows=most_rows)
        self.progress: list[StoredProgress] = list(progress.values())
        self.pupils, self.tables = list(rows.values()), [self._table(share, now_ms) for share in shares]
        counted = {(copy.share_id, copy.pupil_id): progress.get(copy.pk) for copy in copies}
        for table in self.tables:
            for pupil_id, row in rows.items():
                if (key := (table.share.pk, pupil_id)) in counted and counted[key] is None:
                    row.is_counted = False
                else:
                    self._add(table, row, Figures.of(found) if (found := counted.get(key)) else Figures())
            _add_subdecks_to_parents(table)

    @property
    def cards(self) -> int:
        return len(self.card_ids)

    @property
    def exam_cards(self) -> int:
        return sum(table.top.cards for table in self.tables if table.exam_day)

    @property
    def not_studying(self) -> list[PupilRow]:
        idle = [row for row in self.pupils if row.is_counted and not row.days_this_week]
        return sorted(idle, key=lambda row: row.last_day or 0)

    @property
    def usual_seen(self) -> int:
        return round(median([row.seen for row in self.pupils if row.is_counted] or [0]))

    @property
    def behind(self) -> list[PupilRow]:
        few = usual / 2 if (usual := self.usual_seen) >= ENOUGH_TO_COMPARE else 0
        found = [row for row in self.pupils if row.is_counted and (row.has_many_overdue or row.seen < few)]
        return sorted(found, key=lambda row: row.known)

    def _table(self, share: Share, now_ms: int) -> ShareTable:
        today, releases = share.live_teacher.calendar.day_of(now_ms), share.release_days()
        rows = {
            origin: DeckRow(
                name,
                is_top=share.decks[origin].parent is None,
                release_day=releases[origin] if releases[origin] > today else None,
                cards=self._cards[share.pk][origin],
            )
            for origin, name in deck_names(share.decks).items()
        }
        return ShareTable(share, share.exam_day if (share.exam_day or 0) >= today else None, rows)

    def _add(self, table: ShareTable, pupil: PupilRow, figures: Figures) -> None:
        pupil.answers += figures.answers
        pupil.last_day = max(filter(None, [pupil.last_day, figures.last_day]), default=None)
        for day in figures.recent:
            pupil.answers_by_day[day.day] += day.answers
            pupil.seconds_this_week += day.seconds if day.day > pupil.today - WEEK_DAYS else 0
        cards = self._cards[table.share.pk]
        at_exam = known_on_exam_day(table.share, cards, figures, pupil.today) if table.exam_day else {}
        pupil.known_at_exams += sum(at_exam.values())
        for origin, row in table.rows.items():
            row.pupil_cards += row.cards
            row.known_at_exam += at_exam.get(origin, 0)
            if deck := figures.decks.get(origin):
                row.seen += deck.seen
                row.known += deck.known
                row.known_if_stopped += deck.known_if_stopped
                pupil.seen += deck.seen
                pupil.overdue += deck.overdue
                pupil.known += deck.known


def _add_subdecks_to_parents(table: ShareTable) -> None:
    for deck in reversed(table.share.decks.values()):
        if deck.parent is not None:
            row, parent = table.rows[deck.origin], table.rows[deck.parent]
            for name in ("cards", "pupil_cards", "seen", "known", "known_if_stopped", "known_at_exam"):
                setattr(parent, name, getattr(parent, name) + getattr(row, name))
