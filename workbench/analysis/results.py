"""What the scan has found, and which of it a change on disk outdates."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from workbench.analysis.depth import Depth, Level
from workbench.analysis.passes import Job, Report, TokenReport, TypeReport
from workbench.buildsys.kinds import is_build_file
from workbench.cxx.includes import reach
from workbench.cxx.tree import Tree
from workbench.rules.api.context import Context, Setup
from workbench.storage import cache
from workbench.text.file import digest
from workbench.text.paths import GPU_SUFFIXES, SOURCE_SUFFIXES, UNIT_SUFFIXES, is_about_building, is_compat
from workbench.text.tree import Stamp

_JOBS_IN_A_PART = 64

R = TypeVar("R", bound=Report)


def files_to_analyse(context: Context) -> set[str]:
    tree, scope = context.tree, context.scope
    known = (path for path in tree.under(scope) if path.endswith(SOURCE_SUFFIXES) or is_build_file(path))
    wanted = {path for path in known if not (is_compat(path) or context.policy.excludes(path))}
    return wanted.union(context.build_files.named_files())


def surroundings_of(setup: Setup, tree: Tree) -> str:
    """A key for all that may bear on any file: the options, which files there are, and the build files."""
    own = [path for path in tree.under("") if not is_compat(path)]
    parents = setup.policy.compat_parents(tree)
    # The first hip_compat/ goes where every fix has counted on it, and so changes nothing.
    homes = sorted(parents or {setup.scope})
    read_by_projects = (each for each in own if is_build_file(each) or is_about_building(each))
    stamps = list(map(tree.stamp, read_by_projects))
    return cache.key_of(setup.options, setup.database, setup.verified_with, own, homes, stamps)


class Results:
    def __init__(self) -> None:
        self.surroundings = ""
        self.stamps: dict[str, Stamp] = {}  # of the analysed files and of hip_compat/, from before they were read
        self.tokens: dict[Job, TokenReport] = {}
        self.types: dict[str, TypeReport] = {}
        self._includers: dict[str, set[str]] = defaultdict(set)

    def put(self, job: Job, report: TokenReport) -> None:
        for included in self.includes_of(job):
            self._includers[included].discard(job)
        self.tokens[job] = report
        for included in report.includes:
            self._includers[included].add(job)

    def drop(self, job: Job) -> None:
        self.put(job, TokenReport())
        for table in (self.stamps, self.tokens, self.types):
            table.pop(job, None)

    def includes_of(self, path: str) -> tuple[str, ...]:
        return self.tokens[path].includes if path in self.tokens else ()

    def closure(self, paths: Iterable[str]) -> list[str]:
        """The files, and all that they include."""
        return reach(paths, self.includes_of)

    def dependents(self, paths: Iterable[str]) -> list[str]:
        """The files, and all that include them."""
        return reach(paths, lambda path: sorted(self._includers.get(path, ())))

    def jobs_outdated_by(self, paths: Collection[str]) -> set[Job]:
        """A header is judged together with the files that include it."""
        return {*self.closure(self.dependents(paths)), *self.jobs_leaning_on(paths)}

    def jobs_leaning_on(self, paths: Collection[str]) -> Iterator[Job]:
        return _leaning_on(self.tokens.items(), paths)

    def units_outdated_by(self, paths: Collection[str]) -> set[str]:
        return {*self.dependents(paths), *_leaning_on(self.types.items(), paths)}

    def leave_out(self, ids: Collection[str], changed: Collection[str], unread: set[Job], unparsed: set[str]) -> None:
        """Takes fixed findings out of the reports that are about to be replaced."""
        _leave_out(ids, self.tokens, unread & self.jobs_outdated_by(changed))
        _leave_out(ids, self.types, unparsed & self.units_outdated_by(changed))

    def is_gpu_unit(self, path: str) -> bool:
        if not path.endswith(UNIT_SUFFIXES) or path.endswith(".c") or path not in self.stamps:
            return False
        reports = (self.tokens.get(other, TokenReport()) for other in self.closure([path]))
        return path.endswith(GPU_SUFFIXES) or any(report.is_gpu_code for report in reports)

    def depth(self, path: str, why_not_parsed: str | None, *, is_busy: bool) -> Depth:
        if path not in self.tokens:
            return Depth(Level.NONE)
        if is_build_file(path):
            return Depth(Level.TEXT)
        if why_not_parsed:
            return Depth(Level.TOKENS, why_not_parsed)
        direct = (each for each in (path, *self._includers.get(path, ())) if each in self.types)
        unit = next(direct, None) or next((each for each in self.dependents([path]) if each in self.types), None)
        if unit is None:
            return Depth(Level.TOKENS, "it is waiting to be parsed" if is_busy else "no GPU code uses it")
        report = self.types[unit]
        if not report.parsed:
            return Depth(Level.TOKENS, report.remark)
        return Depth(Level.SOME_TYPES, report.remark) if report.remark and unit == path else Depth(Level.TYPES)

    def snapshot(self, without: Collection[Job]) -> list[object]:
        """Parts for the cache. libclang's results are kept by its workers, file by file."""
        done = [pair for pair in sorted(self.tokens.items()) if pair[0] not in without]
        return [dict(self.stamps), *(done[at : at + _JOBS_IN_A_PART] for at in range(0, len(done), _JOBS_IN_A_PART))]

    @classmethod
    def recalled(cls, setup: Setup, surroundings: str) -> "Results":
        results = cls()
        if parts := cache.load(cache_file(setup), surroundings):
            results.surroundings, results.stamps = surroundings, parts[0]
            for job, report in (pair for part in parts[1:] for pair in part):
                results.put(job, report)
        return results


def cache_file(setup: Setup) -> Path:
    return cache.cache_of(setup.root) / f"tokens-{setup.style}-{digest(setup.scope, 4)}"


def _leaning_on(reports: Iterable[tuple[str, Report]], paths: Collection[str]) -> Iterator[str]:
    wanted = set(paths)
    return (job for job, report in reports if not wanted.isdisjoint(report.dependencies))


def _leave_out(ids: Collection[str], reports: dict[str, R], jobs: set[str]) -> None:
    for job in jobs & reports.keys():
        kept = tuple(finding for finding in reports[job].findings if finding.id not in ids)
        reports[job] = replace(reports[job], findings=kept)
