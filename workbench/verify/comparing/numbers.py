"""Judges numbers by how far the baseline's own have spread in the experiments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.verify.comparing.result import Mismatch, Tolerance

Values = NDArray[Any]
SPREADS = 8  # a right result may stray so many times as far as the few experiments did
MAX_ROUNDING = 0.02  # relative. Beyond this, two values are different results, and not differently rounded ones
_MIN_POOLED = 32  # so many varying values tell how far their neighbours may be off near zero


@dataclass(frozen=True)
class NumberType:
    dtype: str
    smallest: float = 0  # the bits of a count or of an index look like a number below this
    exact_below: float = np.inf  # whole numbers of this size are counts, and add up without rounding

    @property
    def size(self) -> int:
        return np.dtype(self.dtype).itemsize

    @property
    def is_float(self) -> bool:
        return np.dtype(self.dtype).kind == "f"


HALF = NumberType("<f2", 2**-14, 2**7)
FLOAT = NumberType("<f4", 1e-30, 2**20)
DOUBLE = NumberType("<f8", 1e-200, 2**48)
PRINTED = NumberType("<f8", 0, 2**20)
INT = NumberType("<i4")
_BY_NAME = {"i8": NumberType("u1"), "i16": NumberType("<i2"), "i32": INT, "i64": NumberType("<i8")}
_BY_NAME |= {"half": HALF, "float": FLOAT, "double": DOUBLE}


def number_types(names: Iterable[str]) -> list[NumberType]:
    """Those among the IR's types: integers and then floats, the narrowest first."""
    used = set(names)
    return [each for name, each in _BY_NAME.items() if name in used]


def typical_size(values: Values) -> float:
    with np.errstate(all="ignore"):
        sample = np.abs(values[:: len(values) // 4096 + 1].astype(np.float64))
    sample = sample[np.isfinite(sample) & (sample > 0)]
    return float(np.median(sample)) if len(sample) else 0.0


def _distance(one: Values, other: Values, kind: NumberType) -> Values:
    """Infinite where they differ and one is no number."""
    distance = np.abs(one.astype(np.float64) - other)
    if not kind.is_float:
        return np.asarray(np.maximum(distance, one != other))  # a double cannot hold every large integer
    bits = [np.abs(each).view(f"<u{kind.size}") for each in (one, other, np.array([np.nan], one.dtype))]
    are_same = (one == other) | (one.view(bits[0].dtype) == other.view(bits[0].dtype))
    are_same |= (bits[0] == bits[2]) & (bits[1] == bits[2])  # any other NaN may be a negative integer
    return np.where(are_same, 0, np.where(np.isnan(distance), np.inf, distance))


def _pooled_spread(spread: Values, size: Values, scale: Values) -> Values:
    """A few experiments leave some values unchanged by chance. Their neighbours show what rounding does to them."""
    is_rounded = (spread > 0) & (spread <= MAX_ROUNDING * scale)
    if not is_rounded.any():
        return np.zeros_like(spread)
    relative = np.quantile((spread / scale)[is_rounded], 0.5, method="lower")
    absolute = np.quantile(spread[is_rounded], 0.25) if is_rounded.sum() >= _MIN_POOLED else 0
    return np.asarray(np.maximum(relative * size, absolute))


@np.errstate(all="ignore")
def compare_numbers(
    expected: Values,
    found: Values,
    samples: Sequence[Values],
    kind: NumberType,
    used: set[Tolerance],
    *,
    tolerance: float = 0,
    is_derived: bool = False,
) -> Mismatch | None:
    """`samples` are the baseline's values with other rounding, or in another order.

    `is_derived` says that the host has computed them from results that were found right. Such a number may be an error,
    which rounding changes by any factor.
    """
    distance = _distance(expected, found, kind)
    size = np.nan_to_num(np.abs(expected.astype(np.float64)), nan=0, posinf=0)
    spread, is_seen = np.zeros_like(size), np.zeros(len(size), bool)
    is_count = (size < kind.exact_below) & (expected == np.rint(expected))
    for sample in samples:
        spread = np.maximum(spread, _distance(expected, sample, kind))
        is_seen |= _distance(sample, found, kind) == 0
        is_count &= sample == np.rint(sample)
    is_tiny = np.maximum(size, np.abs(found)) < kind.smallest
    # What is left of a cancellation is measured against the typical value beside it.
    scale = np.where(is_tiny | (not kind.is_float), size, np.maximum(size, typical_size(expected) / 8))
    pooled = np.where(is_tiny, 0, _pooled_spread(np.where(is_count | is_tiny, 0, spread), size, scale))
    bound = SPREADS * np.maximum(spread, pooled)
    is_count &= found == np.rint(found)
    is_small = distance <= MAX_ROUNDING * scale
    relative = np.nan_to_num(distance / np.maximum(size, np.abs(found.astype(np.float64))), nan=1, posinf=1)
    excuses = {
        Tolerance.ROUNDING: ~is_count & (distance <= bound) & np.isfinite(bound) & (is_small | is_derived),
        Tolerance.VARIATION: is_seen,
        Tolerance.GIVEN: (relative <= tolerance) & np.isfinite(distance),
    }
    left = distance > 0
    for reason, applies in excuses.items():
        if (left & applies).any():
            used.add(reason)
            left &= ~applies
    if not left.any():
        return None
    widest = spread[np.isfinite(spread)].max(initial=0)
    is_wrong = left & (distance > np.maximum(SPREADS * np.where(is_count, spread, bound), SPREADS * widest))
    return Mismatch(
        int((is_wrong if is_wrong.any() else left).argmax()),
        is_doubtful=not is_wrong.any(),
        is_near=bool(is_small[is_wrong].all()),
        relative=float(relative[left].max()),
    )
