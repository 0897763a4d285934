"""Compares the simulator with that of fsrs-rs-python, over one year with 10,000 cards.

python -m benchmarks.simulation
"""

from functools import partial

from benchmarks.fitting import cpu_seconds
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.simulator_peer import ours, theirs


def main() -> None:
    print("| Retention | Reviews | Time | Known | CPU (s) | fsrs-rs’s | Ratio |")
    for retention in (0.7, 0.8, 0.9, 0.95, 0.99):
        runs = [partial(each, Fsrs6(), retention, cards=10_000, new_limit=30) for each in (ours, theirs)]
        gaps = (f"{a / b - 1:+.1%}" for a, b in zip(runs[0](), runs[1](), strict=True))
        own, peer = (cpu_seconds(run, repeats=3) for run in runs)
        print(f"{retention:.0%}", *gaps, f"{own:.3f} | {peer:.3f} | {own / peer:.2f}", sep=" | ")


if __name__ == "__main__":
    main()
