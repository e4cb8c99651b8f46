"""What became of a build's errors after a fix: removed, added, or only revealed."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum

from workbench.text.changes import Change
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.toolchain.diagnostic import Diagnostic, Tool

_ENDS_THE_FILE = re.compile(r"file not found|No such file|cannot open source file|^#error")
_FROM_CODE_GENERATOR = re.compile(
    r"exceeds limit|limit exceeded|needs target feature|invalid instruction|not supported on this GPU"
)
_ERROR_LIMIT = 19  # clang stops after this many


class Stage(IntEnum):
    """A compilation ends at the first stage that fails, which hides the errors of all later ones."""

    COMMAND_LINE = 0
    PREPROCESSOR = 1
    DEVICE_PASS = 2
    CODE_GENERATOR = 3
    HOST_PASS = 4
    LINKER = 5


def stage_of(diagnostic: Diagnostic) -> Stage:
    if diagnostic.tool in (Tool.DRIVER, Tool.BUILD_SYSTEM):
        return Stage.COMMAND_LINE
    if (
        diagnostic.tool is Tool.BACKEND
        or _FROM_CODE_GENERATOR.search(diagnostic.message)
        or "hidden symbol" in diagnostic.message
    ):
        return Stage.CODE_GENERATOR
    if diagnostic.tool is Tool.LINKER:
        return Stage.LINKER
    if _ENDS_THE_FILE.search(diagnostic.message):
        return Stage.PREPROCESSOR
    return Stage.HOST_PASS if diagnostic.target == "host" else Stage.DEVICE_PASS


@dataclass(frozen=True)
class Comparison:
    removed: int
    added: int
    revealed: int  # new, but an earlier error had hidden them

    @property
    def is_worse(self) -> bool:
        return self.added > 0 and self.added >= self.removed

    @property
    def is_in_vain(self) -> bool:
        return not (self.removed or self.added or self.revealed)

    def __str__(self) -> str:
        removed = f"{self.removed} error{'s' * (self.removed != 1)}" if self.removed else "no error"
        revealed = f", reveals {self.revealed} that {'was' if self.revealed == 1 else 'were'} hidden" * bool(
            self.revealed
        )
        return f"removes {removed}, adds {self.added or 'none'}{revealed}"


def _key(diagnostic: Diagnostic) -> tuple[str, str]:
    """Without the line, which a fix may have moved."""
    path = posixpath.basename(diagnostic.place.path) if diagnostic.place else ""
    return re.sub(r"0x[0-9a-f]+|\S*/\S+", "", diagnostic.message), path


def _distinct(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    causes = (each for each in diagnostics if not each.is_consequence)
    return list({(_key(each), each.place and (each.place.line, each.place.column)): each for each in causes}.values())


def _without(these: list[Diagnostic], those: list[Diagnostic]) -> list[Diagnostic]:
    spare, left = Counter(map(_key, those)), []
    for diagnostic in these:
        spare[_key(diagnostic)] -= 1
        if spare[_key(diagnostic)] < 0:
            left.append(diagnostic)
    return left


def _end_of(lines: Sequence[str], written: range) -> int:
    """Where the statement or the body ends that those lines begin."""
    depth = 0
    for index in range(written.start, len(lines)):
        depth += lines[index].count("{") - lines[index].count("}")
        if index + 1 >= written.stop and depth <= 0 and re.search("[;}]", lines[index]):
            return index
    return len(lines)


class _Reach:
    """The errors that changes to sources can have caused: on their lines, or about a name that they touch."""

    def __init__(self, changes: Sequence[Change]) -> None:
        # A flag, a directive or a brace acts at a distance.
        self._is_unlimited = not changes or not all(each.path.endswith(SOURCE_SUFFIXES) for each in changes)
        self._lines: set[tuple[str, int]] = set()
        self._names: set[str] = set()
        for change in changes:
            old, new = ((each or "").split("\n") for each in (change.before, change.after))
            for kind, *spans in SequenceMatcher(None, old, new).get_opcodes():
                if kind != "equal":
                    self._add(change.path, "\n".join(old[slice(*spans[:2])]), new, range(*spans[2:]))

    def _add(self, path: str, removed: str, lines: Sequence[str], written: range) -> None:
        added = "\n".join(lines[each] for each in written)
        self._lines.update(
            (posixpath.basename(path), each + 1) for each in range(written.start, _end_of(lines, written) + 1)
        )
        self._names.update(re.findall(r"\w+", f"{removed} {added}"))
        self._is_unlimited |= "#" in removed + added or any(removed.count(each) != added.count(each) for each in "{}")

    def has_line_of(self, diagnostic: Diagnostic) -> bool:
        places = {(posixpath.basename(each.path), each.line) for each in diagnostic.frames}
        return self._is_unlimited or not self._lines.isdisjoint(places)

    def includes(self, diagnostic: Diagnostic) -> bool:
        names = re.findall(r"\w+", " ".join(re.findall(r"['‘`](.+?)['’]", diagnostic.message)))
        return self.has_line_of(diagnostic) or not self._names.isdisjoint(names)


def compare(
    before: Iterable[Diagnostic],
    after: Iterable[Diagnostic],
    commands_before: Iterable[str] = (),
    changes: Sequence[Change] = (),
) -> Comparison:
    """`commands_before` tells a file that the earlier build never reached from one that it compiled."""
    old, new = _distinct(before), _distinct(after)
    removed, fresh = _without(old, new), _without(new, old)
    earliest = min(map(stage_of, removed), default=Stage.LINKER)
    was_cut_short = bool(removed) and max(Counter(each.command for each in old).values()) >= _ERROR_LIMIT
    reach = _Reach(changes if fresh else ())
    sources_before = {word for command in commands_before for word in command.split()}

    def was_hidden(diagnostic: Diagnostic) -> bool:
        sources = {word for word in diagnostic.command.split() if re.search(r"\.(cu|hip|cpp|cc|cxx|c)\Z", word)}
        never_reached = bool(removed and sources and sources_before) and sources.isdisjoint(sources_before)
        is_elsewhere = bool(removed) and not reach.includes(diagnostic)
        is_more_of_it = _key(diagnostic) in map(_key, old) and not reach.has_line_of(diagnostic)
        return was_cut_short or never_reached or is_more_of_it or is_elsewhere or stage_of(diagnostic) > earliest

    revealed = sum(map(was_hidden, fresh))
    return Comparison(len(removed), len(fresh) - revealed, revealed)
