"""Models from a file, and the public module that they are written against."""

import ast
import inspect
import json
import os
import re
import subprocess
import sys
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from pytest import approx

from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.sources import read_history
from srsweb import research
from tests.support.files import ANKI, ROOT, UTC_CALENDAR
from tests.support.histories import simulated_history, write_log

EXAMPLE = ROOT / "docs" / "examples" / "half_life.py"
MANUAL = (ROOT / "docs" / "research.md").read_text()


@pytest.fixture
def log(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return write_log(tmp_path / "ada.csv", simulated_history())


def benchmark(*arguments, processes=1):
    output, options = (
        StringIO(),
        ["--json", "--no-outlier-filter", "--timezone", "UTC", "--processes", processes],
    )
    call_command("benchmark", *arguments, *options, stdout=output, stderr=StringIO())
    return json.loads(output.getvalue())


def edited_example(folder, old, new):
    """Write the example with one change, and return the file and the line of that change."""
    text = EXAMPLE.read_text()
    assert text.count(old) == 1
    (path := folder / "mine.py").write_text(text.replace(old, new))
    return path, text[: text.index(old)].count("\n") + 1


def example_in_manual(folder, containing):
    [code] = (each for each in re.findall(r"```python\n(.*?)```", MANUAL, re.S) if containing in each)
    (path := folder / "from_manual.py").write_text(code)
    return path


def test_the_example_is_fitted_and_scored_like_a_built_in_model(log, tmp_path):
    more = ["--predictions", tmp_path, "--report", tmp_path / "report.html"]
    models = benchmark(log, "--model-file", EXAMPLE, "--models", "avg", *more, processes=2)["models"]
    assert models["half-life"]["log_loss"] < models["avg"]["log_loss"]
    assert len((tmp_path / "ada.half-life.csv").read_text()) > 1000
    assert "A pass lengthens the half-life" in (tmp_path / "report.html").read_text()


def test_the_manuals_notebook_gives_the_commands_scores_without_settings_or_a_data_folder(log, tmp_path):
    (tmp_path / "half_life.py").write_text(EXAMPLE.read_text())
    log = log.rename(tmp_path / "log.csv")
    environment = os.environ | {"SRSWEB_DATA_DIR": str(tmp_path / "data"), "DJANGO_SETTINGS_MODULE": "none"}
    command = [sys.executable, example_in_manual(tmp_path, "score(")]
    printed = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    found = {name: float(loss) for name, loss in map(str.split, printed.stdout.splitlines())}
    expected = benchmark(log, "--model-file", EXAMPLE, "--models", "fsrs-6")["models"]
    assert found == approx({name: each["log_loss"] for name, each in expected.items()})
    assert not (tmp_path / "data").exists()


def test_an_edited_file_is_scored_again_and_its_prints_stay_out_of_the_result(log, tmp_path):
    losses = set()
    for base in (2, 3):
        path, _ = edited_example(
            tmp_path, "return 2 **", f"print(days)\n        return 0.{base} + 0.5 * 2 **"
        )
        losses.add(
            benchmark(log, "--model-file", path, "--models", "half-life")["models"]["half-life"]["log_loss"]
        )
    assert len(losses) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("days: Number) -> Number:", "days: Number) -> Number", "SyntaxError"),
        ("Weight, clip, where", "Weight, clip, were", "cannot import name 'were'"),
        ("-days / memory.half_life", "-days / memory.half", "no attribute 'half'"),
        (
            "where(rating == 1, self.w[0], self.w[1])",
            "self.w[0] if rating == 1 else self.w[1]",
            "Use `where`",
        ),
        ("self.w[3] *", "self.w[4] *", "IndexError"),
    ],
)
def test_an_error_in_the_file_names_its_line(log, tmp_path, old, new, message):
    path, line = edited_example(tmp_path, old, new)
    with pytest.raises(CommandError, match=f"mine.py, line {line}: .*{message}"):
        benchmark(log, "--model-file", path, "--models", "avg")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('    name = "half-life"\n', "", "needs a `name`"),
        ('"half-life"\n', '"../other"\n', "needs a `name`"),
        ('"half-life"\n', '"hlr"\n', "belongs to a built-in model"),
        ("def updated", "def update", "needs the method `updated`"),
        ("Weight(0.5, 0.01, 1)", "Weight(2, 0.01, 1)", "Weight 3 needs a default between its bounds"),
        ("return Memory(clip(", "return (clip(", "must return a NamedTuple"),
        ("return 2 ** (-days", "return 2 ** (days", "Recall must be from 0 to 1"),
    ],
)
def test_a_mistake_in_a_model_names_the_line_of_its_class(log, tmp_path, old, new, message):
    path, _ = edited_example(tmp_path, old, new)
    line = EXAMPLE.read_text().splitlines().index("class HalfLife(CardModel[Memory]):") + 1
    with pytest.raises(CommandError, match=f"mine.py, line {line}: .*{message}"):
        benchmark(log, "--model-file", path, "--models", "avg")


