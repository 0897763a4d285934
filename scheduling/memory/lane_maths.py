"""`exp` and `log` in single precision and plain arithmetic, which the compiler can run on many lanes at
once. The C library's take one number at a time. Both are within a few units of the last place."""

from typing import TypeAlias

import numpy as np
from numba import njit

f32: TypeAlias = np.float32
i32: TypeAlias = np.int32
_LN2, _ONE_BITS, _ROOT_HALF_BITS, _MANTISSA_BITS = 0.6931471805599453, 0x3F800000, 0x3F3504F3, 23


@njit(inline="always")
def exp(x: f32) -> f32:
    """For |x| < 87. It is 2^k · e^r, with r small enough for a short series."""
    k = np.floor(x * f32(1 / _LN2) + f32(0.5))
    r = x - k * f32(_LN2)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    power_of_two = i32((i32(k) << _MANTISSA_BITS) + _ONE_BITS).view(f32)
    return f32((f32(1) + r * (f32(1) + r * (f32(0.5) + r * tail))) * power_of_two)


@njit(inline="always")
def log(x: f32) -> f32:
    """For x > 0. It is k · ln 2 + 2 · artanh(z), with z small enough for a short series."""
    bits = f32(x).view(i32)
    k = i32(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = i32(bits - (k << _MANTISSA_BITS)).view(f32)
    z = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + z * z * (f32(2 / 3) + z * z * (f32(2 / 5) + z * z * f32(2 / 7)))
    return f32(f32(i32(k)) * f32(_LN2) + z * series)
