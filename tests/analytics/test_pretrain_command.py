import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from analytics.evaluation.neural import pretraining
from analytics.evaluation.neural.recurrent.training import Reptile
from analytics.evaluation.neural.rwkv.sizes import SIZES
from analytics.evaluation.neural.store import read_weights
from scheduling.memory.simulation.population import simulated_learner
from tests.support.histories import simulated_history, write_log

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def folder(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    for number, name in enumerate(("ada", "ben")):
        history = simulated_learner((5, number))
        write_log(tmp_path / "logs" / f"{name}.csv", history.select(history.card < 120))


def run(*arguments):
    call_command(*arguments, stdout=(output := StringIO()), stderr=(progress := StringIO()))
    return output.getvalue(), progress.getvalue()


def pretrain(*arguments):
    return json.loads(run("pretrain", *arguments, "--json")[0])


def benchmark(*arguments):
    return run("benchmark", *arguments, "--no-outlier-filter", "--processes", 1)[0]


def parameters(tmp_path, folder, model):
    found = read_weights(tmp_path / folder / f"{model}.npz", model).parameters
    return np.concatenate([found[name].ravel() for name in sorted(found)])


def test_each_learner_is_scored_with_the_weights_trained_on_the_other(tmp_path):
    for name in ("ada", "ben"):
        made = pretrain("gru", f"logs/{name}.csv", "--steps", 3, "--out", f"by-{name}")
    both = ("logs", "--models", "gru,avg", "--weights", "by-ada", "--weights", "by-ben")

    found = json.loads(benchmark(*both, "--json"))

    assert made.items() >= {"model": "gru", "parameters": 39, "logs": ["ben"], "steps": 3}.items()
    assert found["weights"] == {"ada": {"gru": "by-ben"}, "ben": {"gru": "by-ada"}}
    assert "GRU, for 1 learner: the weights in by-ada." in benchmark(*both)
    alone = json.loads(benchmark("logs", "--models", "gru", "--weights", "by-ada", "--json"))
    assert alone["weights"] == {"ada": {"gru": "shipped"}, "ben": {"gru": "by-ada"}}
    assert alone["warnings"] == {
        "ada": ["The weights in by-ada were trained on this learner, so others were used."]
    }

    pretrain("gru", "logs/ben.csv", "--steps", 3, "--out", "by-ben", "--seed", 1, "--replace")
    again = json.loads(benchmark(*both, "--json"))["learners"]
    assert (again["ada"] == found["learners"]["ada"], again["ben"] == found["learners"]["ben"]) == (
        False,
        True,
    )


def test_continued_training_keeps_the_fingerprints_of_the_starting_weights(tmp_path):
    pretrain("gru", "logs/ada.csv", "--steps", 2, "--out", "first")
    pretrain("gru", "--simulated", 1, "--steps", 1, "--start-from", "first")
    found = json.loads(benchmark("logs", "--models", "gru", "--weights", "weights", "--json"))
    assert found["weights"] == {"ada": {"gru": "shipped"}, "ben": {"gru": "weights"}}
    assert 0 < abs(parameters(tmp_path, "weights", "gru") - parameters(tmp_path, "first", "gru")).max() < 0.05


@pytest.mark.parametrize(("cause", "checkpoint_every_s"), [(KeyboardInterrupt, 1000), (MemoryError, 0)])
def test_an_interrupted_run_resumes_and_gives_the_same_weights(
    tmp_path, monkeypatch, cause, checkpoint_every_s
):
    arguments, step, taken = ("gru-503", "logs", "--simulated", 1, "--steps", 8), Reptile.step, []
    pretrain(*arguments, "--out", "unbroken")

    def interrupt_once(self, state, number, random):
        taken.append(number)
        if len(taken) == 6:
            raise cause
        return step(self, state, number, random)

    monkeypatch.setattr(Reptile, "step", interrupt_once)
    monkeypatch.setattr(pretraining, "CHECKPOINT_EVERY_S", checkpoint_every_s)
    with pytest.raises(cause):
        pretrain(*arguments)
    with pytest.raises(CommandError, match="other logs or options"):
        pretrain(*arguments, "--seed", 1)
    _, progress = run("pretrain", *arguments)

    assert taken == [0, 1, 2, 3, 4, 5, 5, 6, 7]
    assert "Going on after step 5." in progress
    assert "100% step 8 of 8" in progress
    assert [path.name for path in (tmp_path / "weights").iterdir()] == ["gru-503.npz"]
    assert (
        parameters(tmp_path, "weights", "gru-503").tolist()
        == parameters(tmp_path, "unbroken", "gru-503").tolist()
    )
    assert read_weights(tmp_path / "weights/gru-503.npz", "gru-503").extras["nu"].min() > 0


def test_pretrained_rwkv_beats_chance_on_an_unseen_learner_with_both_heads(monkeypatch):
    small = SIZES["small"]._replace(stacks=(("card", 1, 8),), batch=256, sample=128, dropout=0.02)
    monkeypatch.setitem(SIZES, "small", small)
    pretrain("rwkv-p", "logs/ada.csv", "--simulated", 20, "--steps", 300)

    found = json.loads(benchmark("logs/ben.csv", "--models", "rwkv,rwkv-p", "--weights", "weights", "--json"))

    assert found["weights"] == {"ben": {"rwkv": "weights", "rwkv-p": "weights"}}
    for each in found["models"].values():
        assert each["log_loss"] < np.log(2)
        assert each["auc"] > 0.55


def test_bad_input_names_its_cause_and_overwrites_nothing(tmp_path):
    pretrain("gru", "logs", "--steps", 1, "--out", "taken")
    (tmp_path / "words.csv").write_text("dog,perro\n")
    cases = {
        "invalid choice": ["fsrs-6", "logs"],
        "Name some logs": ["gru"],
        "no file or folder": ["gru", "nowhere"],
        "not a review log": ["gru", "logs", "words.csv"],
        "None of these files can be used for training": [
            "gru",
            write_log(tmp_path / "one.csv", simulated_history(cards=1, days=4)),
        ],
        "--steps is a number": ["gru", "logs", "--steps", 0],
        "--size works only for an RWKV": ["gru", "logs", "--size", "published"],
        "not a folder with weights": ["gru", "logs", "--start-from", "logs"],
        "lstm.npz: No such file": ["lstm", "logs", "--start-from", "taken"],
        "there already": ["gru", "logs", "--out", "taken"],
        "words.csv is not a folder": ["gru", "logs", "--out", "words.csv"],
    }
    for message, arguments in cases.items():
        with pytest.raises(CommandError, match=message):
            pretrain(*arguments)
    with pytest.raises(CommandError, match="not a folder with weights"):
        benchmark("logs", "--models", "gru", "--weights", "nowhere")
