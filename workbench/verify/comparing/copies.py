"""Compares the device memory that two executions have handed to the host, copy by copy."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.emulator.retarget.abi import PAGE_BYTES
from workbench.verify.comparing import layouts
from workbench.verify.comparing.data import Circumstances, compare_data, readings_of
from workbench.verify.comparing.layouts import Stores
from workbench.verify.comparing.numbers import Values
from workbench.verify.comparing.result import INCIDENTAL, Difference, Mismatch, Observed, Tolerance, Witnesses
from workbench.verify.events import Copy
from workbench.verify.execution import Execution

_MAX_LAYOUT_BYTES = 2**24


@dataclass(frozen=True)
class Tracers:
    """They execute a run again, to see who has written a copy."""

    of_baseline: Callable[[Copy], list[Stores]]
    of_port: Callable[[Copy], list[Stores]]


def mapped(file: Path, offset: int = 0, size: int | None = None) -> Values:
    size = file.stat().st_size if size is None else size
    return np.asarray(np.memmap(file, np.uint8, "r", offset, (size,))) if size else np.zeros(0, np.uint8)


def bytes_of(copy: Copy, stride: int) -> Values:
    """One page of `stride`, which is no less than the copy's own."""
    starts = range(0, copy.size, copy.stride * PAGE_BYTES)
    kept = mapped(copy.file, copy.offset, (len(starts) - 1) * PAGE_BYTES + min(PAGE_BYTES, copy.size - starts[-1]))
    if stride == copy.stride:
        return kept
    step = stride // copy.stride * PAGE_BYTES
    return np.concatenate([kept[start : start + PAGE_BYTES] for start in range(0, len(kept), step)])


def _is_threaded(copies: Sequence[Copy]) -> bool:
    """Threads of one process, which may take any order."""
    return len({(each.file, each.thread) for each in copies}) > len({each.file for each in copies})


def _paired(expected: Sequence[Copy], found: Sequence[Copy]) -> dict[int, int]:
    """As indexes. Where one has more copies, only as far as both have gone the same way."""
    if len(expected) == len(found):
        return {index: index for index in range(len(expected))}
    pairs = enumerate(zip(expected, found, strict=False))
    parted = (at for at, (one, other) in pairs if (one.size, one.launches) != (other.size, other.launches))
    return {index: index for index in range(next(parted, min(len(expected), len(found))))}


def _paired_in_any_order(expected: Sequence[Copy], found: Sequence[Copy]) -> dict[int, int]:
    """Those that have no equal."""
    indexes = []
    for copies, others in ((expected, found), (found, expected)):
        spare = Counter(each.digest for each in others)
        indexes.append([at for at, each in enumerate(copies) if not _take(spare, each.digest)])
        indexes[-1].sort(key=[each.size for each in copies].__getitem__)
    return dict(zip(*indexes, strict=False))


def _take(spare: Counter[int], digest: int) -> bool:
    spare[digest] -= 1
    return spare[digest] >= 0


