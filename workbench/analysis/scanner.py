"""Keeps every file's analysis current, in the background."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from workbench.analysis.passes import TokenReport, TypeReport, token_pass, type_pass, unreadable
from workbench.analysis.pool import Pool
from workbench.model import Finding
from workbench.projects.kinds import is_build_file, projects_in
from workbench.rules.context import Context, Setup
from workbench.source.includes import reach
from workbench.source.tree import GPU_SUFFIXES, SOURCE_SUFFIXES, UNIT_SUFFIXES, Stamp, Tree, is_compat, is_inside
from workbench.toolchain.libclang import why_no_parsing

TOKEN_SECONDS = 60
PARSE_SECONDS = 90


@dataclass(frozen=True)
class Progress:
    files: int = 0
    files_left: int = 0
    units: int = 0
    units_left: int = 0

    @property
    def is_done(self) -> bool:
        return not (self.files_left or self.units_left)

    def __str__(self) -> str:
        if self.files_left:
            return f"Reading: {self.files - self.files_left} of {self.files} files"
        return f"Parsing: {max(self.units - self.units_left, 0)} of {self.units} files"


class Scanner:
    def __init__(self, setup: Setup, on_change: Callable[[], None], *, quick: bool) -> None:
        self.setup = setup
        self.version = 0  # rises whenever the findings may have changed
        self._on_change = on_change
        self._quick = quick
        # Apart, so that a rescan never waits behind a slow parse.
        self._token_pool = Pool(TOKEN_SECONDS, size=4, tasks_per_worker=30)
        self._type_pool = Pool(PARSE_SECONDS)
        self._changed = threading.Condition()
        self._stamps: dict[str, Stamp] = {}
        self._tokens: dict[str, TokenReport] = {}
        self._types: dict[str, TypeReport] = {}
        self._reading: dict[str, Future[TokenReport]] = {}
        self._parsing: dict[str, Future[TypeReport]] = {}
        self._to_parse: set[str] = set()
        self._tree = Tree(setup.root, setup.paths)
        self._is_holding = False
        self._closed = False

    def update(self, setup: Setup) -> None:
        """Analyses what is new or has changed on disk, and whatever depends on that."""
        tree = self._tree.with_paths(setup.paths)
        wanted = {path for path in setup.paths if is_inside(path, setup.scope) and _is_analysed(path)}
        wanted = {path for path in wanted if not setup.policy.excludes(path)}
        if setup.scope:
            wanted.update(path for project in projects_in(tree, setup.scope) for path in project.named_files())
        with self._changed:
            old, self.setup, self._tree = self.setup, setup, tree
            wanted.update(self._stamps.keys() & setup.paths)
            changed = {path for path in wanted if path not in self._stamps or self._stamps[path] != tree.stamp(path)}
            gone = self._stamps.keys() - wanted
            new_header = self._stamps and any(not path.endswith(UNIT_SUFFIXES) for path in wanted - self._stamps.keys())
            if new_header or _options(old) != _options(setup):
                changed = wanted
            affected = reach(self._dependents(changed | gone), self._includes_of)
            affected += (
                path for path, report in self._tokens.items() if not report.leans_on.isdisjoint(changed | gone)
            )
            for path in gone:
                for table in (self._stamps, self._tokens, self._types, self._reading, self._parsing):
                    table.pop(path, None)
            for path in sorted(set(affected) - gone, key=lambda path: (not path.endswith(GPU_SUFFIXES), path)):
                self._read(path)
            self._to_parse.update(self._dependents(changed | gone))
            self._parse_when_read()
            self.version += 1
        self._on_change()

    def _includes_of(self, path: str) -> list[str]:
        return list(self._tokens[path].includes) if path in self._tokens else []

    def _dependents(self, paths: Iterable[str]) -> list[str]:
        includers = defaultdict(list)
        for path, report in self._tokens.items():
            for included in report.includes:
                includers[included].append(path)
        return reach(paths, includers.__getitem__)

    def _read(self, path: str) -> None:
        self._stamps[path] = self._tree.stamp(path)
        self._start(self._reading, self._token_pool, token_pass, path, self._was_read)

    def _start(
        self,
        running: dict[str, Future[Any]],
        pool: Pool,
        task: Any,
        path: str,
        done: Callable[..., None],
        priority: int = 1,
    ) -> None:
        outdated = running.get(path)
        future = running[path] = pool.submit(lambda: self.setup, task, path, priority=priority)
        if outdated:
            outdated.cancel()
        future.add_done_callback(partial(self._finished, running, path, done))

    def _finished(
        self, running: dict[str, Future[Any]], path: str, done: Callable[..., None], future: Future[Any]
    ) -> None:
        with self._changed:
            if self._closed or running.get(path) is not future:
                return
            del running[path]
            done(path, future)
            self.version += 1
            self._changed.notify_all()
        self._on_change()

    def _was_read(self, path: str, future: Future[TokenReport]) -> None:
        if error := future.exception():
            reason = f"{path} could not be analysed ({error}): port it by hand, and please report this"
            self._tokens[path] = unreadable(path, reason, Context(self.setup, self._tree))
        else:
            self._tokens[path] = future.result()
        for included in self._tokens[path].includes:
            if included not in self._stamps:  # from outside the opened folder, or with an unusual name
                self._read(included)
        self._parse_when_read()

    def _parse_when_read(self) -> None:
        if self._reading or self._is_holding:
            return
        paths, self._to_parse = self._to_parse, set()
        if self.why_not_parsed() is None:
            units = sorted(filter(self._is_gpu_unit, paths))
            for path in units:
                self._start(self._parsing, self._type_pool, type_pass, path, self._was_parsed, priority=len(units))

    @contextmanager
    def parsing(self, *, is_held: bool) -> Iterator[None]:
        """During a run of commits, each would start the libclang pass over the same files again."""
        with self._changed:
            was_holding, self._is_holding = self._is_holding, is_held
            self._parse_when_read()
        try:
            yield
        finally:
            with self._changed:
                self._is_holding = was_holding
                self._parse_when_read()

    def _is_gpu_unit(self, path: str) -> bool:
        if path not in self._tokens or not path.endswith(UNIT_SUFFIXES) or path.endswith(".c"):
            return False
        reports = (self._tokens.get(other, TokenReport()) for other in reach([path], self._includes_of))
        return path.endswith(GPU_SUFFIXES) or any(report.is_gpu_code for report in reports)

    def _was_parsed(self, path: str, future: Future[TypeReport]) -> None:
        error = future.exception()
        self._types[path] = TypeReport(remark=f"libclang failed: {error}") if error else future.result()

    def why_not_parsed(self) -> str | None:
        return "a quick scan" if self._quick else why_no_parsing(self.setup.toolchain)

    def wait(self, paths: Iterable[str] | None = None, timeout: float | None = None) -> bool:
        """Until all is analysed, or all that bears on these files. With no files: until the token pass is done."""
        with self._changed:
            units = None if paths is None else set(self._dependents(paths))

            def is_done() -> bool:
                parsing = self._parsing.keys() if units is None else self._parsing.keys() & units
                return self._closed or not (self._reading or parsing)

            return self._changed.wait_for(is_done, timeout)

    def findings(self) -> list[Finding]:
        with self._changed:
            # A header's findings come once from each file that includes it.
            typed = {finding.id: finding for report in self._types.values() for finding in report.findings}
            # Where both passes find the same, the token pass is the sooner to follow an edit.
            return [*(typed | {each.id: each for report in self._tokens.values() for each in report.findings}).values()]

    def progress(self) -> Progress:
        with self._changed:
            units = len(self._types.keys() | self._parsing.keys())
            return Progress(len(self._stamps), len(self._reading), units, len(self._parsing) or self._is_holding)

    def paths(self) -> list[str]:
        with self._changed:
            return sorted(self._stamps)

    def depths(self, paths: Iterable[str]) -> dict[str, str]:
        """How deeply each file was analysed, and why not deeper."""
        with self._changed:
            parsed_with = {header: unit for unit in self._types for header in reach([unit], self._includes_of)}
            return {path: self._depth(path, path if path in self._types else parsed_with.get(path)) for path in paths}

    def _depth(self, path: str, unit: str | None) -> str:
        if path not in self._tokens:
            return "not analysed"
        if is_build_file(path):
            return "read as text"
        if why_not := self.why_not_parsed():
            return f"tokens only: {why_not}"
        if unit is None:
            return (
                "tokens only: libclang is on its way"
                if self._parsing or self._reading
                else "tokens only: no GPU code uses it"
            )
        report = self._types[unit]
        if not report.parsed:
            return f"tokens only: {report.remark}"
        return f"tokens, and types in part: {report.remark}" if report.remark and unit == path else "tokens and types"

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._token_pool.close()
        self._type_pool.close()


def _is_analysed(path: str) -> bool:
    return (path.endswith(SOURCE_SUFFIXES) or is_build_file(path)) and not is_compat(path)


def _options(setup: Setup) -> tuple[object, ...]:
    return setup.style, setup.targets, setup.toolchain, setup.database, setup.is_torch
