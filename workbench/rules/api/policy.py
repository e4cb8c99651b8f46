"""What a repository has said of its findings: which to leave out, and whose code must not be edited."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

from workbench.cxx.tree import Tree
from workbench.model import Finding, Fix
from workbench.storage.settings import Settings
from workbench.text.file import TextFile
from workbench.text.paths import compat_parent, folders_above, is_inside

_SILENCER = re.compile(r"(?://|/\*|#)\s*hipwb:\s*ignore\b((?:[\s,]+[a-z]+(?:-[a-z]+)+)*)")
_OTHERS_CODE = (
    "This is vendored code, or a submodule's, so nothing edits it here. Port it where it comes from; "
    "or open that folder, or change the vendored setting, to edit it after all."
)


def _has_silencers(source: TextFile) -> bool:
    return "hipwb:" in source.text


@lru_cache(maxsize=4096)
def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    """As in .gitignore: a pattern with no slash inside fits a file or folder of that name at any depth."""
    for pattern in patterns:
        is_anchored = "/" in pattern.rstrip("/")
        places = [path, *folders_above(path)] if is_anchored else path.split("/")
        if any(fnmatchcase(place, pattern.strip("/")) for place in places):
            return True
    return False


@dataclass(frozen=True)
class Policy:
    excluded: tuple[str, ...]
    vendored: tuple[str, ...]
    submodules: tuple[str, ...]
    ignored_rules: tuple[str, ...]
    names: tuple[tuple[str, str], ...]

    @classmethod
    def from_settings(cls, settings: Settings, scope: str, submodules: list[str]) -> "Policy":
        # Someone who opens a vendored folder means to port it.
        vendored = tuple(pattern for pattern in settings.vendored if not _matches(scope, (pattern,)))
        return cls(settings.exclude, vendored, tuple(submodules), settings.ignore, settings.names)

    def excludes(self, path: str) -> bool:
        return _matches(path, self.excluded)

    def silences(self, finding: Finding, tree: Tree) -> bool:
        place = finding.location
        if finding.rule in self.ignored_rules or (place and self.excludes(place.path)):
            return True
        source = tree.get(place.path) if place else None
        if place is None or source is None or not source.derive(_has_silencers):
            return False
        comments = (_SILENCER.search(source.line(place.line)), _SILENCER.match(source.line(place.line - 1).lstrip()))
        named = (re.findall(r"[\w-]+", comment[1]) for comment in comments if comment)
        return any(not rules or finding.rule in rules for rules in named)

    def is_others(self, path: str) -> bool:
        return _matches(path, self.vendored) or any(is_inside(path, submodule) for submodule in self.submodules)

    def compat_parents(self, tree: Tree) -> set[str]:
        """The folders in which earlier ports have made a hip_compat/."""
        return {compat_parent(path) for path in tree.compat_files if not self.is_others(path)}

    def sparing_others_code(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Without the fixes that would edit it. What a dual port adds beside it is still offered."""
        verdicts: dict[int, tuple[Fix, bool]] = {}  # many findings may share one fix with many edits
        for finding in findings:
            for fix in (each for each in finding.choices if id(each) not in verdicts):
                verdicts[id(fix)] = fix, any(map(self.is_others, {edit.path for edit in fix.edits}))
            kept = [fix for fix in finding.choices if not verdicts[id(fix)][1]]
            if len(kept) < len(finding.choices):
                explanation = finding.explanation if kept else f"{_OTHERS_CODE}\n\n{finding.explanation}"
                finding = replace(
                    finding, fix=next(iter(kept), None), alternatives=tuple(kept[1:]), explanation=explanation
                )
            yield finding
