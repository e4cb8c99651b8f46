"""Compares what two runs have printed, word by word. No word or unit has any meaning here."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from workbench.text.changes import replacements
from workbench.verify.comparing.numbers import PRINTED, SPREADS, compare_numbers
from workbench.verify.comparing.result import INCIDENTAL, Mismatch, Tolerance, Varied, Witnesses, results_of, worst

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?|(?i:inf|nan)\b)"
_TOKEN = re.compile(rf"\s*(?:0[xX]\w+|\d\d:\d\d:\d\d(?:\.\d+)?|{_NUMBER}|\w+|\S)|\s+")
_ANY_NUMBER = re.compile(rf"\s*(?<![A-Za-z_]){_NUMBER}")
_EXACT_DIGITS = 15  # of a double
_MIN_DIGITS_FOR_A_FLIP = 3

Lines = Sequence[str]


@dataclass(frozen=True)
class Leeway:
    tolerance: float = 0
    is_derived: bool = False  # from the kernels' results, which differ by rounding alone


def _tokens(line: str) -> list[str]:
    return [each.strip() for each in _TOKEN.findall(line.rstrip())]


def shape_of(line: str) -> str:
    return _ANY_NUMBER.sub("#", line)


def _value(token: str) -> float | None:
    is_too_long = token.lstrip("+-").isdigit() and len(token) > _EXACT_DIGITS
    return float(token) if _ANY_NUMBER.fullmatch(token) and not is_too_long else None


def _identities(lines: Lines) -> Iterator[tuple[str, int]]:
    """Each line's shape, and how many had it before."""
    counts: Counter[str] = Counter()
    for shape in map(shape_of, lines):
        yield shape, counts[shape]
        counts[shape] += 1


def _aligned(lines: Lines, others: Lines) -> Lines:
    """For each line, its counterpart among the others, or else itself."""
    if len(lines) == len(others):
        return others
    known = dict(zip(_identities(others), others, strict=True))
    return [known.get(identity, line) for identity, line in zip(_identities(lines), lines, strict=True)]


def _rewritten_line(line: str, before: str, after: str) -> str:
    tokens, old, new = (_TOKEN.findall(each) for each in (line, before, after))
    if len(tokens) != len(old):
        return line
    one_by_one = [(at, at + 1, [token]) for at, token in enumerate(new)]
    for start, end, others in reversed(one_by_one if len(old) == len(new) else replacements(old, new)):
        if tokens[start:end] == old[start:end]:
            tokens[start:end] = others
    return "".join(tokens)


def rewritten(lines: Lines, before: Lines, after: Lines) -> Lines:
    """With the changes from `before` to `after`, wherever the lines have the same words as `before`."""
    if before == after or lines == before:
        return after if lines == before else lines
    pairs = zip(_identities(before), before, _aligned(before, after), strict=True)
    changes = {identity: (old, new) for identity, old, new in pairs if old != new}
    return [
        _rewritten_line(line, *changes[identity]) if identity in changes else line
        for identity, line in zip(_identities(lines), lines, strict=True)
    ]


def _incidental_cause(expected: str, found: str, others: Witnesses[str]) -> Tolerance | None:
    """A number that the clock changes only a little, as it does a date, may not be far off in the port either."""
    for varied, token in others:
        if varied in INCIDENTAL and token != expected:
            one, other, seen = map(_value, (expected, found, token))
            if one is None or other is None or seen is None or varied is not Varied.CLOCK:
                return INCIDENTAL[varied]
            change = abs(seen - one)
            if not math.isfinite(change) or 2 * change > max(abs(one), abs(seen)):
                return INCIDENTAL[varied]
            if abs(other - one) <= SPREADS * change:
                return INCIDENTAL[varied]
    return None


def _differ_in_last_digit(one: str, other: str) -> bool:
    first, second = Decimal(one), Decimal(other)
    if not (first.is_finite() and second.is_finite() and "." in one and "." in other):
        return False
    finer = min((first, second), key=lambda each: int(each.as_tuple().exponent)).as_tuple()
    is_count = first == first.to_integral_value() and second == second.to_integral_value()
    is_fine = len(finer.digits) >= _MIN_DIGITS_FOR_A_FLIP or int(finer.exponent) <= -_MIN_DIGITS_FOR_A_FLIP
    return is_fine and not is_count and abs(first - second) <= Decimal(1).scaleb(int(finer.exponent))


