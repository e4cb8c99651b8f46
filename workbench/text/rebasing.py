"""Moves fixes past the changes that were made since they were computed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

from workbench.model import Edit, Fix
from workbench.text.changes import Change
from workbench.text.file import digest


class _Step(NamedTuple):
    """From one version of a file to the next."""

    starts: list[int]
    ends: list[int]
    shifts: list[int]  # after none of its edits, after the first, and so on
    result: str  # a digest


class Trail:
    def __init__(self) -> None:
        self._steps: dict[tuple[str, str], _Step] = {}  # by the path, and the digest before

    def add(self, changes: Iterable[Change]) -> None:
        for change in (each for each in changes if each.edits):
            edits, result = change.edits, digest(change.after or "")
            growths = (len(edit.text) - (edit.end - edit.start) for edit in edits)
            self._steps.pop((change.path, result), None)  # back at an earlier version: no circle
            self._steps[change.path, edits[0].basis] = _Step(
                [edit.start for edit in edits], [edit.end for edit in edits], [0, *accumulate(growths)], result
            )

    def carried(self, fix: Fix, goes_first: Callable[[Edit], bool] = lambda _: False) -> Fix | None:
        """None where one of its edits meets a change. An insertion that `goes_first` may share its spot."""
        edits = []
        for edit in fix.edits:
            start, end, basis = edit.start, edit.end, edit.basis
            while step := self._steps.get((edit.path, basis)):
                before = bisect_right(step.ends, start)
                if start == end and before and step.starts[before - 1] == start:
                    if not goes_first(edit):
                        return None
                    before = bisect_left(step.starts, start)
                elif before < len(step.starts) and step.starts[before] < end:
                    return None
                start, end, basis = start + step.shifts[before], end + step.shifts[before], step.result
            edits.append(edit if basis == edit.basis else Edit(edit.path, start, end, edit.text, basis))
        is_same = all(one is other for one, other in zip(edits, fix.edits, strict=True))
        return fix if is_same else Fix(fix.title, fix.safety, tuple(edits), fix.supplies, fix.look_at)
