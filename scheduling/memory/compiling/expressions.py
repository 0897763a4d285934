"""Symbolic numbers, which record the arithmetic that is done with them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# These operations are recorded in terms of simpler ones. Two powers of one number then share its logarithm.
_REWRITTEN: dict[Any, Callable[..., Any]] = {
    np.negative: lambda x: -1 * x,
    np.divide: lambda a, b: a * np.reciprocal(b),
    np.power: lambda a, b: np.exp(b * np.log(a)),
    np.minimum: lambda a, b: np.where(b < a, b, a),
    np.maximum: lambda a, b: np.where(b > a, b, a),
}


class Expression(NDArrayOperatorsMixin):
    """The result of a NumPy function, whose arguments are expressions or floats.

    An input has no operation and no arguments.
    """

    def __init__(self, graph: "Graph", operation: Any, arguments: tuple[Any, ...], *, varies: bool) -> None:
        self.graph, self.operation, self.arguments = graph, operation, arguments
        self.varies = varies  # This is false if the expression depends only on the model's weights.
        self.index = len(graph.expressions)
        graph.expressions.append(self)

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **kwargs: Any) -> Any:
        return self.graph.apply(ufunc, inputs)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return self.graph.apply(function, arguments)

    def clip(self, lowest: float, highest: float) -> Any:
        return self.graph.apply(np.minimum, [self.graph.apply(np.maximum, [self, lowest]), highest])


class Graph:
    """All expressions of one computation. Each comes after its arguments, and none is recorded twice."""

    def __init__(self) -> None:
        self.expressions: list[Expression] = []
        self._results: dict[tuple[Any, ...], Expression] = {}

    def inputs(self, count: int, *, varies: bool = True) -> list[Any]:
        return [Expression(self, None, (), varies=varies) for _ in range(count)]

    def apply(self, operation: Any, given: Iterable[Any]) -> Any:
        arguments = tuple(each if isinstance(each, Expression) else float(each) for each in given)
        if operation in _REWRITTEN:
            return _REWRITTEN[operation](*arguments)
        key = (operation, *(str(each.index) if isinstance(each, Expression) else each for each in arguments))
        if key not in self._results:
            varies = any(each.varies for each in symbolic(arguments))
            self._results[key] = Expression(self, operation, arguments, varies=varies)
        return self._results[key]

    def needed_for(self, results: Iterable[Any]) -> list[Expression]:
        """Return the expressions that must be computed to get `results`, in the order of computation."""
        needed = {each.index for each in symbolic(results)}
        for expression in reversed(self.expressions):
            if expression.index in needed:
                needed.update(each.index for each in symbolic(expression.arguments))
        return [self.expressions[index] for index in sorted(needed)]


def symbolic(values: Iterable[Any]) -> list[Expression]:
    return [each for each in values if isinstance(each, Expression)]
