"""How far apart two right results may be."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
SPREADS = 8  # another order may stray so many times as far as the one other order that was tried
MAX_SPREAD = 0.02  # beyond this, two orders give different results, and not differently rounded ones


@dataclass(frozen=True)
class FloatType:
    dtype: str
    tolerance: float  # relative. A sum that lacks one lane of 64 is off by a hundred times that of `float`.
    smallest: float  # the bits of a count or of an index look like a number below this
    exact_below: float  # whole numbers of this size are counts, and add up without rounding


HALF = FloatType("<f2", 2**-8, 2**-14, 2**7)
FLOAT = FloatType("<f4", 1e-4, 1e-30, 2**20)
DOUBLE = FloatType("<f8", 1e-9, 1e-200, 2**48)
_BY_NAME = {"float": FLOAT, "double": DOUBLE, "half": HALF}


def float_types(names: Iterable[str]) -> list[FloatType]:
    """Those among the IR's types."""
    used = set(names)
    return [each for name, each in _BY_NAME.items() if name in used]


def typical_size(values: Values) -> float:
    sample = np.abs(values[:: len(values) // 4096 + 1].astype(np.float64))
    sample = sample[np.isfinite(sample) & (sample > 0)]
    return float(np.median(sample)) if len(sample) else 0.0


def are_close(one: Values, other: Values, kind: FloatType, typical: float = 0, spread: Values | float = 0) -> Values:
    """For each pair. What is left of a cancellation is measured against the `typical` value beside it."""
    with np.errstate(all="ignore"):
        one, other = one.astype(np.float64), other.astype(np.float64)
        size = np.maximum(np.maximum(np.abs(one), np.abs(other)), typical / 8)
        is_near = np.abs(one - other) <= np.maximum(kind.tolerance * size, SPREADS * spread)
        are_counts = (one == np.rint(one)) & (other == np.rint(other)) & (size < kind.exact_below)
        is_rounding = is_near & ~are_counts & (size >= kind.smallest) & np.isfinite(size)
        return np.asarray(is_rounding | (one == other) | (np.isnan(one) & np.isnan(other)))