class _Comparer:
    def __init__(self, leeway: Leeway) -> None:
        self.used: set[Tolerance] = set()
        self._leeway = leeway
        # By the shape of their lines: a line's index, then the baseline's number, the port's, and the experiments'.
        self._numbers: dict[str, list[list[float]]] = defaultdict(list)

    def _line(self, index: int, expected: str, found: str, witnesses: Witnesses[str]) -> Iterator[Mismatch]:
        ones, others = _tokens(expected), _tokens(found)
        seen = [(varied, ones if line == expected else _tokens(line)) for varied, line in witnesses]
        is_reshaped = any(len(tokens) != len(ones) for _, tokens in seen)
        if len(ones) != len(others) or ones == others:  # spaces may draw a picture
            yield Mismatch(index, is_doubtful=is_reshaped or any(line == found for _, line in witnesses))
            return
        for at in (at for at, token in enumerate(ones) if token != others[at]):
            tokens = [(varied, each[at] if len(each) == len(ones) else ones[at]) for varied, each in seen]
            one, other = _value(ones[at]), _value(others[at])
            samples = [_value(each) for each in results_of(tokens, Varied.ORDER, Varied.ROUNDING)]
            is_unexplained = any(each != ones[at] for each in results_of(tokens, Varied.CLOCK, Varied.CYCLE_COUNTER))
            if cause := _incidental_cause(ones[at], others[at], tokens):
                self.used.add(cause)
            elif one is None or other is None or None in samples or is_reshaped or is_unexplained:
                yield Mismatch(index, is_doubtful=is_reshaped or any(each != ones[at] for _, each in tokens))
            elif self._leeway.is_derived and _differ_in_last_digit(ones[at], others[at]):
                self.used.add(Tolerance.ROUNDING)
            else:
                self._numbers[shape_of(expected)].append([index, one, other, *(each or 0 for each in samples)])

    def _of_numbers(self) -> Iterator[Mismatch]:
        for rows in self._numbers.values():
            indexes, expected, found, *samples = np.ascontiguousarray(np.array(rows).T)
            tolerance, is_derived = self._leeway.tolerance, self._leeway.is_derived
            each = compare_numbers(
                expected, found, samples, PRINTED, self.used, tolerance=tolerance, is_derived=is_derived
            )
            if each:
                yield replace(each, index=int(indexes[each.index]))

    def first_mismatch(self, expected: Lines, found: Lines, witnesses: Witnesses[Lines]) -> Mismatch | None:
        aligned = [(varied, _aligned(expected, lines)) for varied, lines in witnesses]
        differing = (index for index, (one, other) in enumerate(zip(expected, found, strict=False)) if one != other)
        of_words = worst(
            mismatch
            for index in differing
            for mismatch in self._line(index, expected[index], found[index], [(a, b[index]) for a, b in aligned])
        )
        mismatches = [*filter(None, [of_words]), *self._of_numbers()]
        if len(expected) != len(found):
            mismatches.append(Mismatch(min(len(expected), len(found))))
            if any(len(lines) != len(expected) for _, lines in witnesses):
                return replace(min(mismatches, key=lambda each: each.index), is_doubtful=True)
        return worst(sorted(mismatches, key=lambda each: each.index))


def _moved_span(expected: Lines, witnesses: Witnesses[Lines]) -> slice | None:
    """Where an experiment gives the same lines in another order."""
    moved: list[int] = []
    for lines in (each for each in results_of(witnesses, Varied.ORDER, Varied.CLOCK) if len(each) == len(expected)):
        ones, others = set(expected), set(lines)
        found = [
            at for at, line in enumerate(lines) if line != expected[at] and line in ones and expected[at] in others
        ]
        if Counter(expected[at] for at in found) == Counter(lines[at] for at in found):
            moved += found
    return slice(min(moved), max(moved) + 1) if moved else None


def _sorted_in(span: slice, lines: Lines) -> Lines:
    return [*lines[: span.start], *sorted(lines[span], key=lambda line: (shape_of(line), line)), *lines[span.stop :]]


def compare_lines(
    expected: Lines, found: Lines, witnesses: Witnesses[Lines], leeway: Leeway, used: set[Tolerance]
) -> Mismatch | None:
    mismatch = (comparer := _Comparer(leeway)).first_mismatch(expected, found, witnesses)
    if mismatch and len(expected) == len(found) and (span := _moved_span(expected, witnesses)):
        in_order = [(varied, _sorted_in(span, lines)) for varied, lines in witnesses]
        left = (comparer := _Comparer(leeway)).first_mismatch(
            _sorted_in(span, expected), _sorted_in(span, found), in_order
        )
        comparer.used.add(Tolerance.ORDER)
        known = set(expected)
        index = next((at for at in range(mismatch.index, len(found)) if found[at] not in known), mismatch.index)
        mismatch = left and replace(left, index=index)
    if mismatch is None:
        used |= comparer.used
    return mismatch
