"""Keeps every file's analysis current, in the background."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse

from workbench.analysis.depth import Depth
from workbench.analysis.job_queue import JobQueue
from workbench.analysis.passes import (
    Job,
    Report,
    TokenReport,
    TypeReport,
    is_project,
    remember_failure,
    token_pass,
    token_pass_with,
    type_pass,
    unreadable,
)
from workbench.analysis.pool import Pool, WorkerError, WorkerTimeoutError
from workbench.analysis.results import Results, cache_file, files_to_analyse, surroundings_of
from workbench.buildsys.kinds import is_build_file
from workbench.cxx.tree import Tree
from workbench.jobs import result_of, wait_for
from workbench.model import Finding
from workbench.rules.api.context import Context, Setup
from workbench.storage import cache
from workbench.text.paths import SOURCE_SUFFIXES, is_about_building, is_compat
from workbench.toolchain.parser import why_no_parsing

TOKEN_SECONDS = 60
PARSE_SECONDS = 90
_BYTES_IN_A_BATCH = 2**18
_FEW_JOBS = 200
_TINY_PROJECT = 40  # sources


@dataclass(frozen=True)
class Progress:
    files: int = 0
    files_left: int = 0
    units: int = 0
    units_left: int = 0

    @property
    def is_done(self) -> bool:
        return not (self.files_left or self.units_left)

    @property
    def counted(self) -> tuple[str, int, int]:
        if self.files_left:
            return "Reading", self.files - self.files_left, self.files
        return "Parsing", max(self.units - self.units_left, 0), self.units

    def __str__(self) -> str:
        return "{}: {} of {} files".format(*self.counted)


class Scanner:
    def __init__(self, setup: Setup, tree: Tree, on_change: Callable[[], None], *, quick: bool) -> None:
        self.setup = setup
        self.version = 0  # rises whenever the findings may have changed
        self._context = Context(setup, tree)
        self._on_change = on_change
        self._quick = quick
        self._changed = threading.Condition()
        self._results = Results()
        self._failed: set[Job] = set()  # another run may fare better, so these are not stored
        self._is_stored = True
        self._is_fresh = True  # the first whole pass is stored at once, and later changes on closing
        self._closed = False
        self._waiting = 0  # threads
        # Apart, so that a rescan never waits behind a slow parse.
        readers, parsers = (Pool(each, is_awaited=lambda: self._waiting > 0) for each in (TOKEN_SECONDS, PARSE_SECONDS))
        self._readers = readers
        self._reading = JobQueue(readers, self._changed, self._send_to_read, self._were_read, self._weight)
        self._parsing = JobQueue(parsers, self._changed, self._send_to_parse, self._was_parsed)
        self._to_parse: set[str] = set()  # until the token pass has told which of them are GPU code
        self._is_holding = False
        self._in_view: str | None = None

    def update(self, setup: Setup, tree: Tree) -> None:
        """Analyses what is new or has changed on disk, and whatever depends on that."""
        context, surroundings = Context(setup, tree), surroundings_of(setup, tree)
        recalled = None if self._results.surroundings else Results.recalled(setup, surroundings)
        wanted = files_to_analyse(context)
        with self._changed:
            results = self._results = recalled or self._results
            is_all_outdated = results.surroundings != surroundings
            self.setup, self._context, results.surroundings = setup, context, surroundings
            # Those that were met through an #include.
            wanted.update(path for path in results.closure(wanted) if path in tree.paths)
            jobs = wanted | self._projects_of(wanted)
            stamps = {path: tree.stamp(path) for path in (*wanted, *tree.compat_files)}
            changed = {path for path, _ in stamps.items() ^ results.stamps.items()}
            outdated = results.jobs_outdated_by(changed) & jobs
            self._to_parse |= wanted if recalled or is_all_outdated else results.units_outdated_by(changed)
            for gone in {*results.tokens, *self._reading.unfinished} - jobs:
                results.drop(gone)
                self._reading.forget(gone)
                self._parsing.forget(gone)
            results.stamps = stamps
            is_small = results.tokens and len(changed) <= _FEW_JOBS
            self._read(
                jobs if is_all_outdated else outdated | (jobs - results.tokens.keys() - self._reading.unfinished)
            )
            self._hurry(changed & jobs if is_small else ())
        self._on_change()

    def take_in(self, saved: Collection[str]) -> bool:
        """The short way for a few saved sources, which need not wait for a look at the whole repository.

        Returns whether any has changed.
        """
        with self._changed:
            results, tree = self._results, self._context.tree
            known = (path for path in saved if path in results.tokens and not is_build_file(path))
            stamps = {path: stamp for path in known if (stamp := tree.stamp(path)) != results.stamps.get(path)}
            if not stamps:
                return False
            results.stamps |= stamps
            self.setup = replace(self.setup)  # a new setup makes the workers forget what they have worked out
            self._to_parse |= results.units_outdated_by(stamps)
            self._read(results.jobs_outdated_by(stamps))
            self._hurry(stamps)
        self._on_change()
        return True

    def look_at(self, path: str) -> None:
        """The file in front of the user goes first."""
        with self._changed:
            if path != self._in_view:
                self._in_view = path
                self._hurry([path])

    def _projects_of(self, paths: Iterable[str]) -> set[Job]:
        return {f"{self._context.build_files.project_folder(path)}/" for path in paths if not is_build_file(path)}

    def _weight(self, job: Job) -> float:
        """As a share of one batch. A tiny project's own job has all its weight, so no batch ends inside it."""
        if is_project(job):
            weighed = self._sources_in(job[:-1]) if self._is_tiny(job[:-1]) else []
        elif self._is_tiny(self._context.build_files.project_folder(job)):
            return 1 / _FEW_JOBS
        else:
            weighed = [job]
        sizes = (stamp[2] for path in weighed if (stamp := self._results.stamps.get(path)))
        return (sum(sizes) + 2**11 * self._size_of(job)) / _BYTES_IN_A_BATCH

    def _is_tiny(self, folder: str) -> bool:
        return 0 < len(self._sources_in(folder)) <= _TINY_PROJECT

    def _sources_in(self, folder: str) -> list[str]:
        return self._context.shared(("sources in", folder), lambda: self._context.tree.under(folder, SOURCE_SUFFIXES))

    def _size_of(self, job: Job) -> int:
        """In files."""
        return len(self._sources_in(job[:-1])) if is_project(job) else 1

    def _order(self, job: Job) -> tuple[bool, str]:
        """A small project's own job follows its files, which the worker then has at hand. A large one starts early."""
        return self._size_of(job) <= _FEW_JOBS, job.lstrip("/") + "\uffff" * is_project(job)

    def _read(self, jobs: Collection[Job]) -> None:
        self._reading.add(sorted(jobs, key=self._order))
        self._is_stored = self._is_stored and not jobs
        self.version += 1

    def _hurry(self, paths: Collection[str]) -> None:
        """Puts files first, with one GPU source for each, and starts whatever can start."""
        self._reading.put_first(paths)
        if len(paths) < _FEW_JOBS and not (self._is_holding or self.why_not_parsed()):
            results = self._results
            units = (next(filter(results.is_gpu_unit, results.dependents([path])), None) for path in paths)
            self._parse_first([unit for unit in units if unit])
        self._go_on()

    def _parse_first(self, units: Collection[str]) -> None:
        self._parsing.add(self._to_parse.intersection(units))
        self._to_parse.difference_update(units)
        self._parsing.put_first(units)

    def _go_on(self) -> None:
        if not (self._reading.unfinished or self._is_holding):
            paths, self._to_parse = self._to_parse, set()
            if self.why_not_parsed() is None:
                units = set(filter(self._results.is_gpu_unit, paths))
                for path in paths - units:
                    self._results.types.pop(path, None)
                self._parsing.add(sorted(units))
                self._parsing.put_first(self._results.dependents([self._in_view])[:_FEW_JOBS] if self._in_view else ())
        if not self._closed:
            self._reading.start()
            self._parsing.start()
        self._changed.notify_all()

    def _send_to_read(self, pool: Pool, jobs: list[Job]) -> Future[list[TokenReport]]:
        return pool.submit(lambda: self.setup, token_pass, jobs, more_seconds=sum(map(self._size_of, jobs)) / 10)

    def _send_to_parse(self, pool: Pool, paths: list[str]) -> Future[list[TypeReport]]:
        return pool.submit(lambda: self.setup, type_pass, paths)

    def _were_read(self, outcomes: dict[Job, TokenReport | BaseException]) -> None:
        results = self._results
        for job, report in outcomes.items():
            self._failed.discard(job)
            if isinstance(report, BaseException):
                self._failed.add(job)
                path = job.rstrip("/") or "."
                reason = f"{path} could not be analysed ({report}): port it by hand, and please report this"
                report = unreadable(path, reason, self._context)
            earlier = results.tokens.get(job)
            results.put(job, report)
            # From outside the opened folder, or with an unusual name.
            if unknown := [path for path in report.includes if path not in results.stamps]:
                results.stamps |= {path: self._context.tree.stamp(path) for path in unknown}
                self._read([*unknown, *self._projects_of(unknown) - results.tokens.keys()])
            if earlier and earlier.includes != report.includes:
                seen_with_it = results.closure(results.dependents([job]))
                self._read({*seen_with_it, *results.jobs_leaning_on(seen_with_it)} - {job})
        self._after_results()

    def _was_parsed(self, outcomes: dict[str, TypeReport | BaseException]) -> None:
        for path, report in outcomes.items():
            self._results.types[path] = (
                report if isinstance(report, TypeReport) else TypeReport(remark=f"libclang failed: {report}")
            )
            if isinstance(report, WorkerTimeoutError):
                remember_failure(path, self._results.types[path], self._context.for_new_job())
        self._after_results()

    def _after_results(self) -> None:
        self.version += 1
        if self._is_fresh and not self._reading.unfinished:
            self._is_fresh = False
            self._store()
        self._go_on()
        self._on_change()

    def _store(self) -> None:
        """The program does not end before the thread has."""
        if not (self._is_stored or self._reading.unfinished):
            self._is_stored = True
            parts = self._results.snapshot(without=self._failed)
            threading.Thread(
                target=cache.store, args=[cache_file(self.setup), self._results.surroundings, parts], daemon=False
            ).start()

    @contextmanager
    def parsing(self, *, is_held: bool) -> Iterator[None]:
        """During a run of commits, each would start the libclang pass over the same files again."""
        with self._changed:
            was_holding, self._is_holding = self._is_holding, is_held
            self._go_on()
        try:
            yield
        finally:
            with self._changed:
                self._is_holding = was_holding
                self._go_on()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For the same reason: only what somebody waits for is analysed."""
        with self._changed:
            self._reading.is_paused = self._parsing.is_paused = True
            self._parsing.interrupt()
        try:
            with self.parsing(is_held=True):
                yield
        finally:
            with self._changed:
                self._reading.is_paused = self._parsing.is_paused = False
                self._go_on()

    def why_not_parsed(self) -> str | None:
        return "a quick scan" if self._quick else why_no_parsing(self.setup.toolchain)

    def wait(self, timeout: float | None = None, *, with_types: bool = True) -> bool:
        """Until all is analysed."""
        with self._changed:
            return self._wait_until(
                lambda: not (self._reading.unfinished or (with_types and self._parsing.unfinished)), timeout
            )

    def wait_for(self, paths: Collection[str], *, with_types: bool) -> None:
        """Until these files' findings are current, however much else is left to do."""
        with self._changed:
            jobs = {*paths, *self._results.jobs_leaning_on(paths)}
            self._reading.put_first(jobs)
            self._go_on()
            wait_for(partial(self._wait_until, lambda: self._reading.unfinished.isdisjoint(jobs)))
            if with_types and not self.why_not_parsed():
                units = set(filter(self._results.is_gpu_unit, self._results.dependents(paths)))
                self._parse_first(units)
                self._go_on()
                wait_for(partial(self._wait_until, lambda: self._parsing.unfinished.isdisjoint(units)))

    def rests_on(self, paths: Collection[str], changed: Collection[str]) -> bool:
        """Whether changing those files may change the findings in these."""
        if any(is_build_file(each) or is_about_building(each) for each in filterfalse(is_compat, changed)):
            return True
        with self._changed:
            results = self._results
            jobs = {*paths, *results.jobs_leaning_on(paths)}
            return not jobs.isdisjoint(results.jobs_outdated_by(changed) | results.units_outdated_by(changed))

    def found_again(self, ids: Set[str], texts: Mapping[str, str]) -> list[Finding]:
        """Those findings, as they will be once the texts are written. Empty unless all are the token pass's."""
        with self._changed:
            reports = self._results.tokens.items()
            by_id = {each.id: job for job, report in reports for each in report.findings if each.id in ids}
        if len(by_id) < len(ids):
            return []
        with suppress(WorkerError):
            jobs = sorted(set(by_id.values()))
            future = self._readers.submit(lambda: self.setup, token_pass_with, self.setup, texts, jobs)
            return [each for report in result_of(future) for each in report.findings if each.id in ids]
        return []

    def settle(self, ids: Collection[str], paths: Collection[str]) -> None:
        """After a commit to these files. Where the rescan is short, it is waited for; its findings go at once."""
        with self._changed:
            if len(self._reading.unfinished) <= _FEW_JOBS and not self._reading.is_paused:
                self._wait_until(lambda: not self._reading.unfinished)
            self._results.leave_out(ids, paths, self._reading.unfinished, self._to_parse | self._parsing.unfinished)
            self.version += 1
        self._on_change()

    def _wait_until(self, is_done: Callable[[], bool], timeout: float | None = None) -> bool:
        self._waiting += 1
        try:
            return self._changed.wait_for(lambda: self._closed or is_done(), timeout)
        finally:
            self._waiting -= 1

    def reports(self) -> tuple[list[Report], list[Report]]:
        """Of the token pass, and of libclang's."""
        with self._changed:
            return list(self._results.tokens.values()), list(self._results.types.values())

    def progress(self) -> Progress:
        with self._changed:
            files, parsing = len(self.paths()), self._parsing.unfinished
            units = len(self._results.types.keys() | parsing)
            return Progress(files, min(len(self._reading.unfinished), files), units, len(parsing) or self._is_holding)

    def paths(self) -> set[str]:
        with self._changed:
            return self._results.stamps.keys() - self._context.tree.compat_files

    def depths(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: str(depth) for path, depth in self.depth_of(paths).items()}

    def shallow_units(self) -> dict[str, Depth]:
        with self._changed:
            return self.depth_of([path for path, report in self._results.types.items() if report.is_shallow])

    def depth_of(self, paths: Iterable[str]) -> dict[str, Depth]:
        with self._changed:
            is_busy = bool(self._parsing.unfinished or self._reading.unfinished)
            return {path: self._results.depth(path, self.why_not_parsed(), is_busy=is_busy) for path in sorted(paths)}

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._store()
            self._reading.close()
            self._parsing.close()
            self._changed.notify_all()
