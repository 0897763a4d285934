from dataclasses import replace

import numpy as np
import pytest

from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.neural.fingerprints import all_fingerprints, stored_fingerprints
from analytics.evaluation.neural.store import read_weights
from analytics.evaluation.neural.weight_selection import BUILT_IN_FOLDERS, WeightSelection
from analytics.evaluation.protocol import prepare_history
from analytics.evaluation.sources import read_history
from core.basics.days import DAY_MS
from core.basics.errors import UserError
from scheduling.memory.simulation.population import simulated_learner
from tests.support.files import UTC_CALENDAR, shared
from tests.support.histories import history_of, real_history

NETWORKS = sorted({kind.network for kind in MODELS.values()} - {""})


def is_recognised(history, *, trained_on):
    return np.isin(stored_fingerprints(trained_on), all_fingerprints(history)).any()


def test_a_learner_is_recognised_under_new_ids_a_shifted_clock_and_in_part():
    history = simulated_learner((1, 0))
    moved = replace(
        history, card=history.card + 99, at_ms=history.at_ms + DAY_MS, clock_ms=history.clock_ms + DAY_MS
    )
    early = history.through(history.in_time_order[len(history) // 10])

    assert is_recognised(moved, trained_on=history)
    assert is_recognised(early, trained_on=history)
    assert is_recognised(history.select(history.card % 5 == 0), trained_on=history)
    assert is_recognised(replace(history, duration_ms=history.duration_ms // 1000), trained_on=history)
    assert is_recognised(history, trained_on=early)
    assert not any(is_recognised(simulated_learner((1, n)), trained_on=history) for n in range(1, 20))


def test_a_log_without_clock_times_matches_itself_but_not_a_log_with_the_same_start():
    def log(last_day):
        history = history_of([(card, day, 3) for card in range(30) for day in (0, 1, last_day)])
        return replace(history, duration_ms=0 * history.card, clock_ms=history.day * DAY_MS)

    assert is_recognised(log(10), trained_on=log(10))
    assert not is_recognised(log(50), trained_on=log(10))


@pytest.mark.parametrize("network", NETWORKS)
def test_built_in_weights_list_their_training_logs_and_a_new_learner_gets_the_shipped_ones(network):
    training_logs = {
        name: [log for run in read_weights(folder / f"{network}.npz", network).runs for log in run["logs"]]
        for name, folder in BUILT_IN_FOLDERS.items()
    }
    assert training_logs == {"shipped": [f"learner-{letter}" for letter in "abcde"], "simulated": []}
    assert WeightSelection(simulated_learner((9, 9))).source(network) == "shipped"


def test_the_public_logs_are_recognised_also_in_the_files_that_they_came_from():
    def source(history):
        selection = WeightSelection(prepare_history(history, outlier_filter=False))
        [found] = {selection.source(network) for network in NETWORKS}
        return found

    assert [source(real_history(letter)) for letter in "abcdef"] == [*["simulated"] * 5, "shipped"]
    for name in ("kanji-collection.anki2", "revlog-table-dump.csv", "revlog-iso-times.csv"):
        history, _ = read_history(shared(f"samples/{name}"), UTC_CALENDAR, three_button="dump" in name)
        assert source(history) == "simulated", name


def test_a_file_that_holds_no_weights_of_that_model_is_refused(tmp_path):
    whole, path = (BUILT_IN_FOLDERS["shipped"] / "gru.npz").read_bytes(), tmp_path / "lstm.npz"
    for content, message in ((b"", "damaged"), (whole[:900], "damaged"), (whole, "of gru, not of lstm")):
        path.write_bytes(content)
        with pytest.raises(UserError, match=message):
            read_weights(path, "lstm")
    for arrays, message in (
        ({"about": "{}", "code": np.array([print], object)}, "damaged"),
        ({"about": '{"format": 2}', "marks": []}, "this version"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(UserError, match=message):
            read_weights(path, "lstm")


def test_simulated_learners_are_seeded_well_formed_and_unlike_each_other():
    learners = [simulated_learner((2, n)) for n in range(30)]
    recall = [each.recalled[each.targets].mean() for each in learners]
    assert simulated_learner((2, 0)).at_ms.tolist() == learners[0].at_ms.tolist()
    assert min(recall) < 0.75 < 0.95 < max(recall)
    for each in learners:
        assert len(each.complete()) == len(each)
        assert (each.exact_days[~each.is_first] > 0).all()
