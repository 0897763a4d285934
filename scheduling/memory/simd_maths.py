"""Single-precision `exp` and `log` that use only arithmetic, so that the compiler can vectorise them.

The C library's versions process one number at a time. Both functions here are accurate to a few units in the
last place.
"""

from typing import TypeAlias

import numpy as np
from numba import njit

f32: TypeAlias = np.float32
i32: TypeAlias = np.int32
_LN2, _ONE_BITS, _ROOT_HALF_BITS, _MANTISSA_BITS = 0.6931471805599453, 0x3F800000, 0x3F3504F3, 23


@njit(inline="always")
def exp(x: f32) -> f32:
    """Return e^x for |x| < 87. It is computed as 2^k · e^r, where r is small enough for a short series."""
    k = np.floor(x * f32(1 / _LN2) + f32(0.5))
    r = x - k * f32(_LN2)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    power_of_two = i32((i32(k) << _MANTISSA_BITS) + _ONE_BITS).view(f32)
    return f32((f32(1) + r * (f32(1) + r * (f32(0.5) + r * tail))) * power_of_two)


@njit(inline="always")
def log(x: f32) -> f32:
    """Return ln x for x > 0, as k · ln 2 + 2 · artanh(z), where z is small enough for a short series."""
    bits = f32(x).view(i32)
    k = i32(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = i32(bits - (k << _MANTISSA_BITS)).view(f32)
    z = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + z * z * (f32(2 / 3) + z * z * (f32(2 / 5) + z * z * f32(2 / 7)))
    return f32(f32(i32(k)) * f32(_LN2) + z * series)
