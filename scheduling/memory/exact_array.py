"""Arrays whose results equal those of plain floats to the last bit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def _for_each(function: Callable[[float], float]) -> Callable[[Any], Any]:
    return lambda array: np.fromiter(map(function, array.tolist()), float, len(array))


# On some processors, NumPy's own versions of these round differently from the C library that Python uses.
_AS_IN_PYTHON: dict[Any, Callable[..., Any]] = {
    np.exp: _for_each(math.exp),
    np.log: _for_each(math.log),
    np.power: np.float_power,
}


class ExactArray(np.ndarray[Any, Any]):
    """A one-dimensional array for results that are stored.

    With it, a card's state does not depend on whether the card was replayed alone or with others.
    """

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        function = _AS_IN_PYTHON.get(ufunc) or getattr(ufunc, method)
        return _exact(function(*[_plain(each) for each in inputs], **options))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _exact(function(*[_plain(each) for each in arguments], **options))

    def __pow__(self, exponent: Any, modulus: None = None) -> Any:
        return np.power(self, exponent)  # The operator would use other functions for some exponents.


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if type(value) is ExactArray else value


def _exact(value: Any) -> Any:
    return value.view(ExactArray) if type(value) is np.ndarray else value
