"""Limits a card's forgetting curve beyond the gaps that the learner's history has tested.

For a learner who seldom forgets, a fitted curve is nearly flat over the gaps in their history, and would stay
above the desired retention for decades. docs/models.md states the rule.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from scheduling.memory.anki_recipe import fit_like_anki
from scheduling.memory.curves import Limit, longer_gap
from scheduling.memory.history import History, Ints
from scheduling.memory.maths import Number, maximum, minimum, pick, where
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6

# Without evidence, a card's stability may reach this multiple of its usual stability, plus this many days.
USUAL_RATIO, EXTRA_DAYS = 1.2, 5.0
# A gap counts as tested if this many reviews came after that gap or more, and as passed if this share of them
# were recalled.
MIN_REVIEWS, MIN_PASS_RATE = 30, 0.9
TESTED_RATIO = 1.75  # Such a gap supports an interval of this multiple of it.

# Cards are at the same stage if they had the same first rating and the same number of reviews. Cards that
# have lapsed form a fifth group, in which the reviews are counted from the last lapse.
STAGES_PER_GROUP, LAPSED_GROUP = 8, 4
STAGES = STAGES_PER_GROUP * (LAPSED_GROUP + 1)


class CardEvidence(NamedTuple):
    stability: Number  # These two are the card's memory state under the usual weights.
    difficulty: Number
    stage: Number
    supported_days: Number  # This is 0 if the card was forgotten on the day of its last answer.
    had_interval_today: Number = False  # True if it got an interval on that day and then another answer.

    @property
    def limit_days(self) -> Number:
        """Return the longest stability that the card may have."""
        return maximum(USUAL_RATIO * self.stability + EXTRA_DAYS, self.supported_days)


@dataclass(frozen=True)
class Evidence:
    """The usual weights for a learner, and the longest passed and tested gap in days at each stage."""

    usual: Fsrs6 = field(default_factory=Fsrs6)
    passed_gaps: tuple[int, ...] = (0,) * STAGES
    tested_gaps: tuple[int, ...] = (0,) * STAGES

    @classmethod
    def of(cls, history: History) -> Self:
        stages = stages_before(history)[history.targets]
        rows = [history.targets[stages == stage] for stage in range(STAGES)]
        gaps = (tuple(_longest_gap(history, each, rate) for each in rows) for rate in (MIN_PASS_RATE, 0))
        return cls(fit_like_anki(history), *gaps)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(Fsrs6(tuple(stored["usual"])), tuple(stored["passed_gaps"]), tuple(stored["tested_gaps"]))

    def as_json(self) -> dict[str, Any]:
        columns = {"usual": self.usual.w, "passed_gaps": self.passed_gaps, "tested_gaps": self.tested_gaps}
        return {name: list(values) for name, values in columns.items()}

    def first(self, rating: Number) -> CardEvidence:
        stage = STAGES_PER_GROUP * (rating - 1)
        supported = (rating > 1) * TESTED_RATIO * pick(self.passed_gaps, stage)
        return CardEvidence(*self.usual.first_memory(rating), stage, supported)

    def after(
        self, card: CardEvidence, rating: Number, days: Number, had_interval_today: Number
    ) -> CardEvidence:
        # A wait up to the limit counts as no more than the usual interval, and a longer wait as the usual
        # interval for the same recall. Otherwise each longer interval would make the next one longer still.
        limit, memory = self.limit(card), Memory(card.stability, card.difficulty)
        usual_days = self.usual.days_until(memory, minimum(limit.recall(days), 0.9))
        memory = self.usual.next_memory(memory, rating, minimum(days, maximum(usual_days, 1)))
        following = card.stage + (card.stage % STAGES_PER_GROUP < STAGES_PER_GROUP - 1)
        stage = where(days > 0, where(rating > 1, following, STAGES_PER_GROUP * LAPSED_GROUP), card.stage)
        supported = maximum(
            TESTED_RATIO * pick(self.passed_gaps, stage), longer_gap(minimum(days, limit.days))
        )
        supported = (rating > 1) * where(days > 0, supported, card.supported_days)
        return CardEvidence(*memory, stage, supported, had_interval_today)

    def limit(self, card: CardEvidence) -> Limit:
        """Return the limit on the card's curve.

        Below 90% it falls as usual, or more slowly over the tested gaps, where the fit has seen the lapses.
        """
        days, decay = card.limit_days, self.usual.decay
        usual_wait = (self.usual.days_until(Memory(card.stability, 0), 0.8) - card.stability) * USUAL_RATIO
        wait_until_80 = maximum(usual_wait, TESTED_RATIO * pick(self.tested_gaps, card.stage) - days)
        start_days = maximum(EXTRA_DAYS, card.supported_days / TESTED_RATIO)
        return Limit(start_days, days, ((0.8 / 0.9) ** (-1 / decay) - 1) / wait_until_80, decay)


def without_history(memory: Memory) -> CardEvidence:
    """Return the evidence for a card of which only an FSRS-6 state is known."""
    return CardEvidence(*memory, STAGES - 1, 0.0)


def stages_before(history: History) -> Ints:
    """Return the stage at which the card of each row was before that answer."""
    is_review, rows = history.elapsed_days > 0, np.arange(len(history))
    is_lapse = is_review & ~history.recalled
    # Each count of reviews starts at a card's first answer or at the answer after a lapse.
    start = np.maximum.accumulate(np.where(history.is_first | np.roll(is_lapse, 1), rows, 0))
    reviews: Ints = np.cumsum(is_review) - is_review
    group = np.where(history.is_first[start], history.rating[start] - 1, LAPSED_GROUP)
    return np.asarray(STAGES_PER_GROUP * group + np.minimum(reviews - reviews[start], STAGES_PER_GROUP - 1))


def _longest_gap(history: History, rows: Ints, pass_rate: float) -> int:
    gaps, group = np.unique(-history.elapsed_days[rows], return_inverse=True)  # The longest gap comes first.
    reviews: Ints = np.bincount(group).cumsum()
    passes = np.bincount(group, history.recalled[rows]).cumsum()
    holds = (reviews >= MIN_REVIEWS) & (passes >= pass_rate * reviews)
    # Every shorter gap must hold too. Otherwise a few lucky long gaps would outweigh many lapses before them.
    return -int(gaps[np.logical_and.accumulate(holds[::-1])[::-1]].min(initial=0))
