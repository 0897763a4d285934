import tracemalloc

import pytest
from django.db import connection

from core.writes.writer import writing
from scheduling.card_state.history_arrays import integer_columns

ROWS = 50_000


@pytest.mark.skipif(
    connection.vendor != "sqlite", reason="Cursors are turned off on PostgreSQL, for poolers."
)
def test_a_long_history_is_never_in_memory_as_python_objects(alice):
    alice.answer(alice.new_card())
    answer = alice.reviews.values().get() | {"key": None}
    del answer["id"], answer["revision"]
    with writing(alice.user) as writer:
        writer.add_reviews([answer | {"at_ms": answer["at_ms"] - ago} for ago in range(1, ROWS)])

    tracemalloc.start()
    try:
        columns = integer_columns(alice.reviews.values_list("pk", "at_ms", "study_day"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert columns.shape == (3, ROWS)
    assert peak < 3 * columns.nbytes
