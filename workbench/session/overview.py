"""The port at a glance: what is done and left, what it needs, and what has been checked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.analysis.depth import Level
from workbench.building.nvidia import NvidiaCheck
from workbench.building.observer import BuildComparison
from workbench.building.records import BuildRecord
from workbench.catalog.by_hand import by_hand
from workbench.catalog.headers import HIP_RUNTIME, PACKAGES, package_for
from workbench.model import Finding, Impact, Style
from workbench.rules.libraries.needs_a_person import NeedsAPerson
from workbench.rules.runtime.device_launch import DeviceLaunch
from workbench.session.verified import Verified
from workbench.session.workspace import Workspace
from workbench.text.paths import SOURCE_SUFFIXES, are_nested, compat_parent, is_translator
from workbench.toolkit.installation import ENTRY
from workbench.vcs.baseline import base_of_port

NOT_TRIED = "native build lines have not been compared with it on these files"


@dataclass(frozen=True)
class Package:
    title: str
    debian: str
    amd: str
    is_installed: bool | None  # None without a toolchain to ask


@dataclass(frozen=True)
class Rewrite:
    """What no fix can port."""

    what: str
    files: int
    lines: int


@dataclass(frozen=True)
class Overview:
    project_kinds: list[str]  # one for each project
    style: Style | None  # none where torch does the renaming
    standing_commits: int
    automatic: list[Finding]
    to_review: list[Finding]
    by_hand: list[Finding]
    hazards: list[Finding]  # among those three
    rewrites: list[Rewrite]
    packages: list[Package]
    parsed_files: int
    partly_parsed_files: int  # libclang met an error in them
    unparsed_files: Counter[str]  # by the reason
    build: BuildRecord | None
    has_changed_since_build: bool
    comparison: BuildComparison | None
    verified: Verified | None
    nvidia: NvidiaCheck | None
    why_carried: str  # where the port carries a translator


def overview_of(workspace: Workspace) -> Overview:
    findings, scanner, record = workspace.listed().open, workspace.scanner, workspace.build_record
    sources = [path for path in scanner.paths() if path.endswith(SOURCE_SUFFIXES)] if scanner else []
    depths = scanner.depth_of(sources).values() if scanner else ()
    unparsed = Counter(depth.reason for depth in depths if depth.level in (Level.NONE, Level.TOKENS))
    return Overview(
        project_kinds=[project.kind for project in workspace.projects],
        style=None if workspace.setup.is_torch else workspace.style,
        standing_commits=sum(commit.is_standing for commit in workspace.history.commits)
        or _rewritten_commits(workspace),
        automatic=[each for each in findings if each.is_safe],
        to_review=[each for each in findings if each.fix and not each.is_safe],
        by_hand=[each for each in findings if not each.fix and each.impact is not Impact.NOTE],
        hazards=workspace.hazards(),
        rewrites=list(_rewrites(workspace, sources)),
        packages=_packages(workspace, sources),
        parsed_files=sum(depth.level is Level.TYPES for depth in depths),
        partly_parsed_files=sum(depth.level is Level.SOME_TYPES for depth in depths),
        unparsed_files=unparsed,
        build=record,
        comparison=workspace.comparison,
        verified=workspace.verified,
        has_changed_since_build=record is not None and not workspace.is_build_current,
        nvidia=workspace.nvidia_check(),
        why_carried=_why_carried(workspace),
    )


def _why_carried(workspace: Workspace) -> str:
    own = [
        path
        for path in workspace.tree.compat_files
        if is_translator(path) and are_nested(compat_parent(path), workspace.scope)
    ]
    if any(path.endswith(ENTRY) for path in own):
        return "this build system knows only nvcc, and its files are not edited"
    return (workspace.why_carried() or NOT_TRIED) if own else ""


def _rewritten_commits(workspace: Workspace) -> int:
    """Of a port whose messages were replaced, as by a squash."""
    base = base_of_port(workspace.repository, workspace.history)
    return int(workspace.repository.git("rev-list", "--count", "--no-merges", f"{base}..HEAD", "--")) if base else 0


def _rewrites(workspace: Workspace, paths: list[str]) -> Iterator[Rewrite]:
    open_ones = [each for each in workspace.listed().open if each.rule in (NeedsAPerson.name, DeviceLaunch.name)]
    for kind in filter(None, dict.fromkeys(by_hand(each.subject) for each in open_ones)):
        sources, pattern = filter(None, map(workspace.tree.get, paths)), re.compile(rf"\b(?:{kind.names})")
        lines = {
            (each.path, each.location(use.start()).line) for each in sources for use in pattern.finditer(each.code)
        }
        yield Rewrite(kind.what, len(dict(lines)), len(lines))
    if launches := [each.location.path for each in open_ones if each.rule == DeviceLaunch.name and each.location]:
        yield Rewrite("launches from device code", len(set(launches)), len(launches))


def _packages(workspace: Workspace, sources: list[str]) -> list[Package]:
    headers = {each.header for path in sources if (source := workspace.tree.get(path)) for each in source.includes}
    keys = dict.fromkeys(filter(None, map(package_for, [HIP_RUNTIME, *sorted(headers)])))
    toolchain = workspace.configuration.toolchain
    return [
        Package(*PACKAGES[key], any(each.startswith(f"{key}/") for each in toolchain.headers) if toolchain else None)
        for key in keys
    ]
