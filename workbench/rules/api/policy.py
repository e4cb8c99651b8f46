"""What a repository has said of its findings: which to leave out, and whose code must not be edited."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby

from pathspec import GitIgnoreSpec

from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix
from workbench.storage.settings import Settings
from workbench.text.file import TextFile
from workbench.text.paths import compat_parent, is_inside, is_leftover

_SILENCER = re.compile(r"(?://|/\*|#)\s*hipwb:\s*ignore\b((?:[\s,]+[a-z]+(?:-[a-z]+)+)*)")
_STARTS_WITH_A_STAR = re.compile(r"(?:\A|(?<=/))(?=\*)(?!\*\*(?:/|\Z))")
_VENDORED = (
    "This is vendored code, or a submodule's, so nothing edits it here. Port it where it comes from; "
    "or open that folder, or change the vendored setting, to edit it after all."
)


def _is_silenced(finding: Finding, source: TextFile) -> bool:
    line = finding.location.line if finding.location else 0
    comments = _SILENCER.search(source.line(line)), _SILENCER.match(source.line(line - 1).lstrip())
    named = (re.findall(r"[\w-]+", comment[1]) for comment in comments if comment)
    return any(not rules or finding.rule in rules for rules in named)


@cache
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    """The syntax of .gitignore, but for one thing that settings rely on: `src/*.cu` reaches into subfolders too."""
    deep = (_STARTS_WITH_A_STAR.sub("**/", each) if "/" in each.rstrip("/") else each for each in patterns)
    return GitIgnoreSpec.from_lines(deep)


@lru_cache(maxsize=4096)
def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return bool(patterns) and _spec(patterns).match_file(path)


def _check(setting: str, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        try:
            _spec((pattern,))
        except (ValueError, re.error):
            raise WorkbenchError(f"the {setting} setting has {pattern!r}: write it as in .gitignore") from None


@dataclass(frozen=True)
class Policy:
    excluded: tuple[str, ...]
    vendored: tuple[str, ...]
    submodules: tuple[str, ...]
    ignored_rules: tuple[str, ...]
    names: tuple[tuple[str, str], ...]

    @classmethod
    def from_settings(cls, settings: Settings, scope: str, submodules: list[str]) -> "Policy":
        _check("exclude", settings.exclude)
        _check("vendored", settings.vendored)
        # Someone who opens a vendored folder means to port it.
        vendored = tuple(pattern for pattern in settings.vendored if not (scope and _matches(f"{scope}/", (pattern,))))
        return cls(settings.exclude, vendored, tuple(submodules), settings.ignore, settings.names)

    def excludes(self, path: str) -> bool:
        return is_leftover(path) or _matches(path, self.excluded)

    def without_silenced(self, findings: Iterable[Finding], tree: Tree) -> Iterator[Finding]:
        for path, in_file in groupby(findings, lambda each: each.location and each.location.path):
            if path and self.excludes(path):
                continue
            kept = (each for each in in_file if each.rule not in self.ignored_rules)
            if path and (source := tree.get(path)) and "hipwb:" in source.text:
                yield from (each for each in kept if not _is_silenced(each, source))
            else:
                yield from kept

    def is_vendored(self, path: str) -> bool:
        return _matches(path, self.vendored) or any(is_inside(path, submodule) for submodule in self.submodules)

    def compat_parents(self, tree: Tree) -> set[str]:
        """The folders in which earlier ports have made a hip_compat/."""
        return {compat_parent(path) for path in tree.compat_files if not self.is_vendored(path)}

    def without_vendored_edits(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Without the fixes that would edit it. What a dual port adds beside it is still offered."""
        verdicts: dict[int, tuple[Fix, bool]] = {}  # many findings may share one fix with many edits
        for finding in findings:
            if not (finding.alternatives or (finding.fix and finding.fix.edits)):
                yield finding
                continue
            for fix in (each for each in finding.choices if id(each) not in verdicts):
                verdicts[id(fix)] = fix, any(map(self.is_vendored, {edit.path for edit in fix.edits}))
            kept = [fix for fix in finding.choices if not verdicts[id(fix)][1]]
            if len(kept) < len(finding.choices):
                explanation = finding.explanation if kept else f"{_VENDORED}\n\n{finding.explanation}"
                finding = replace(
                    finding, fix=next(iter(kept), None), alternatives=tuple(kept[1:]), explanation=explanation
                )
            yield finding
