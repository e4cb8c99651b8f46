"""Compares bytes whose type is not known: what was copied back, and files that are not text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.verify.comparing.numbers import INT, NumberType, Values, compare_numbers, typical_size
from workbench.verify.comparing.result import INCIDENTAL, Mismatch, Tolerance, Varied, Witnesses, results_of, worst

_CHUNK_BYTES = 2**22  # bounds the memory for intermediate arrays
_WORD = 4
_MAX_RECORD_BYTES = 64
_SHARE_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Circumstances:
    """What is known of the two runs, the baseline first."""

    unwritten: tuple[int, int]
    types: Sequence[NumberType]  # that their kernels work with
    tolerance: float = 0


def _padded(data: Values) -> Values:
    return np.pad(data, (0, -len(data) % 8)) if len(data) % 8 else np.asarray(data)


def _holds_pattern(data: Values, pattern: int) -> Values:
    return np.isin(data, np.array([pattern], "<u4").view(np.uint8))


def may_be_unwritten(found: Values, pattern: int) -> bool:
    """Whether a word is all pattern, or far more bytes are than by chance."""
    data, wanted = _padded(found), np.array([pattern], "<u4").view(np.uint8)
    by_position = (data.reshape(-1, _WORD) == wanted).mean(0)
    return bool((data.view("<u4") == pattern).any() or by_position.max() > _SHARE_BY_CHANCE)


def _in_changed_words(expected: Values, others: Sequence[Values]) -> Values:
    """For each byte."""
    changed = np.zeros(len(expected) // _WORD, bool)
    for other in others:
        changed |= expected.view("<u4") != other.view("<u4")
    return np.repeat(changed, _WORD)


def _without(found: Values, expected: Values, is_excused: Values, tolerance: Tolerance, used: set[Tolerance]) -> Values:
    if (is_excused & (found != expected)).any():
        used.add(tolerance)
    return np.where(is_excused, expected, found)


def _without_unwritten(
    expected: Values, found: Values, witnesses: Witnesses[Values], patterns: tuple[int, int], used: set[Tolerance]
) -> Values:
    """Byte by byte, for the padding in a structure. The baseline's bytes must follow what fresh memory holds."""
    for fresh in results_of(witnesses, Varied.FRESH_MEMORY):
        is_unwritten = (fresh == found) & _holds_pattern(expected, patterns[0]) & _holds_pattern(found, patterns[1])
        found = _without(found, expected, is_unwritten, Tolerance.UNWRITTEN, used)
    return found


def _sorted_records(data: Values, size: int) -> Values:
    return np.sort(np.ascontiguousarray(data).view(f"<u{size}" if size in (1, 2, 4, 8) else f"V{size}"))


def _is_rearranged(expected: Values, found: Values, reordered: Values) -> bool:
    """Whether the port has only moved whole records, in the stretch where another order of threads moves them."""
    if not len(moved := np.flatnonzero(expected != reordered)):
        return False
    sizes = (size for size in (*range(_MAX_RECORD_BYTES, 0, -_WORD), 2, 1) if len(expected) % size == 0)
    for size in sizes:
        span = slice(moved[0] // size * size, (moved[-1] // size + 1) * size)
        # A sum is quick, and rules most sizes out.
        totals = (each[span].reshape(-1, size).sum(0) for each in (expected, reordered))
        if np.array_equal(*totals) and np.array_equal(
            records := _sorted_records(expected[span], size), _sorted_records(reordered[span], size)
        ):
            is_rest_equal = (
                np.array_equal(expected[at], found[at]) for at in (slice(span.start), slice(span.stop, None))
            )
            return all(is_rest_equal) and np.array_equal(records, _sorted_records(found[span], size))
    return False


def readings_of(data: Values, types: Sequence[NumberType]) -> list[NumberType]:
    """The types that it may have. A narrower one is stricter: as doubles, every second float could hold anything."""
    sample = _padded(data[:_CHUNK_BYTES])
    floats = [
        each
        for each in types
        if each.is_float and each.smallest <= typical_size(sample.view(each.dtype)) < 1 / each.smallest
    ]
    return floats or [next((each for each in types if not each.is_float), INT)]


def _shown(data: Values, offset: int, kind: NumberType, unwritten: int) -> str:
    word = _padded(data[offset - offset % _WORD :][:_WORD]).view("<u4")[0]
    value = _padded(data[offset : offset + kind.size]).view(kind.dtype)[0]
    return "never written" if unwritten and word == unwritten else str(value)


def _mismatches(
    expected: Values,
    found: Values,
    witnesses: Witnesses[Values],
    kind: NumberType,
    circumstances: Circumstances,
    used: set[Tolerance],
) -> Iterator[Mismatch]:
    for start in range(0, len(expected), _CHUNK_BYTES):
        one, other = (_padded(each[start : start + _CHUNK_BYTES]) for each in (expected, found))
        if np.array_equal(one, other):
            continue
        parts = [(varied, _padded(each[start : start + _CHUNK_BYTES])) for varied, each in witnesses]
        other = _without_unwritten(one, other, parts, circumstances.unwritten, used)
        for varied, tolerance in INCIDENTAL.items():
            if incidental := results_of(parts, varied):
                other = _without(other, one, _in_changed_words(one, incidental), tolerance, used)
        samples = [each.view(kind.dtype) for each in results_of(parts, Varied.ORDER, Varied.ROUNDING)]
        values = one.view(kind.dtype), other.view(kind.dtype)
        if each := compare_numbers(*values, samples, kind, used, tolerance=circumstances.tolerance):
            at = each.index * kind.size
            # The counter may have been a seed, so it excuses nothing.
            is_timed = _in_changed_words(one, results_of(parts, Varied.CYCLE_COUNTER))[one != other].all()
            texts = (
                _shown(one, at, kind, circumstances.unwritten[0]),
                _shown(other, at, kind, circumstances.unwritten[1]),
            )
            yield Mismatch(start + at, *texts, each.is_doubtful or bool(is_timed), each.is_near, each.relative)


def compare_data(
    expected: Values, found: Values, witnesses: Witnesses[Values], circumstances: Circumstances, used: set[Tolerance]
) -> Mismatch | None:
    """Of bytes. It is doubtful where only a wider type than the narrowest that they may have explains them."""
    if len(expected) != len(found):
        is_doubtful = any(len(each) != len(expected) for _, each in witnesses)
        return Mismatch(0, f"{len(expected):,} bytes", f"{len(found):,} bytes", is_doubtful)
    has_lost_witness = any(len(each) != len(expected) for _, each in witnesses)
    witnesses = [(varied, each) for varied, each in witnesses if len(each) == len(expected)]
    for reordered in results_of(witnesses, Varied.ORDER):
        written = _without_unwritten(
            expected, found, witnesses, circumstances.unwritten, tolerances := set[Tolerance]()
        )
        if not np.array_equal(expected, written) and _is_rearranged(expected, written, reordered):
            used |= {Tolerance.ORDER, *tolerances}
            return None
    first = None
    for kind in readings_of(expected if expected.any() else found, circumstances.types):
        mismatch = worst(_mismatches(expected, found, witnesses, kind, circumstances, tolerances := set()))
        if not (first or mismatch):
            used |= tolerances
            return None
        if first and not (mismatch and not mismatch.is_doubtful):
            return replace(first, is_doubtful=True)
        first = first or mismatch
    return replace(first, is_doubtful=True) if first and has_lost_witness else first
