"""The token pass and the libclang pass. They run in worker processes."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from workbench.analysis.identity import with_ids
from workbench.analysis.registry import rules_with
from workbench.buildsys.kinds import is_build_file
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding
from workbench.rules.api.context import Context, Setup
from workbench.rules.api.parsing import parse
from workbench.rules.build_files.unreadable_file import UnreadableFile
from workbench.storage import cache
from workbench.text.file import digest
from workbench.text.paths import is_compat
from workbench.text.tree import UnreadableError, stamp_of

Job = str  # of the token pass: a file's path, or a project's folder with a slash after it


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    dependencies: frozenset[str] = frozenset()  # the files that it was made from, beyond what the includes tell


@dataclass(frozen=True)
class TokenReport(Report):
    includes: tuple[str, ...] = ()
    is_gpu_code: bool = False


@dataclass(frozen=True)
class TypeReport(Report):
    parsed: bool = False
    remark: str = ""  # why it was not parsed, or only in part
    lacks_a_header: bool = False

    @property
    def is_shallow(self) -> bool:
        """An error costs only its own statement, and most are those that the port is there to mend."""
        return self.lacks_a_header or (bool(self.remark) and not self.parsed)


def is_project(job: Job) -> bool:
    return job.endswith("/")


def unreadable(path: str, reason: str, context: Context) -> TokenReport:
    finding = UnreadableFile().for_file(path, reason, is_build_file=is_build_file(path))
    return TokenReport(reported([finding], context))


def reported(findings: Iterable[Finding], context: Context) -> tuple[Finding, ...]:
    wanted = context.policy.without_silenced(with_ids(findings, context.tree), context.tree)
    return tuple(context.policy.without_vendored_edits(wanted))


def token_pass(context: Context, jobs: Sequence[Job]) -> list[TokenReport]:
    """Neighbouring files come together, and share what is worked out about their headers."""
    for_sources = context.for_new_job()
    with context.tree.held_still():
        return [
            _in_project(job[:-1], context.for_new_job())
            if is_project(job)
            else _in_file(job, context.for_new_job() if is_build_file(job) else for_sources)
            for job in jobs
        ]


def token_pass_with(context: Context, setup: Setup, texts: Mapping[str, str], jobs: Sequence[Job]) -> list[TokenReport]:
    """As it will be once those texts are written."""
    return token_pass(Context(setup, context.tree.with_texts(texts)), jobs)


def _in_project(folder: str, context: Context) -> TokenReport:
    findings = reported(
        (each for rule in rules_with("in_project", context) for each in rule.in_project(folder, context)), context
    )
    # A changed build file outdates everything anyway.
    return TokenReport(findings, frozenset(filterfalse(is_build_file, context.tree.touched)))


def _in_file(path: str, context: Context) -> TokenReport:
    context.tree.touched.clear()
    try:
        source = context.tree.read(path)
    except UnreadableError as error:
        return unreadable(path, str(error), context)
    if source is None:
        return TokenReport()
    if is_build_file(path):
        found = (each for rule in rules_with("in_build_file", context) for each in rule.in_build_file(source, context))
        return TokenReport(reported(found, context), frozenset(context.tree.touched))
    findings = reported(_in_source(source, context), context)
    has_kernels = source.has_any("__global__") and "__global__" in source.statements
    is_gpu_code = bool(findings) or has_kernels or any(each.header.startswith("hip/") for each in source.includes)
    dependencies = frozenset(filter(is_compat, context.tree.touched))
    return TokenReport(findings, dependencies, tuple(context.graph.included_by(path)), is_gpu_code)


def _in_source(source: SourceFile, context: Context) -> Iterator[Finding]:
    for rule in rules_with("in_source", context):
        if not rule.keywords or source.has_any(*rule.keywords):
            yield from rule.in_source(source, context)


def type_pass(context: Context, paths: Sequence[str]) -> list[TypeReport]:
    return [_in_unit(path, context.for_new_job()) for path in paths]


def _cache_entry(path: str, context: Context) -> tuple[Path, str]:
    return cache.cache_of(context.tree.root) / "types" / digest(path), cache.key_of(
        *(context.options, context.preprocessor.amd_macros, context.flags.flags(path)),
        *(context.compat.folder(path), context.build_files.project_folder(path), context.graph.closure([path])),
    )


def remember_failure(path: str, report: TypeReport, context: Context) -> None:
    """So that the next command does not wait for the same."""
    versions = {name: _version(name, context) for name in context.graph.closure([path])}
    cache.store(*_cache_entry(path, context), [(report, versions)])


def _in_unit(path: str, context: Context) -> TypeReport:
    """From the cache, while the flags and the content of every file that was read stay the same."""
    file, key = _cache_entry(path, context)
    for report, versions in cache.load(file, key):
        if all(_version(name, context) == version for name, version in versions.items()):
            assert isinstance(report, TypeReport)
            return report
    versions = {name: _version(name, context) for name in context.graph.closure([path])}
    if (unit := parse(path, context, is_precompiled=True)) is None:
        return TypeReport()
    errors = unit.errors(unit.host)
    findings = reported(
        (each for rule in rules_with("in_unit", context) for each in rule.in_unit(unit, context)), context
    )
    missing = [each for each in errors if "file not found" in each.spelling]
    remark = "".join(f"line {each.location.line}: {each.spelling}" for each in (missing or errors)[:1])
    inputs = (
        context.tree.touched | unit.inputs() | {place for each in missing for place in _places_for(each, path, context)}
    )
    dependencies = frozenset(name for name in inputs if name[0] != "/")
    report = TypeReport(findings, dependencies, parsed=True, remark=remark, lacks_a_header=bool(missing))
    # The versions from before the parse win: a file that was saved meanwhile must not pass for parsed.
    cache.store(file, key, [(report, {name: _version(name, context) for name in inputs} | versions)])
    return report


def _places_for(missing: Any, path: str, context: Context) -> list[str]:
    """Where a header that was not found may yet appear, also as a file that git does not track."""
    header, includer = missing.spelling.split("'")[1], missing.location.file
    beside = [posixpath.dirname(includer.name)] if includer else []
    return [posixpath.join(folder, header) for folder in (*beside, *context.flags.flags(path).include_folders)]


def _version(name: str, context: Context) -> object:
    return stamp_of(name) if name.startswith("/") else context.tree.summary(name, digest)