def mean_of_earlier_answers(history):
    return (np.cumsum(history.recalled[history.in_time_order]) / np.arange(1, len(history) + 1))[
        history.time_rank - 1
    ]


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        (lambda history: 0.8 + 0.1 * history.recalled, "may use only earlier answers"),
        (mean_of_earlier_answers, "Set `at_review_time = True`"),
        (lambda history: np.random.default_rng().uniform(size=len(history)), "Seed its random numbers"),
        (lambda history: history.rating.fill(3), "read-only"),
        (lambda history: history.recalled.fill(True), "read-only"),
        (lambda history: [0.9] * len(history), "must return a NumPy array"),
    ],
)
def test_a_model_whose_score_would_mislead_is_refused(log, prediction, message):
    class Mine(research.Model):
        name = "mine"

        def predict(self, history):
            return prediction(history)

    with pytest.raises(Exception, match=message):
        research.score(log, [Mine], outlier_filter=False)


def test_a_file_imports_the_module_beside_it(log, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_constants.py").write_text("BASE = 2")
    path, _ = edited_example(tmp_path, "return 2 **", "from my_constants import BASE\n        return BASE **")
    assert "half-life" in benchmark(log, "--model-file", path, "--models", "avg")["models"]


def test_the_manual_shows_the_example(tmp_path):
    assert EXAMPLE.read_text().endswith(example_in_manual(tmp_path, "class HalfLife").read_text())


def test_a_model_reads_the_notes_and_a_log_without_text_is_skipped(log, tmp_path):
    path = example_in_manual(tmp_path, "needs_text")
    found = benchmark(log, ANKI / "current.apkg", "--model-file", path, "--models", "avg")
    assert (list(found["learners"]), set(found["models"])) == (["current"], {"avg", "text-length"})
    assert "does not have the text" in found["skipped"]["ada"]


def test_the_text_of_a_note_is_plain():
    texts = set(read_history(ANKI / "current.apkg", UTC_CALENDAR)[0].text)
    assert len(texts) > 20
    assert not [text for text in texts if re.search(r"<(b|div|img)|{{c\d|\[sound:|image-occlusion", text)]


def test_our_own_card_models_use_only_the_public_interface():
    only_in_annotations = {"Floats", "Ints", "Training"}
    modules = {
        inspect.getmodule(each)
        for kind in MODELS.values()
        if issubclass(kind, research.CardModel)
        for each in kind.__mro__
        if each.__module__.startswith("scheduling.memory.models.")
    }
    assert len(modules) > 10
    for module in modules:
        for node in ast.walk(ast.parse(inspect.getsource(module))):
            if isinstance(node, ast.ImportFrom) and re.match(
                r"scheduling\.(?!memory\.models\.)", node.module
            ):
                for name in {each.name for each in node.names} - only_in_annotations:
                    assert getattr(module, name) is getattr(research, name)
