"""Compares the forecast with a year that is studied through the real queue.

    python -m benchmarks.forecast LOG…

A model is fitted to each log. A simulated learner, whose recall is what that model predicts, then studies one
deck of new cards at each desired retention.
"""

import os
import sys
import time
from pathlib import Path

import django
import time_machine
from django.test.utils import setup_databases, setup_test_environment

_CARDS, _DAYS, _RETENTIONS = 300, 365, (0.8, 0.9, 0.95)


def main(paths: list[Path]) -> None:
    from tests.support.learner import Learner  # These imports need Django to be set up.
    from tests.support.simulated_learner import forecast_and_actual

    print(
        "Log | Model | Retention | Reviews, forecast | Actual | Minutes, forecast | Actual | Largest miss |"
    )
    for path in paths:
        with time_machine.travel(time.time(), tick=False) as clock:
            learner = Learner(path.stem)
            learner.import_file(path)
            model = learner.run("optimize")["model"]
            for retention, (forecast, actual) in forecast_and_actual(
                learner, clock, _CARDS, _DAYS, _RETENTIONS
            ).items():
                miss = max((ours / real - 1 for ours, real in zip(forecast, actual, strict=True)), key=abs)
                cells = (f"{each:,.0f}" for pair in zip(forecast, actual, strict=True) for each in pair)
                print(path.stem, model, f"{retention:.0%}", *cells, f"{miss:+.1%}", sep=" | ", flush=True)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    setup_test_environment()
    setup_databases(verbosity=0, interactive=False)
    main([Path(each) for each in sys.argv[1:]])
