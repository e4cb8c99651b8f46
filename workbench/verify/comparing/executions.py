"""Compares all that the host has seen: data copied back, files written, output and exit status."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from workbench.triage.logs.lines import log_lines
from workbench.verify.comparing.data import Circumstances, compare_data
from workbench.verify.comparing.result import Allowance, Comparison, Difference, Observed
from workbench.verify.comparing.rounding import DOUBLE, FLOAT, HALF, Values, float_types
from workbench.verify.comparing.text import TextComparison
from workbench.verify.events import Copy
from workbench.verify.execution import Execution
from workbench.verify.retarget.abi import PAGE_BYTES

_SNIFFED_BYTES = 8000
_NOTHING = "nothing"


def _mapped(file: Path, offset: int, size: int) -> Values:
    return np.memmap(file, np.uint8, "r", offset, (size,)) if size else np.zeros(0, np.uint8)


def _bytes_of(copy: Copy, stride: int) -> Values:
    """One page of `stride`, which is no less than the copy's own."""
    starts = range(0, copy.size, copy.stride * PAGE_BYTES)
    kept = _mapped(copy.file, copy.offset, (len(starts) - 1) * PAGE_BYTES + min(PAGE_BYTES, copy.size - starts[-1]))
    if stride == copy.stride:
        return kept
    step = stride // copy.stride * PAGE_BYTES
    return np.concatenate([kept[start : start + PAGE_BYTES] for start in range(0, len(kept), step)])


def _paired(expected: Sequence[Copy], found: Sequence[Copy]) -> list[tuple[int, int]]:
    """As indexes. A loop that runs until it converges, or for some time, leaves only its last copies comparable."""
    if len(expected) == len(found):
        return [(index, index) for index in range(len(expected))]
    last = [{(copy.size, copy.place): index for index, copy in enumerate(each)} for each in (expected, found)]
    return sorted((index, last[1][key]) for key, index in last[0].items() if key in last[1])


