"""Sorts a port's commits into those that a maintainer wants to read."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.analysis.registry import all_rules
from workbench.buildsys.kinds import is_build_file
from workbench.model import Style
from workbench.session.messages import NATIVE_BUILD, subject_for_files
from workbench.session.workspace import Workspace
from workbench.text.lists import named
from workbench.text.paths import is_about_building, is_compat, is_translator
from workbench.toolkit.contents import BY_FILE
from workbench.toolkit.supplies import NAMES_HEADER
from workbench.vcs.command import nul_separated
from workbench.vcs.diffs import NO_FILE, tree_diff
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
    Style.DUAL: "Add the headers that let CUDA code compile with HIP",
    Style.CONVERT: "Use HIP's names and headers",
}
_BUILD = {Style.DUAL: "Build for AMD GPUs when USE_HIP is set", Style.CONVERT: "Build with HIP's compiler"}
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
    def paragraphs(self) -> list[str]:
        """Each item of a list is one too."""
        body = re.sub(r"(?m)^Co-authored-by: .*", "", without_trailers(self.message).partition("\n")[2])
        return [" ".join(each.split()) for each in re.split(r"\n\n|\n(?=- )", body) if each.strip()]

    @property
    def rules(self) -> list[str]:
        return trailer_values(self.message, "Rule")

    @property
    def is_generated(self) -> bool:
        """A squash of several, and an edit that the app has committed, are a person's."""
        return bool(self.rules) and self.message.count(MARKER) == 1 and "Hipwb-Style" in self.message

    @property
    def people(self) -> list[str]:
        return [f"{self.name} <{self.address}>", *re.findall(r"(?m)^Co-authored-by: (.*)", self.message)]


def _is_for_the_build(path: str) -> bool:
    return is_build_file(path) or is_translator(path) or path.endswith(".cmake.in")


def _comes_late(path: str) -> bool:
    return _is_for_the_build(path) or is_about_building(path)


def _commits(workspace: Workspace, base: str) -> Iterator[_Commit]:
    """Without those that take another back, and those that were taken back."""
    undone = {each.id for each in workspace.history.commits if each.is_reverted or each.reverts}
    undone -= {patch.commit.id for patch in workspace.history.standing if patch.commit}
    options = ("-z", "--reverse", "--topo-order", "--no-merges", "--no-show-signature")
    log = workspace.repository.git("log", *options, "--format=%H%x1f%an%x1f%ae%x1f%aI%x1f%B", f"{base}..HEAD", "--")
    return (commit for row in nul_separated(log) if (commit := _Commit(*row.split("\x1f", 4))).id not in undone)


