"""Compares bytes whose type is not known: what was copied back, and files that are not text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.verify.comparing import layouts
from workbench.verify.comparing.result import Allowance
from workbench.verify.comparing.rounding import MAX_SPREAD, FloatType, Values, are_close, typical_size

_CHUNK_BYTES = 2**22  # bounds the memory for intermediate arrays
_MAX_LAYOUT_BYTES = 2**24
_WORD = 4


@dataclass(frozen=True)
class Circumstances:
    """What is known of the two runs, the reference first."""

    lanes: tuple[int, int]
    unwritten: tuple[int, int]
    float_types: Sequence[FloatType]  # that their kernels work with
    grids_differ: bool = False


@dataclass(frozen=True)
class Mismatch:
    offset: int
    expected: str
    found: str
    is_doubtful: bool = False


def _padded(data: Values) -> Values:
    return np.pad(data, (0, -len(data) % 8)) if len(data) % 8 else data


class _Chunk:
    """The reference's bytes, the other run's, and the reference's again with its threads in another order."""

    def __init__(self, expected: Values, found: Values, again: Values, circumstances: Circumstances) -> None:
        self._expected, self._found, self._again = map(_padded, (expected, found, again))
        self._unwritten = circumstances.unwritten

    def _words(self, dtype: str, per_value: Values) -> Values:
        """For each word: whether that holds for all of it."""
        size = np.dtype(dtype).itemsize
        if size >= _WORD:
            return np.repeat(per_value, size // _WORD)
        return np.asarray(per_value.reshape(-1, _WORD // size).all(1))

    def explain(self, kind: FloatType | None, used: set[Allowance]) -> Values:
        """For each word: whether it is left unexplained, if the values are of this type."""
        expected, found, again = (each.view("<u4") for each in (self._expected, self._found, self._again))
        reasons = {Allowance.UNWRITTEN: self._is_unwritten(), Allowance.VARIATION: expected != again}
        if kind:
            one, other, second = (each.view(kind.dtype) for each in (self._expected, self._found, self._again))
            typical = typical_size(one)
            with np.errstate(all="ignore"):
                spread = np.abs(one.astype(np.float64) - second)
                is_steady = spread <= MAX_SPREAD * np.maximum(np.abs(one), typical)
            is_close = are_close(one, other, kind, typical, np.where(is_steady, spread, 0))
            reasons = {Allowance.ROUNDING: self._words(kind.dtype, is_close), **reasons}
            reasons[Allowance.VARIATION] &= ~self._words(kind.dtype, is_steady)
        left = expected != found
        for allowance, applies in reasons.items():
            if (left & applies).any():
                used.add(allowance)
                left &= ~applies
        return np.asarray(left)

    def _is_unwritten(self) -> Values:
        """Byte by byte, for the padding in a structure and the end of a text."""
        fresh = (np.array([each], "<u4").view(np.uint8) for each in self._unwritten)
        expected, found = self._expected.reshape(-1, _WORD), self._found.reshape(-1, _WORD)
        return np.asarray((((expected == next(fresh)) & (found == next(fresh))) | (expected == found)).all(1))


def _is_permutation(one: Values, other: Values) -> bool:
    dtype = "<u4" if len(one) % _WORD == 0 else "u1"
    return np.array_equal(np.sort(one.view(dtype)), np.sort(other.view(dtype)))


def _as_written(data: Values, unwritten: int) -> Values:
    """With zeros for what was never written."""
    if not unwritten or len(data) % _WORD:
        return data
    return np.where(data.view("<u4") == unwritten, np.uint32(0), data.view("<u4")).view(np.uint8)


def _is_float(data: Values, kind: FloatType) -> bool:
    size = np.dtype(kind.dtype).itemsize
    with np.errstate(all="ignore"):
        return kind.smallest <= typical_size(data[: len(data) // size * size].view(kind.dtype)) < 1 / kind.smallest


def _shown(data: Values, offset: int, kind: FloatType | None, unwritten: int) -> str:
    dtype = np.dtype(kind.dtype if kind else "<i4")
    start = offset - offset % max(dtype.itemsize, _WORD)
    piece = _padded(np.asarray(data[start : start + 8]))
    return "never written" if unwritten and piece.view("<u4")[0] == unwritten else str(piece.view(dtype)[0])


def _first_unexplained(
    runs: tuple[Values, Values, Values], kind: FloatType | None, circumstances: Circumstances, used: set[Allowance]
) -> int | None:
    for start in range(0, len(runs[0]), _CHUNK_BYTES):
        expected, found, again = (np.asarray(each[start : start + _CHUNK_BYTES]) for each in runs)
        if not np.array_equal(expected, found):
            left = _Chunk(expected, found, again, circumstances).explain(kind, used)
            if left.any():
                return start + _WORD * int(left.argmax())
    return None


def _has_other_layout(expected: Values, found: Values, circumstances: Circumstances) -> bool:
    unwritten, kinds = circumstances.unwritten, circumstances.float_types
    if len(expected) > _MAX_LAYOUT_BYTES:
        return False
    if circumstances.grids_differ and layouts.have_one_total(expected, found, unwritten, kinds):
        return True
    if circumstances.lanes == (64, 32):
        return layouts.follows_width(found, expected, (unwritten[1], unwritten[0]), kinds)
    return circumstances.lanes == (32, 64) and layouts.follows_width(expected, found, unwritten, kinds)


def compare_data(
    expected: Values, found: Values, again: Values | None, circumstances: Circumstances, used: set[Allowance]
) -> Mismatch | None:
    """Of bytes. One type must explain all of them, or the low half of each double could hold anything."""
    unwritten = circumstances.unwritten
    if len(expected) != len(found):
        if _has_other_layout(expected, found, circumstances):
            used.add(Allowance.LAYOUT)
            return None
        return Mismatch(0, f"{len(expected):,} bytes", f"{len(found):,} bytes", is_doubtful=True)
    varies = again is not None and len(again) == len(expected) and not np.array_equal(again, expected)
    is_rearranged = varies and again is not None and _is_permutation(expected, again)
    if is_rearranged and _is_permutation(_as_written(expected, unwritten[0]), _as_written(found, unwritten[1])):
        used.add(Allowance.ORDER)
        return None
    # Where only the order varies, the values do not.
    runs = (expected, found, again if again is not None and varies and not is_rearranged else expected)
    kinds = [each for each in circumstances.float_types if _is_float(expected, each) or _is_float(found, each)]
    offsets = {}
    for kind in kinds or (None,):
        if (offset := _first_unexplained(runs, kind, circumstances, allowances := set[Allowance]())) is None:
            used |= allowances
            return None
        offsets[kind] = offset, Allowance.VARIATION in allowances
    if _has_other_layout(expected, found, circumstances):
        used.add(Allowance.LAYOUT)
        return None
    kind, (offset, is_doubtful) = next(iter(offsets.items()))
    return Mismatch(
        offset, _shown(expected, offset, kind, unwritten[0]), _shown(found, offset, kind, unwritten[1]), is_doubtful
    )
