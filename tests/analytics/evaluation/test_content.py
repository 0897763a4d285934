"""The `content` model, with a small real embedding model."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.content.models import Content, ShuffledContent
from analytics.evaluation.content.neighbours import NEIGHBOURS, neighbours_error
from core.basics.errors import UserError
from scheduling.memory.metrics import log_loss
from scheduling.memory.models.scheduling import Context
from srsweb.research import score
from tests.support.files import ANKI
from tests.support.histories import history_of, simulated_history

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOPICS = ["French verb", "organic chemistry reaction", "capital city", "guitar chord", "bone", "tax law"]


@cache
def learner_who_is_weak_in_some_topics():
    """A simulated learner. Neighbouring ids have different topics, so only the text tells them apart."""
    random, rows = np.random.default_rng(1), []
    for card in range(0, 1200, 2):
        recall = 0.55 if card // 2 % len(TOPICS) < 2 else 0.95
        rows += [(card, card // 10, 3), (card, card // 10 + 4, 3 if random.random() < recall else 1)]
    history = history_of(rows)
    texts = [f"{TOPICS[note % len(TOPICS)]} number {note}" for note in history.note.tolist()]
    return replace(history, text=np.array(texts, object))


def test_the_text_helps_where_topics_differ_and_the_shuffled_control_does_not():
    backtester = BenchmarkBacktester(learner_who_is_weak_in_some_topics(), embedding_model=SMALL_MODEL)
    context, content, control = (
        log_loss(backtester.history.recalled[backtester.rows], backtester.predict(kind))
        for kind in (Context, Content, ShuffledContent)
    )
    assert content < 0.92 * context
    assert control == approx(context, rel=0.02)


def test_nothing_after_a_cards_last_answer_changes_its_prediction():
    history = learner_who_is_weak_in_some_topics()
    model = BenchmarkBacktester(history, embedding_model=SMALL_MODEL).trainings[1].fit(Content)
    before = model.predict(history)
    assert model.w[2] > 0
    for row in history.targets[300::100]:
        later = history.time_rank > history.time_rank[row - 1]
        assert model.predict(replace(history, rating=np.where(later, 1, history.rating)))[row] == approx(
            before[row]
        )
        alone = history.select(~later | (history.card == history.card[row]))
        assert model.predict(alone)[alone.review_id == history.review_id[row]] == approx([before[row]])


def test_the_neighbours_error_equals_a_plain_loop():
    history, random = simulated_history(cards=120), np.random.default_rng(2)
    history = replace(history, text=np.full(len(history), "text", object))
    vectors, p = random.normal(size=(60, 8)).astype(np.float32), random.uniform(0.5, 0.99, len(history))
    found = neighbours_error(history, p, history.note, vectors)
    for row in history.targets[::37]:
        known = (history.elapsed_days > 0) & (history.time_rank <= history.time_rank[row - 1])
        notes = set(history.note[known]) - {history.note[row]}
        nearest = sorted(notes, key=lambda note: -vectors[note] @ vectors[history.note[row]])[:NEIGHBOURS]
        used = known & np.isin(history.note, nearest)
        assert found[row] == approx((history.recalled - p)[used].sum() / ((p * (1 - p))[used].sum() + 2))


def test_an_anki_file_is_scored_beside_the_control_and_a_missing_model_is_named(tmp_path):
    rows = score(ANKI / "current.apkg", ["content"], outlier_filter=False, embedding_model=SMALL_MODEL)
    assert {row.model for row in rows} == {"content", "content-shuffled"}
    with pytest.raises(UserError, match="Cannot load the embedding model"):
        score(ANKI / "current.apkg", ["content"], outlier_filter=False, embedding_model=str(tmp_path))