class Topics:
    def __init__(self, workspace: Workspace, base: str, *, has_trailers: bool) -> None:
        self._workspace, self._base, self._has_trailers = workspace, base, has_trailers
        self._commits = list(_commits(workspace, base))
        self._changed = [
            each.path for each in tree_diff(workspace.repository, base, "HEAD") if each.new_mode != NO_FILE
        ]

    def _paths(self, commits: Iterable[_Commit]) -> list[str]:
        diffs = (diff for each in commits for diff in tree_diff(self._workspace.repository, f"{each.id}^", each.id))
        return sorted({each.path for each in diffs})

    def _message(self, subject: str, paragraphs: Iterable[str], commits: Sequence[_Commit]) -> str:
        workspace = self._workspace
        rules = dict.fromkeys(rule for each in commits for rule in each.rules)
        message = compose_message(subject, list(paragraphs), style=workspace.style, rules=list(rules))
        people = (person for each in commits for person in each.people)
        others = dict.fromkeys(each for each in people if name_of(each) != name_of(workspace.repository.author))
        message = message if self._has_trailers else f"{without_trailers(message)}\n"
        return with_co_authors(f"{message}{PORTED_FROM}: {self._base}\n", others)

    def _of_headers(self) -> str:
        said: list[str] = []
        for path in (each for each in self._changed if is_compat(each) and not is_translator(each)):
            if (name := posixpath.basename(path)) == NAMES_HEADER:
                count = len(re.findall(r"(?m)^#define ", self._workspace.tree.text_of(path) or ""))
                said.insert(0, f"The sources keep CUDA's names, and {path} maps the {count} in use to HIP's.")
            elif name in BY_FILE:
                said.append(f"{name} has {BY_FILE[name].what}.")
        return " ".join(said)

    def _of_the_build(self) -> tuple[str, list[str]]:
        """Its subject and its paragraphs."""
        subject, translators = _BUILD[self._workspace.style], list(filter(is_translator, self._changed))
        if not translators and (native := [each for each in self._commits if each.rules == [NATIVE_BUILD]]):
            return subject, native[-1].paragraphs
        files = named([each for each in self._changed if _is_for_the_build(each) and not is_compat(each)], 4)
        if entry := next((each for each in translators if each.endswith("with-hip")), None):
            return "Add a script that builds for AMD GPUs", [
                f"{entry} runs the build's own commands with an nvcc that translates them for ROCm."
            ]
        how = "has nvcc's commands translated as the build runs" if translators else "calls HIP's compiler"
        return subject, [f"The AMD build in {files} {how}." if files else ""]

    def _fix(self, group: Sequence[_Commit]) -> Topic:
        first, rules = group[0], all_rules()
        items = dict.fromkeys(each for commit in group for each in commit.paragraphs if each.startswith("- "))
        paths = [each for each in self._paths(group) if not is_compat(each)]
        subject = first.subject
        if len(first.rules) > 1:
            subject = subject_for_files(paths)
        elif len({each.subject for each in group}) > 1:
            subject = rules[first.rules[0]].commit_subject(self._workspace.style).removeprefix("Fix for HIP: ")
        body = "\n".join(items) or f"This changes {named(paths, 4)}."
        return Topic(self._message(subject[:_MAX_SUBJECT], [body], group), [each.id for each in group])

    def _own(self, commit: _Commit) -> Topic:
        message = commit.message if self._has_trailers else without_trailers(commit.message)
        # One that brings the names' header is a port that was squashed, and is sorted like any other.
        diffs = tree_diff(self._workspace.repository, f"{commit.id}^", commit.id)
        is_port = any(
            each.old_mode == NO_FILE and is_compat(each.path) and each.path.endswith(NAMES_HEADER) for each in diffs
        )
        return Topic(message, [commit.id], author=(commit.name, commit.address, commit.date), is_kept_whole=not is_port)

    def as_one(self) -> list[Topic]:
        own = [each for each in self._commits if not each.is_generated and each.subject != _WHOLE]
        said = [" ".join([f"- {each.subject.rstrip('.')}.", *each.paragraphs]) for each in own]
        paragraphs = [self._of_headers(), *self._of_the_build()[1], "\n".join(["Edited by hand:", *said]) * bool(said)]
        return [Topic(self._message(_WHOLE, paragraphs, self._commits), owns=lambda _: True)]

    def in_order(self) -> list[Topic]:
        """Headers, each kind of fix, people's commits, the build, and what tells of the build.

        From the first of people's commits that has one of those later files, they come last.
        """
        rules, by_kind, renames = all_rules(), dict[str, list[_Commit]](), list[_Commit]()
        for commit in (each for each in self._commits if each.is_generated):
            if all(name not in rules or rules[name].mechanical for name in commit.rules):
                renames.append(commit)
            else:
                by_kind.setdefault(commit.id if commit.rules[1:] else commit.rules[0], []).append(commit)
        headers = Topic(
            self._message(_HEADERS[self._workspace.style], [self._of_headers()], renames),
            [each.id for each in renames],
            lambda path: is_compat(path) and not _is_for_the_build(path),
        )
        build = Topic(self._message(*self._of_the_build(), self._commits), owns=_is_for_the_build)
        telling = [each for each in by_kind.values() if all(map(is_about_building, self._paths(each)))]
        fixes = (each for each in by_kind.values() if each not in telling)
        own = [each for each in self._commits if not each.is_generated]
        topics = list(map(self._own, own))
        late = (
            at for at, each in enumerate(own) if topics[at].is_kept_whole and any(map(_comes_late, self._paths([each])))
        )
        split = next(late, len(own))
        return [headers, *map(self._fix, fixes), *topics[:split], build, *map(self._fix, telling), *topics[split:]]
