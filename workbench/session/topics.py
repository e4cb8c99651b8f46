"""Sorts a port's commits into those that a maintainer wants to read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.analysis.registry import all_rules
from workbench.buildsys.kinds import is_build_file
from workbench.model import Style
from workbench.session.workspace import Workspace
from workbench.text.paths import COMPAT_FOLDER, is_about_building, is_compat
from workbench.vcs.command import nul_separated
from workbench.vcs.diffs import tree_diff
from workbench.vcs.identity import name_of
from workbench.vcs.regrouping import Topic
from workbench.vcs.trailers import (
    MARKER,
    PORTED_FROM,
    compose_message,
    trailer_values,
    with_co_authors,
    without_trailers,
)

_WHOLE = "Add support for AMD GPUs, through HIP"
_HEADERS = {
    Style.DUAL: (
        "Add the headers that let CUDA code compile with HIP",
        "The sources keep CUDA's names. hip_compat/ maps those that they use to HIP's, and supplies what HIP lacks.",
    ),
    Style.CONVERT: ("Use HIP's names and headers", "hip_compat/ supplies what HIP lacks, where anything is."),
}
_BUILD = {
    Style.DUAL: (
        "Build for AMD GPUs when USE_HIP is set",
        "The flags for nvcc are translated as the build runs, so there is no second list of flags or sources to keep. "
        "Without the switch, none of this is read.",
    ),
    Style.CONVERT: ("Build with HIP's compiler", ""),
}
_BUILD_PARTS = re.compile(rf"{COMPAT_FOLDER}/(?:bin/|cmake/|translate\Z|with-hip\Z|.*\.(?:mk|cmake|sh)\Z)")
_MAX_SUBJECT = 72


class _Commit(NamedTuple):
    id: str
    name: str
    address: str
    date: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def people(self) -> list[str]:
        return [f"{self.name} <{self.address}>", *re.findall(r"(?m)^Co-authored-by: (.*)", self.message)]


def _is_for_the_build(path: str) -> bool:
    return is_build_file(path) or (is_compat(path) and bool(_BUILD_PARTS.search(path)))


def _commits(workspace: Workspace, base: str) -> Iterator[_Commit]:
    """Without those that take another back, and those that were taken back."""
    undone = {each.id for each in workspace.history.commits if each.is_reverted or each.reverts}
    undone -= {patch.commit.id for patch in workspace.history.standing if patch.commit}
    options = (
        "-z",
        "--reverse",
        "--topo-order",
        "--no-merges",
        "--no-show-signature",
        "--format=%H%x1f%an%x1f%ae%x1f%aI%x1f%B",
    )
    log = nul_separated(workspace.repository.git("log", *options, f"{base}..HEAD", "--"))
    return (commit for row in log if (commit := _Commit(*row.split("\x1f", 4))).id not in undone)


class _Messages:
    def __init__(self, workspace: Workspace, base: str, *, has_trailers: bool) -> None:
        self._base = base
        self._style, self._author, self._has_trailers = workspace.style, workspace.repository.author, has_trailers

    def of(self, subject: str, paragraphs: Iterable[str], commits: Sequence[_Commit]) -> str:
        rules = dict.fromkeys(rule for each in commits for rule in trailer_values(each.message, "Rule"))
        message = compose_message(subject, list(paragraphs), style=self._style, rules=list(rules))
        others = dict.fromkeys(
            person for each in commits for person in each.people if name_of(person) != name_of(self._author)
        )
        message = message if self._has_trailers else f"{without_trailers(message)}\n"
        return with_co_authors(f"{message}{PORTED_FROM}: {self._base}\n", others)


def topics_of(workspace: Workspace, base: str, *, is_one_commit: bool, has_trailers: bool) -> list[Topic]:
    """Headers, each kind of fix and each commit of a person's own, the build, and last what tells of the build."""
    rules, style, messages = all_rules(), workspace.style, _Messages(workspace, base, has_trailers=has_trailers)
    commits = list(_commits(workspace, base))
    by_rule: dict[str, list[_Commit]] = {}
    renames: list[_Commit] = []
    for commit in commits:
        own = [rules[name] for name in trailer_values(commit.message, "Rule") if name in rules]
        is_generated = len(own) == 1 and commit.message.count(MARKER) == 1 and "Hipwb-Style" in commit.message
        if is_generated and own[0].mechanical:
            renames.append(commit)
        else:
            by_rule.setdefault(own[0].commit_subject(style) if is_generated else commit.id, []).append(commit)
    fixes = []
    for key, group in by_rule.items():
        first, ids = group[0], [each.id for each in group]
        if key == first.id:
            message = first.message if has_trailers else without_trailers(first.message)
            fixes.append(Topic(message, ids, author=(first.name, first.address, first.date)))
        else:
            subject = first.subject if len({each.subject for each in group}) == 1 else key.removeprefix("Fix for HIP: ")
            reason = rules[trailer_values(first.message, "Rule")[0]].reason
            fixes.append(Topic(messages.of(subject[:_MAX_SUBJECT], [reason], group), ids))
    if is_one_commit:
        reasons = [_HEADERS[style][1], _BUILD[style][1]] * any(map(is_compat, workspace.tree.paths))
        return [Topic(messages.of(_WHOLE, reasons, commits), owns=lambda _: True)]
    headers = Topic(
        messages.of(_HEADERS[style][0], _HEADERS[style][1:], renames),
        [each.id for each in renames],
        lambda path: is_compat(path) and not _is_for_the_build(path),
    )
    build = Topic(messages.of(_BUILD[style][0], _BUILD[style][1:], commits), owns=_is_for_the_build)
    telling = [each for each in fixes if _only_tells(workspace, each)]
    return [headers, *(each for each in fixes if each not in telling), build, *telling]


def _only_tells(workspace: Workspace, topic: Topic) -> bool:
    diffs = (diff for commit in topic.commits for diff in tree_diff(workspace.repository, f"{commit}^", commit))
    return all(is_about_building(each.path) for each in diffs)
