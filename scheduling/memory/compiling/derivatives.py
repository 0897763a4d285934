"""Reverse-mode differentiation of recorded expressions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scheduling.memory.compiling.expressions import Expression

# Each rule gets the derivative with respect to an operation's result, the result and the arguments. It
# returns the derivative with respect to each argument, or None where there is none.
_RULES: dict[Any, Callable[..., tuple[Any, ...]]] = {
    np.add: lambda slope, result, a, b: (slope, slope),
    np.subtract: lambda slope, result, a, b: (slope, -slope),
    np.multiply: lambda slope, result, a, b: (slope * b, slope * a),
    np.reciprocal: lambda slope, result, x: (-slope * result * result,),
    np.exp: lambda slope, result, x: (slope * result,),
    np.log: lambda slope, result, x: (slope / x,),
    np.where: lambda slope, result, test, a, b: (None, np.where(test, slope, 0), np.where(test, 0, slope)),
}


def gradient(result: Any, inputs: Sequence[Expression]) -> dict[int, Any]:
    """Return the derivatives of `result`, by position in `inputs`. Those that are always 0 are left out."""
    if not isinstance(result, Expression):
        return {}
    slopes: dict[int, Any] = {result.index: 1.0}
    for each in reversed(result.graph.needed_for([result])):
        if each.operation is None or each.index not in slopes:
            continue
        shares = _RULES[each.operation](slopes[each.index], each, *each.arguments)
        for argument, share in zip(each.arguments, shares, strict=True):
            if isinstance(argument, Expression) and share is not None:
                slopes[argument.index] = slopes[argument.index] + share if argument.index in slopes else share
    return {position: slopes[each.index] for position, each in enumerate(inputs) if each.index in slopes}
