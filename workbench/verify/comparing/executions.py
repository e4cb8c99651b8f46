"""Compares all that the host has seen: data copied back, files written, output and exit status."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.storage.settings import Criteria
from workbench.text.file import decode
from workbench.triage.logs.lines import without_escapes
from workbench.verify.comparing.copies import CopyComparer, Tracers, mapped
from workbench.verify.comparing.data import Circumstances, compare_data
from workbench.verify.comparing.numbers import DOUBLE, FLOAT, number_types
from workbench.verify.comparing.result import Comparison, Difference, Observed, Tolerance, Varied
from workbench.verify.comparing.text import Leeway, Lines, compare_lines, rewritten
from workbench.verify.execution import Execution

_SNIFFED_BYTES = 8000
_SHOWN_CHARACTERS = 120

Finder = Callable[[Execution], Path | None]  # of one file, in any execution


@dataclass(frozen=True)
class Evidence:
    """The baseline's execution, and the experiments on it."""

    base: Execution
    witnesses: tuple[tuple[Varied, Execution], ...] = ()
    redescribed: tuple[tuple[Execution, Execution], ...] = ()  # each before and after the device has changed
    tracers: Tracers | None = None


def _written(name: str, execution: Execution) -> Path | None:
    return execution.files.get(name)


def _is_text(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.read(_SNIFFED_BYTES)
    return b"\0" not in start and len(decode(start).encode(errors="ignore")) >= len(start) * 7 // 8


def heeded_lines(file: Path, execution: Execution, ignored: Sequence[str]) -> dict[int, str]:
    """By their numbers."""
    lines = dict(enumerate(decode(file.read_bytes()).replace(execution.prefix, "").removesuffix("\n").split("\n"), 1))
    for pattern in map(re.compile, ignored):
        lines = {at: line for at, line in lines.items() if not pattern.search(without_escapes(line).rstrip("\r"))}
    return lines if file.stat().st_size else {}


def _quoted(lines: Lines, index: int, others: Lines) -> str:
    """Of a long line, the part where they differ."""
    if index >= len(lines):
        return "nothing"
    line, other = (without_escapes("".join(each[index : index + 1])).strip() for each in (lines, others))
    parting = next((at for at, pair in enumerate(zip(line, other, strict=False)) if len(set(pair)) > 1), 0)
    start = max(parting - _SHOWN_CHARACTERS // 2, 0) * (len(line) > _SHOWN_CHARACTERS)
    return f"“{'…' * bool(start)}{line[start : start + _SHOWN_CHARACTERS]}”"


def _first(differences: Iterable[Difference]) -> list[Difference]:
    """A doubtful one only where there is no other."""
    doubtful = []
    for each in differences:
        if not each.is_doubtful:
            return [each]
        doubtful.append(each)
    return doubtful[:1]


class _HostComparer:
    def __init__(
        self, evidence: Evidence, found: Execution, ignored: Sequence[str], circumstances: Circumstances, leeway: Leeway
    ) -> None:
        self.used: set[Tolerance] = set()
        self._evidence, self._found, self._ignored = evidence, found, ignored
        self._circumstances, self._leeway = circumstances, leeway

    def files(self) -> Iterator[Difference]:
        expected, found = self._evidence.base.files, self._found.files
        for name in sorted(expected.keys() | found.keys()):
            if name in expected and name in found:
                yield from self._file(Observed.FILE, name, partial(_written, name))
            else:
                one, other = ("written" if name in each else "not written" for each in (expected, found))
                is_doubtful = any(each.files.keys() != expected.keys() for _, each in self._evidence.witnesses)
                yield Difference(Observed.FILE, one, other, name, is_doubtful=is_doubtful)

    def output(self) -> Iterator[Difference]:
        return self._file(Observed.OUTPUT, "", lambda each: each.output)

    def _file(self, observed: Observed, name: str, find: Finder) -> Iterator[Difference]:
        one, other = find(self._evidence.base), find(self._found)
        assert one is not None
        assert other is not None
        if np.array_equal(expected := mapped(one), found := mapped(other)):
            return
        if _is_text(one) and _is_text(other):
            yield from self._text(observed, name, find)
            return
        witnesses = [(varied, mapped(file)) for varied, each in self._evidence.witnesses if (file := find(each))]
        if each := compare_data(expected, found, witnesses, self._circumstances, self.used):
            doubts = each.is_doubtful, each.is_near, each.relative
            yield Difference(observed, each.expected, each.found, name, None, None, 0, *doubts)

    def _text(self, observed: Observed, name: str, find: Finder) -> Iterator[Difference]:
        def numbered(execution: Execution, ignored: Sequence[str] = self._ignored) -> dict[int, str]:
            return heeded_lines(file, execution, ignored) if (file := find(execution)) else {}

        def lines(execution: Execution) -> Lines:
            return list(numbered(execution).values())

        def on_the_ports_device(text: Lines) -> Lines:
            for before, after in changes:
                text = rewritten(text, before, after)
            return text

        evidence = self._evidence
        changes = [(lines(before), lines(after)) for before, after in evidence.redescribed]
        own, found = lines(evidence.base), numbered(self._found)
        expected, others = on_the_ports_device(own), list(found.values())
        if self._ignored:
            heeded, whole = (own, others), (numbered(each, ()).values() for each in (evidence.base, self._found))
            left_out = [set(all_lines).difference(kept) for all_lines, kept in zip(whole, heeded, strict=True)]
            self.used |= {Tolerance.IGNORED_LINES} if left_out[0] != left_out[1] else set()
        witnesses = [(varied, on_the_ports_device(lines(each))) for varied, each in evidence.witnesses if find(each)]
        if (each := compare_lines(expected, others, witnesses, self._leeway, self.used)) is None:
            self.used |= {Tolerance.DEVICE} if expected != own else set()
            return
        texts = _quoted(expected, each.index, others), _quoted(others, each.index, expected)
        number = [*found, max(found, default=0) + 1][each.index]
        yield Difference(observed, *texts, name, number, None, 0, each.is_doubtful, each.is_near, each.relative)


def compare_executions(evidence: Evidence, found: Execution, criteria: Criteria) -> Comparison:
    """The first difference of each kind."""
    base, kernels = evidence.base, [*evidence.base.events.kernels, *found.events.kernels]
    # A library's calls have no sites.
    types = number_types(site.type for each in kernels for site in each.map.sites) if kernels else [FLOAT, DOUBLE]
    circumstances = Circumstances((base.like.unwritten, found.like.unwritten), types, criteria.tolerance or 0)
    copies = CopyComparer((base, found), evidence.witnesses, circumstances, evidence.tracers)
    differences = [] if found.is_on_gpu else _first(copies.differences())
    is_rounded = Tolerance.ROUNDING in copies.used and base.device_results[1] == found.device_results[1]
    leeway = Leeway(circumstances.tolerance, is_derived=is_rounded and not differences)
    host = _HostComparer(evidence, found, criteria.ignore_lines, replace(circumstances, types=copies.types), leeway)
    differences += [*_first(host.files()), *_first(host.output())]
    if base.status != found.status:
        is_doubtful = any(each.status == found.status for _, each in evidence.witnesses)
        differences.append(Difference(Observed.STATUS, str(base.status), str(found.status), is_doubtful=is_doubtful))
    return Comparison(differences, copies.used | host.used, copies.unwritten[:1])