def _is_text(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.read(_SNIFFED_BYTES)
    return b"\0" not in start and sum(byte > 127 for byte in start) <= len(start) // 8


def _circumstances(expected: Execution, found: Execution) -> Circumstances:
    kernels = [*expected.events.kernels, *found.events.kernels]
    # A library's calls have no sites.
    kinds = float_types(site.type for each in kernels for site in each.map.sites) if kernels else [FLOAT, DOUBLE, HALF]
    grids = [{each.name: each.grid for each in run.events.kernels} for run in (expected, found)]
    return Circumstances(
        (expected.like.lanes, found.like.lanes),
        (expected.like.unwritten, found.like.unwritten),
        kinds,
        grids_differ=any(grids[1].get(name, grid) != grid for name, grid in grids[0].items()),
    )


class _Comparer:
    def __init__(self, expected: Execution, found: Execution, again: Execution | None) -> None:
        self.used: set[Allowance] = set()
        self.unwritten: list[Difference] = []  # copies that are equal but for memory that no run has written
        self._expected, self._found, self._again = expected, found, again
        self._circumstances = _circumstances(expected, found)

    def copies(self) -> Iterator[Difference]:
        expected, found = self._expected.events.copies, self._found.events.copies
        if self._expected.digests == self._found.digests:
            if [each.digest for each in expected] != [each.digest for each in found]:
                self.used.add(Allowance.ORDER)
            return
        again = self._again.events.copies if self._again else []
        repeats, compared = dict(_paired(expected, again)), set()
        for index, other_index in _paired(expected, found):
            one, other = expected[index], found[other_index]
            if one.digest != other.digest and (one.digest, other.digest) not in compared:
                compared.add((one.digest, other.digest))
                yield from self._copy(one, other, again[repeats[index]] if index in repeats else one)
        if len(expected) != len(found) and self._expected.status == self._found.status:
            if {each.size for each in expected} == {each.size for each in found}:
                self.used.add(Allowance.TIMINGS)
            else:
                yield Difference(Observed.COPY, f"{len(expected):,} copies", f"{len(found):,} copies", is_doubtful=True)

    def _copy(self, one: Copy, other: Copy, again: Copy) -> Iterator[Difference]:
        stride = max(one.stride, other.stride, again.stride)
        expected, found, repeated = (_bytes_of(each, stride) for each in (one, other, again))
        each = compare_data(expected, found, repeated, self._circumstances, used := set[Allowance]())
        self.used |= used
        if Allowance.UNWRITTEN in used:
            fresh = "never written either, but zero" if self._expected.like.is_cuda else "never written either"
            self.unwritten.append(Difference(Observed.COPY, fresh, "in part never written", location=other.location))
        if each:
            offset = each.offset // PAGE_BYTES * stride * PAGE_BYTES + each.offset % PAGE_BYTES
            index, place = (offset, other.place_at(offset)) if one.size == other.size else (None, 0)
            yield Difference(
                Observed.COPY, each.expected, each.found, "", index, other.location, place, each.is_doubtful
            )

    def files(self) -> Iterator[Difference]:
        expected, found = self._expected.files, self._found.files
        again = self._again.files if self._again else expected
        for name in sorted(expected.keys() | found.keys()):
            if name in expected and name in found:
                yield from self._file(name, expected[name], found[name], again.get(name) if self._again else None)
            else:
                one, other = ("written" if name in each else "not written" for each in (expected, found))
                yield Difference(Observed.FILE, one, other, name, is_doubtful=again.keys() != expected.keys())

    def _file(self, name: str, one: Path, other: Path, again: Path | None) -> Iterator[Difference]:
        expected, found, repeated = (_mapped(each, 0, each.stat().st_size) for each in (one, other, again or one))
        if np.array_equal(expected, found):
            return
        if _is_text(one) and _is_text(other):
            lines = [log_lines(each.tobytes()) for each in (expected, found, repeated)]
            yield from self._text(Observed.FILE, name, lines[0], lines[1], lines[2] if again else None)
        elif each := compare_data(expected, found, repeated, self._circumstances, self.used):
            yield Difference(Observed.FILE, each.expected, each.found, name, is_doubtful=len(repeated) != len(expected))

    def output(self) -> Iterator[Difference]:
        again = self._again.output if self._again else None
        return self._text(Observed.OUTPUT, "", self._expected.output, self._found.output, again)

    def _text(
        self, observed: Observed, name: str, expected: Sequence[str], found: Sequence[str], again: Sequence[str] | None
    ) -> Iterator[Difference]:
        runs = self._expected, self._again, self._found
        expected, again, found = (
            [] if run is None or lines is None else [run.without_copy(line) for line in lines]
            for run, lines in zip(runs, (expected, again, found), strict=True)
        )
        data_varies = self._again is not None and self._again.digests != self._expected.digests
        comparison = TextComparison(expected, again or None, data_varies=data_varies)
        if (index := comparison.first_difference(found, self.used, is_ordered=bool(name))) is not None:
            one, other = (f"“{each[index].strip()[:120]}”" if each[index:] else _NOTHING for each in (expected, found))
            yield Difference(observed, one, other, name, index + 1, is_doubtful=comparison.is_unsteady)


def compare_executions(expected: Execution, found: Execution, again: Execution | None = None) -> Comparison:
    """The first difference of each kind. `again` is the reference once more, with its threads in another order."""
    comparer = _Comparer(expected, found, again)
    on_models = not (expected.is_on_gpu or found.is_on_gpu)
    differences = []
    for kind in (comparer.copies() if on_models else iter(()), comparer.files(), comparer.output()):
        doubtful = None
        for each in kind:
            if not each.is_doubtful:
                differences.append(each)
                break
            doubtful = doubtful or each
        else:
            differences += filter(None, [doubtful])
    if expected.status != found.status:
        is_doubtful = again is not None and again.status == found.status
        differences.append(
            Difference(Observed.STATUS, str(expected.status), str(found.status), is_doubtful=is_doubtful)
        )
    if any(not each.is_doubtful for each in differences) and differences[0].observed is not Observed.COPY:
        differences[:0] = comparer.unwritten[:1]  # the host may have used them
    return Comparison(differences, comparer.used)
