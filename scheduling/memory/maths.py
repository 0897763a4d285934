"""The mathematical functions that the models' formulas use.

Each function accepts floats or arrays, so that the same formula can schedule one card and score a whole
history.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

Number = Any  # A Number is a float or an array of floats.


def exp(x: Number) -> Number:
    return np.exp(x) if type(x) is np.ndarray else math.exp(x)


def log(x: Number) -> Number:
    return np.log(x) if type(x) is np.ndarray else math.log(x)


def minimum(a: Number, b: Number) -> Number:
    if type(a) is np.ndarray or type(b) is np.ndarray:
        return np.minimum(a, b)
    return b if b < a else a  # This module avoids the built-in `min` and `max`, which take twice as long.


def maximum(a: Number, b: Number) -> Number:
    if type(a) is np.ndarray or type(b) is np.ndarray:
        return np.maximum(a, b)
    return b if b > a else a


def clip(x: Number, lowest: float, highest: float) -> Number:
    if type(x) is np.ndarray:
        return x.clip(lowest, highest)
    return lowest if x < lowest else highest if x > highest else x


def where(condition: Number, then: Number, otherwise: Number) -> Number:
    if type(condition) is np.ndarray:
        return np.where(condition, then, otherwise)
    return then if condition else otherwise


def by_rating(rating: Number, again: Number, hard: Number, good: Number, easy: Number) -> Number:
    if type(rating) is np.ndarray:
        return np.where(rating < 3, np.where(rating == 1, again, hard), np.where(rating == 3, good, easy))
    return (again, hard, good, easy)[rating - 1]


def sigmoid(x: Number) -> Number:
    return 1 / (1 + exp(-clip(x, -700, 700)))


def logit(p: Number) -> Number:
    return log(p / (1 - p))


def weighted_sum(weights: Iterable[Number], features: Iterable[Number]) -> Number:
    return sum(weight * feature for weight, feature in zip(weights, features, strict=True))