class CopyComparer:
    def __init__(
        self,
        runs: tuple[Execution, Execution],
        witnesses: Witnesses[Execution],
        circumstances: Circumstances,
        tracers: Tracers | None,
    ) -> None:
        self.used: set[Tolerance] = set()
        self.unwritten: list[Difference] = []  # copies that are equal but for memory that no run has written
        self.types = circumstances.types  # fewer, where the stores have shown which is meant
        self._base, self._port = runs
        self._circumstances = circumstances
        self._tracers = tracers
        copies = ((varied, each.events.copies) for varied, each in witnesses if varied not in INCIDENTAL)
        self._witnesses = [(varied, each, _paired(self._base.events.copies, each)) for varied, each in copies]

    def differences(self) -> Iterator[Difference]:
        expected, found = self._base.events.copies, self._port.events.copies
        if [each.digest for each in expected] == [each.digest for each in found]:
            return
        is_threaded = _is_threaded(expected) or len({each.file for each in expected}) > 1
        if is_threaded and self._base.device_results[0] == self._port.device_results[0]:
            self.used.add(Tolerance.ORDER)
            return
        pairs = (_paired_in_any_order if _is_threaded(expected) else _paired)(expected, found)
        compared = set()
        for index, other_index in pairs.items():
            one, other = expected[index], found[other_index]
            if one.digest != other.digest and (one.digest, other.digest) not in compared:
                compared.add((one.digest, other.digest))
                if each := self._difference(index, one, other):
                    is_unsure = _is_threaded(expected) and len(pairs) > 1
                    yield replace(each, is_doubtful=True) if is_unsure else each
        if len(expected) != len(found) and self._base.status == self._port.status:
            yield Difference(Observed.COPY, f"{len(expected):,} copies", f"{len(found):,} copies", is_doubtful=True)

    def _difference(self, index: int, one: Copy, other: Copy) -> Difference | None:
        seen = [(varied, copies[pairs[index]]) for varied, copies, pairs in self._witnesses if index in pairs]
        stride = max(each.stride for each in (one, other, *(copy for _, copy in seen)))
        expected, found = bytes_of(one, stride), bytes_of(other, stride)
        witnesses = [(varied, bytes_of(copy, stride)) for varied, copy in seen]
        mismatch = compare_data(expected, found, witnesses, self._circumstances, used := set[Tolerance]())
        if mismatch and one.place and other.place:
            mismatch = self._by_stores(mismatch, (one, other), (expected, found), witnesses, used)
        self.used |= used
        if Tolerance.UNWRITTEN in used:
            fresh = "never written either, but zero" if self._base.like.is_cuda else "never written either"
            self.unwritten.append(Difference(Observed.COPY, fresh, "in part never written", location=other.location))
        if mismatch is None and stride > 1:
            texts = "too large to keep whole", "not equal to it"
            return Difference(Observed.COPY, *texts, location=other.location, is_doubtful=True)
        if mismatch is None:
            return None
        offset = mismatch.index // PAGE_BYTES * stride * PAGE_BYTES + mismatch.index % PAGE_BYTES
        at, place = (offset, other.place_at(offset)) if one.size == other.size else (None, 0)
        doubts = mismatch.is_doubtful or one.size != other.size, mismatch.is_near, mismatch.relative
        return Difference(Observed.COPY, mismatch.expected, mismatch.found, "", at, other.location, place, *doubts)

    def _by_stores(
        self,
        mismatch: Mismatch,
        copies: tuple[Copy, Copy],
        data: tuple[Values, Values],
        witnesses: Witnesses[Values],
        used: set[Tolerance],
    ) -> Mismatch | None:
        """Once more, with the type that the kernels have stored, and then with a value for each warp."""
        if self._tracers is None:
            return mismatch
        (one, other), (expected, found), circumstances = copies, data, self._circumstances
        if len(readings := readings_of(expected, circumstances.types)) > 1:
            stored = {kind for each in self._tracers.of_baseline(one) for kind in each.types}
            sizes = {kind.size for kind in stored}  # the optimiser stores floats as integers where it only moves them
            if meant := [each for each in readings if each in stored] or [
                each for each in readings if each.size in sizes
            ]:
                self.types = meant
                circumstances = replace(circumstances, types=meant)
                if (retyped := compare_data(expected, found, witnesses, circumstances, used)) is None:
                    return None
                mismatch = retyped
        is_whole = all(each.stride == 1 and each.width == each.size <= _MAX_LAYOUT_BYTES for each in copies)
        lanes = self._base.like.lanes, self._port.like.lanes
        if is_whole and lanes == (32, 64) and len(expected) == one.size and layouts.may_follow_width(expected, found):
            stores = self._tracers.of_baseline(one), self._tracers.of_port(other)
            for kind, relayout in layouts.relayouts(*stores, expected, found):
                relaid = [(varied, relayout(each)) for varied, each in witnesses if len(each) == len(expected)]
                typed, tolerances = replace(circumstances, types=[kind]), {Tolerance.LAYOUT}
                if (left := compare_data(relayout(expected), found, relaid, typed, tolerances)) is None:
                    used |= tolerances
                    return None
                if left.is_near:
                    mismatch = replace(mismatch, is_near=True, is_doubtful=mismatch.is_doubtful or left.is_doubtful)
        return mismatch
