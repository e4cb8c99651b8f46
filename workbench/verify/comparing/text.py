"""Compares what two runs have printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest

from workbench.verify.comparing.result import Allowance
from workbench.verify.comparing.rounding import FLOAT, MAX_SPREAD, SPREADS

_NUMBER = re.compile(
    r"(?<![\w.])(?:0x[\da-f]+\b|\d+:\d\d(?::\d\d)?(?:\.\d+)?|[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|inf\b|nan\b))",
    re.IGNORECASE,
)
_TIME_UNIT = re.compile(
    r"\s*[(\[]?(?:[mnuµ]?s(?:ecs?)?|(?:milli|micro|nano)? ?sec(?:ond)?s?|min(?:ute)?s?|cycles|clocks|ticks|fps"
    r"|[kmgt]?fl?op/?s?|[kmgt]ops|(?:\w+ ?){1,2}(?:/ ?|per )(?:[mu]?s|sec(?:ond)?))\b(?!\s*[=:\[])[)\]]?",
    re.IGNORECASE,
)
_TIME_LABEL = re.compile(
    r"\btim(?:e|ing)\b|time\W*\Z|elapsed|duration|latency|\btook\b|bandwidth|throughput|speed|perf|fl?ops|\bfps\b"
    r"|\bclocks?\b|cycles|[(\[](?:[mnu]?s|sec\w*)[)\]]|/s(?:ec)?\b|\bper sec",
    re.IGNORECASE,
)
_DEVICE_WORDS = (
    r"capability|\bcompute\b|\bSMs?\b|\bCUs?\b|\bMPs?\b|multi-? ?processors?|compute units|\bcores\b|bus width|version"
    r"|(?:warp|wave(?:front)?)[ _]?(?:size|width)|\blanes\b|\b(?:warps|waves|wavefronts)\b|\b[KMGT]i?B(?:ytes)?\b"
    r"|(?:total|free|available|global|constant)\b.*\bmem|shared mem\w* per|\bregisters\b|\bcache\b|\b[MG]Hz\b"
    r"|occupancy|priority|(?:grid|block) size|\blaunch"
)
_DEVICE_LABEL = re.compile(rf"(?:{_DEVICE_WORDS})[a-z :]{{0,24}}\W*\Z", re.IGNORECASE)
_DEVICE_UNIT = re.compile(rf"[\s)-]*(?:CUDA |streaming )?(?:{_DEVICE_WORDS})", re.IGNORECASE)
_DEVICE_NAME = re.compile(
    r"Model of an (?:NVIDIA H100|AMD Instinct MI\d+X?|AMD Radeon \w+ W?\d+(?: XTX?)?)|\b(?:gfx[\da-f]{3,4}|sm_\d+)\b"
    r"(?::(?:sramecc|xnack)[+-])*"
)
# Programs name a GPU's generation after its compute capability, so even the words of such a line differ.
_NAMES_A_GENERATION = re.compile(r"compute capabilit|\bSM \d+\.\d", re.IGNORECASE)
_RESULT_LABEL = re.compile(r"\b(?:sum|total|count|result|value|checksum|errors?|expected|got)\W*\Z", re.IGNORECASE)
_CONTINUES = re.compile(r"(?i)(?:[^a-z]|\b(?:[a-z]|to|min|max|avg|mean|low|high)\b)*")  # a list of like numbers
_ERROR_LABEL = re.compile(r"err|diff|norm|resid|delta|rmse|deviation", re.IGNORECASE)
_NEGLIGIBLE_ERROR = Decimal("1e-3")
_HOST_ADDRESS = re.compile(r"0x[57][\da-f]{11}|\d+:.*")  # or a time of day


@dataclass(frozen=True)
class Number:
    text: str
    label: str  # what stands before it
    allowance: Allowance | None  # that covers any value

    @property
    def value(self) -> Decimal | None:
        """None for a whole number, which no rounding has touched."""
        is_fraction = re.fullmatch(r"[-+]?[\d.]*(?:\.\d*|e[-+]?\d+)", self.text, re.IGNORECASE)
        return Decimal(self.text) if is_fraction else None


@dataclass(frozen=True)
class Line:
    shape: str  # its words
    numbers: tuple[Number, ...]

    @classmethod
    def of(cls, text: str) -> "Line":
        text = _DEVICE_NAME.sub("GPU", text)
        numbers: list[Number] = []
        words, end = [], 0
        for found in _NUMBER.finditer(text):
            if found.start() < end:
                continue
            label, unit = text[end : found.start()], _TIME_UNIT.match(text, found.end())
            earlier = numbers[-1].allowance if numbers and _CONTINUES.fullmatch(label) else None
            allowance = Allowance.TIMINGS if unit else _allowance(found, label[-60:]) or earlier
            numbers.append(Number(found[0], label, allowance))
            words.append(label)
            end = (unit or found).end()
        return cls("#".join("".join(each.split()) for each in (*words, text[end:])), tuple(numbers))

    @property
    def key(self) -> tuple[str, list[str]]:
        return self.shape, [each.text for each in self.numbers if not each.allowance]


def _allowance(number: re.Match[str], label: str) -> Allowance | None:
    if _HOST_ADDRESS.fullmatch(number[0]):
        return Allowance.TIMINGS
    if _RESULT_LABEL.search(label) and not re.search(r"(?i)time", label):
        return None
    if _TIME_LABEL.search(label):
        return Allowance.TIMINGS
    return Allowance.DEVICE if _DEVICE_LABEL.search(label) or _DEVICE_UNIT.match(number.string, number.end()) else None


def _is_rounding(one: Number, other: Number, spread: Decimal) -> bool:
    if one.value is None and other.value is None:
        return False
    try:
        first, second = Decimal(one.text), Decimal(other.text)
    except ArithmeticError:
        return False
    if not (first.is_finite() and second.is_finite()):
        return False
    size = max(abs(first), abs(second))
    if first == first.to_integral_value() and second == second.to_integral_value() and size < FLOAT.exact_below:
        return first == second
    last_digit = min(Decimal(1).scaleb(int(each.as_tuple().exponent)) for each in (first, second))
    allowed = max(Decimal(FLOAT.tolerance) * size, min(last_digit, size / 50 + Decimal("1e-5")), SPREADS * spread)
    return abs(first - second) <= allowed or (size < _NEGLIGIBLE_ERROR and bool(_ERROR_LABEL.search(one.label)))


class TextComparison:
    def __init__(self, expected: Sequence[str], again: Sequence[str] | None, *, data_varies: bool = False) -> None:
        """`again` is the reference's text from a second execution."""
        self._expected = expected
        self._spreads: dict[tuple[str, int], Decimal] = {}  # by a line's shape, and a number's position in it
        self._varying: set[tuple[str, int]] = set()
        self._varying_lines: set[str] = set()
        self.is_unsteady = again is not None and len(again) != len(expected)
        pairs = () if again is None or self.is_unsteady else zip(expected, again, strict=True)
        is_rearranged = again is not None and self._keys(expected) == self._keys(again)
        for one, other in () if is_rearranged else pairs:
            if one != other:
                self._note_variation(one, Line.of(one), Line.of(other), data_varies=data_varies)

    @staticmethod
    def _keys(lines: Sequence[str]) -> list[tuple[str, list[str]]]:
        return sorted(Line.of(each).key for each in lines)

    def _note_variation(self, text: str, one: Line, other: Line, *, data_varies: bool) -> None:
        if one.shape != other.shape:
            self._varying_lines.add(text)
            return
        for position, (first, second) in enumerate(zip(one.numbers, other.numbers, strict=True)):
            if first.text == second.text:
                continue
            key, values = (one.shape, position), (first.value, second.value)
            spread = abs(values[0] - values[1]) if values[0] and values[1] else None
            # Where the data is steady, a number that varies is a measurement, however little it does.
            if data_varies and spread is not None and spread <= Decimal(MAX_SPREAD) * abs(values[0] or Decimal(0)):
                self._spreads[key] = max(spread, self._spreads.get(key, spread))
            else:
                self._varying.add(key)

    def _allowances(self, expected: str, found: str) -> set[Allowance] | None:
        """None where the lines differ."""
        one, other = Line.of(expected), Line.of(found)
        if one.shape != other.shape and _NAMES_A_GENERATION.search(expected) and _NAMES_A_GENERATION.search(found):
            return {Allowance.DEVICE}
        if one.shape != other.shape:
            return {Allowance.TIMINGS} if expected in self._varying_lines else None
        used = {Allowance.DEVICE} if _DEVICE_NAME.search(expected) else set()
        for position, (first, second) in enumerate(zip(one.numbers, other.numbers, strict=True)):
            if first.text == second.text or {first.text.lower(), second.text.lower()} == {"nan", "-nan"}:
                continue
            if allowance := first.allowance or second.allowance:
                used.add(allowance)
            elif _is_rounding(first, second, self._spreads.get((one.shape, position), Decimal(0))):
                used.add(Allowance.ROUNDING)
            elif (one.shape, position) in self._varying:
                used.add(Allowance.TIMINGS)
            else:
                return None
        return used

    def _first_unequal(self, expected: Sequence[str], found: Sequence[str], used: set[Allowance]) -> int | None:
        allowances: set[Allowance] = set()
        for index, (one, other) in enumerate(zip_longest(expected, found)):
            if one != other:
                if one is None or other is None or (more := self._allowances(one, other)) is None:
                    return index
                allowances |= more
        used |= allowances
        return None

    def first_difference(self, found: Sequence[str], used: set[Allowance], *, is_ordered: bool = False) -> int | None:
        """The index of a line. Lines that kernels or threads print come in any order."""
        index = self._first_unequal(self._expected, found, used)
        if index is None or is_ordered or len(found) != len(self._expected):
            return index
        one, other = (sorted(lines[index:], key=lambda text: Line.of(text).key) for lines in (self._expected, found))
        if self._first_unequal(one, other, used) is not None:
            return index
        used.add(Allowance.ORDER)
        return None
