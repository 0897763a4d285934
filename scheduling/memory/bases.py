"""The bases of the context models: the card models whose predictions they mix and correct.

To add a base, list it here, give it compiled formulas in `simulation/bases.py`, raise `RECORDS_VERSION`, and
write a migration that adds its weights to the parameter sets and its curve to the cards.
"""

from typing import Any, NamedTuple

from scheduling.memory.models.curve_model import CurveModel
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6, PowerLaw
from scheduling.memory.models.fsrs7 import Fsrs7, Fsrs7Curve, Fsrs7Memory
from scheduling.memory.models.sbd import LongTermSbd, SbdCurve, SbdMemory


class Base(NamedTuple):
    name: str  # The model's weights and each card's memory state are stored under this name.
    model: type[CurveModel[Any]]
    memory: Any  # `memory` and `curve` are the model's named tuples.
    curve: Any


# FSRS-6 comes first. Every parameter set has its weights, and every studied card has its state.
BASES = (
    Base("fsrs-6", Fsrs6, Memory, PowerLaw),
    Base("fsrs-7", Fsrs7, Fsrs7Memory, Fsrs7Curve),
    Base("sbd", LongTermSbd, SbdMemory, SbdCurve),
)
OTHER_BASES = BASES[1:]

# A mix has a weight for each base.
EQUAL_MIX = (1 / len(BASES),) * len(BASES)
MIX_OF_ONE = {base.name: tuple(float(each is base) for each in BASES) for base in BASES}
SAME_DAY_MIX = MIX_OF_ONE["fsrs-7"]  # No other base is fitted on answers given on the same day.


def default_other_bases() -> tuple[CurveModel[Any], ...]:
    return tuple(base.model() for base in OTHER_BASES)
