"""The mathematical functions that the models' formulas use.

Each function accepts floats, arrays or symbols, so that the same formula can schedule one card, score a whole
history and be compiled.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from operator import setitem
from typing import Any, TypeVar, cast

import numpy as np

from scheduling.memory.compiling.expressions import Expression
from scheduling.memory.exact_array import ExactArray

Number = Any  # A Number is a float or an array of floats.
_Record = TypeVar("_Record")
_FOR_NUMPY = {np.ndarray, ExactArray, Expression}  # Plain floats are faster without NumPy.


def exp(x: Number) -> Number:
    return np.exp(x) if type(x) in _FOR_NUMPY else math.exp(x)


def log(x: Number) -> Number:
    return np.log(x) if type(x) in _FOR_NUMPY else math.log(x)


def minimum(a: Number, b: Number) -> Number:
    if type(a) in _FOR_NUMPY or type(b) in _FOR_NUMPY:
        return np.minimum(a, b)
    return b if b < a else a  # This module avoids the built-in `min` and `max`, which take twice as long.


def maximum(a: Number, b: Number) -> Number:
    if type(a) in _FOR_NUMPY or type(b) in _FOR_NUMPY:
        return np.maximum(a, b)
    return b if b > a else a


def clip(x: Number, lowest: float, highest: float) -> Number:
    if type(x) in _FOR_NUMPY:
        return x.clip(lowest, highest)
    return lowest if x < lowest else highest if x > highest else x


def where(condition: Number, then: Number, otherwise: Number) -> Number:
    if type(condition) in _FOR_NUMPY:
        return np.where(condition, then, otherwise)
    return then if condition else otherwise


def map_numbers(function: Callable[..., Number], first: _Record, *others: _Record) -> _Record:
    """Apply `function` to the corresponding numbers of tuples, which may be nested or hold None."""
    if isinstance(first, tuple):
        parts = [map_numbers(function, *each) for each in zip(first, *others, strict=True)]
        return cast(_Record, tuple(parts) if type(first) is tuple else type(first)(*parts))
    return cast(_Record, None if first is None else function(first, *others))


def take_rows(record: _Record, rows: Number) -> _Record:
    return map_numbers(lambda column: column[rows], record)


def each_row(record: _Record) -> Iterator[_Record]:
    """Turn a tuple of arrays into one tuple of plain numbers for each row. An empty part repeats for ever."""
    if isinstance(record, np.ndarray):
        numbers: list[_Record] = record.tolist()
        return iter(numbers)
    if not isinstance(record, tuple) or not record:
        return repeat(record)
    make: Any = getattr(record, "_make", tuple)
    return map(make, zip(*map(each_row, record), strict=False))


def put_rows(record: _Record, rows: Number, values: _Record) -> None:
    map_numbers(lambda column, new: setitem(column, rows, new), record, values)


def choose(condition: Number, then: _Record, otherwise: _Record) -> _Record:
    """Do for named tuples what `where` does for numbers."""
    if type(condition) in _FOR_NUMPY and condition.any():
        return map_numbers(lambda a, b: np.where(condition, a, b), then, otherwise)
    return then if type(condition) not in _FOR_NUMPY and condition else otherwise


def by_rating(rating: Number, again: Number, hard: Number, good: Number, easy: Number) -> Number:
    if type(rating) in _FOR_NUMPY:
        return np.where(rating < 3, np.where(rating == 1, again, hard), np.where(rating == 3, good, easy))
    return (again, hard, good, easy)[rating - 1]


def pick(values: Sequence[float], index: Number) -> Number:
    return np.asarray(values)[index.astype(int)] if type(index) in _FOR_NUMPY else values[int(index)]


def sigmoid(x: Number) -> Number:
    return 1 / (1 + exp(-clip(x, -700, 700)))


def logit(p: Number) -> Number:
    return log(p / (1 - p))


def weighted_sum(weights: Iterable[Number], features: Iterable[Number]) -> Number:
    return sum(weight * feature for weight, feature in zip(weights, features, strict=True))
