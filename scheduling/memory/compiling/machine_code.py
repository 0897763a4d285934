"""Compiles recorded expressions into a loop that computes eight lanes at once, in single precision."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from scheduling.memory.compiling.expressions import Expression

Singles = NDArray[np.float32]

LANES = 8
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_COUNT = ir.IntType(64)
_ARRAY = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")
_MANTISSA_BITS, _BITS_OF_ROOT_HALF = 23, 0x3F3504F3
_LARGEST_EXPONENT = 87.0
_MAX_OPTIMISED = 1500


class Step(NamedTuple):
    """One step of a loop, which turns `state` into `next_state`. The loop adds up each of the `terms`."""

    weights: Sequence[Expression]
    inputs: Sequence[Expression]
    state: Sequence[Expression]
    next_state: Sequence[Any]
    terms: Sequence[Expression]


class Loop:
    """A compiled `Step`. The last axis of every array is the lane."""

    def __init__(self, step: Step) -> None:
        self.step = step
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        # Optimising a large step takes longer than it saves in a usual fit.
        is_small = len(step.inputs[0].graph.expressions) < _MAX_OPTIMISED
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            binding.get_host_cpu_name(),
            binding.get_host_cpu_features().flatten(),
            opt=int(is_small),
            jit=True,
        )
        # The engine owns the machine code, so it must be kept.
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(str(_module(step))), machine)
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(None, _ARRAY, _ARRAY, _ARRAY, _ARRAY, ctypes.c_int64)
        self._function = signature(self._engine.get_function_address("loop"))

    def run(self, weights: Singles, inputs: Singles, state: Singles) -> Singles:
        """Run a step for each item of `inputs`, and update `state`. Return the sums of the terms."""
        step = self.step
        assert weights.shape == (len(step.weights), LANES)
        assert inputs.shape[1:] == (len(step.inputs), LANES)
        assert state.shape == (len(step.state), LANES)
        assert len(inputs)
        sums = np.zeros((len(step.terms), LANES), np.float32)
        self._function(weights, inputs, state, sums, len(inputs))
        return sums


def _module(step: Step) -> ir.Module:
    module, array = ir.Module(), _FLOATS.as_pointer()
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [array] * 4 + [_COUNT]), "loop")
    weights, inputs, state, sums, count = function.args
    start, body, end = (_Builder(function.append_basic_block()) for _ in range(3))
    for argument in (weights, inputs, state, sums):
        argument.add_attribute("noalias")  # The arrays do not overlap.
    number = body.phi(_COUNT)
    first_input = body.mul(number, _COUNT(len(step.inputs)))
    places = {each.index: (weights, _COUNT(place)) for place, each in enumerate(step.weights)}
    places |= {each.index: (state, _COUNT(place)) for place, each in enumerate(step.state)}
    for place, each in enumerate(step.inputs):
        places[each.index] = inputs, body.add(first_input, _COUNT(place))
    values: dict[int, ir.Value] = {}
    terms = defaultdict(list)
    for place, each in enumerate(step.terms):
        terms[each.index].append(_COUNT(place))

    def value_of(number: Any) -> ir.Value:
        return values[number.index] if isinstance(number, Expression) else _floats(number)

    for each in step.inputs[0].graph.needed_for([*step.next_state, *step.terms]):
        builder = body if each.varies else start  # What depends only on the weights is computed once.
        if each.operation is None:
            values[each.index] = builder.read(*places[each.index])
        else:
            values[each.index] = _OPERATIONS[each.operation](builder, *map(value_of, each.arguments))
        # Adding a term as soon as it is known frees its register.
        for place in terms.get(each.index, ()):
            body.write(sums, place, body.plus(body.read(sums, place), values[each.index]))
    for place, result in enumerate(step.next_state):
        body.write(state, _COUNT(place), value_of(result))

    following = body.add(number, _COUNT(1))
    number.add_incoming(_COUNT(0), start.block)
    number.add_incoming(following, body.block)
    start.branch(body.block)
    body.cbranch(body.icmp_signed("<", following, count), body.block, end.block)
    end.ret_void()
    return module


def _floats(number: float) -> ir.Constant:
    return _FLOATS([float(number)] * LANES)


def _ints(number: int) -> ir.Constant:
    return _INTS([number] * LANES)


class _Builder(ir.IRBuilder):  # type: ignore[misc]
    """Writes instructions on vectors.

    The C library's `exp` and `log` take one number at a time, so those two are computed by short series. They
    are accurate to a few units in the last place.
    """

    def read(self, array: ir.Value, place: ir.Value) -> ir.Value:
        return self.load(self.gep(array, [place]), align=4)

    def write(self, array: ir.Value, place: ir.Value, value: ir.Value) -> None:
        self.store(value, self.gep(array, [place]), align=4)

    def plus(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.fadd(a, b, flags=["contract"])  # The flag lets a product and a sum be one instruction.

    def minus(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.fsub(a, b, flags=["contract"])

    def times(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.fmul(a, b, flags=["contract"])

    def exp(self, x: ir.Value) -> ir.Value:
        """Compute e^x as 2^k · e^r, where k is a whole number and r is small."""
        for comparison, bound in (("<", _floats(-_LARGEST_EXPONENT)), (">", _floats(_LARGEST_EXPONENT))):
            x = self.select(self.fcmp_ordered(comparison, x, bound), bound, x)
        # A float stores the exponent k as k + 127. The half makes the conversion round to the nearest.
        stored = self.fptosi(self._polynomial(x, 127.5, 1 / math.log(2)), _INTS)
        k = self.sitofp(self.sub(stored, _ints(127)), _FLOATS)
        r = self.minus(x, self.times(k, _floats(math.log(2))))
        series = self._polynomial(r, *(1 / math.factorial(power) for power in range(7)))
        return self.times(series, self.bitcast(self.shl(stored, _ints(_MANTISSA_BITS)), _FLOATS))

    def log(self, x: ir.Value) -> ir.Value:
        """Compute ln x as k · ln 2 + 2 · artanh(z), where k is a whole number and z is small."""
        bits = self.bitcast(x, _INTS)
        k = self.ashr(self.sub(bits, _ints(_BITS_OF_ROOT_HALF)), _ints(_MANTISSA_BITS))
        mantissa = self.bitcast(self.sub(bits, self.shl(k, _ints(_MANTISSA_BITS))), _FLOATS)
        z = self.fdiv(self.minus(mantissa, _floats(1)), self.plus(mantissa, _floats(1)))
        series = self.times(z, self._polynomial(self.times(z, z), 2, 2 / 3, 2 / 5, 2 / 7))
        return self.plus(self.times(self.sitofp(k, _FLOATS), _floats(math.log(2))), series)

    def _polynomial(self, x: ir.Value, constant: float, *higher: float) -> ir.Value:
        if not higher:
            return _floats(constant)
        return self.plus(_floats(constant), self.times(x, self._polynomial(x, *higher)))


_OPERATIONS: dict[Any, Callable[..., ir.Value]] = {
    np.add: _Builder.plus,
    np.subtract: _Builder.minus,
    np.multiply: _Builder.times,
    np.reciprocal: lambda builder, x: builder.fdiv(_floats(1), x),
    np.exp: _Builder.exp,
    np.log: _Builder.log,
    np.where: _Builder.select,
    np.less: lambda builder, a, b: builder.fcmp_ordered("<", a, b),
    np.greater: lambda builder, a, b: builder.fcmp_ordered(">", a, b),
    np.equal: lambda builder, a, b: builder.fcmp_ordered("==", a, b),
}
