"""Turns fixes into whole-file changes, and carries a change over to another version of its file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from operator import attrgetter
from typing import Any

from workbench.errors import StaleFixError
from workbench.model import Edit, Fix, Supply
from workbench.text.file import TextFile, split_lines
from workbench.text.tree import FileTree

_ORDER = attrgetter("path", "start", "end", "text", "basis")  # that of Edit, whose own comparison is slow


@dataclass(frozen=True, slots=True)
class Change:
    """One file before and after. None means that the file does not exist."""

    path: str
    before: str | None
    after: str | None
    edits: tuple[Edit, ...] = ()  # where known, they spare a diff the search for what changed

    @property
    def makes_script(self) -> bool:
        """A new file that must be executable."""
        return self.before is None and (self.after or "").startswith("#!")


def _overlap(one: Edit, other: Edit) -> bool:
    return one.start < other.end and other.start < one.end and one != other


def each_once(fixes: Iterable[Fix]) -> list[Fix]:
    """By identity: a fix that thousands of findings share may take long to hash."""
    return list({id(fix): fix for fix in fixes}.values())


def paths_of(fixes: Iterable[Fix]) -> set[str]:
    return {path for fix in fixes for path in fix.paths}


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """The fixes that can be applied together. Of two that edit the same characters, the first is kept."""
    fixes = each_once(fixes)
    in_order = sorted((edit for fix in fixes for edit in fix.edits), key=_ORDER)
    if not any(one.path == other.path and _overlap(one, other) for one, other in pairwise(in_order)):
        return fixes
    kept = []
    taken: dict[tuple[str, int], set[Edit]] = defaultdict(set)
    for fix in fixes:
        cells = [
            ((edit.path, cell), edit) for edit in fix.edits for cell in range(edit.start >> 8, (edit.end >> 8) + 1)
        ]
        if not any(_overlap(edit, other) for cell, edit in cells for other in taken[cell]):
            kept.append(fix)
            for cell, edit in cells:
                taken[cell].add(edit)
    return kept


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for edit in sorted(edits, key=_ORDER):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


def are_current(fixes: Iterable[Fix], tree: FileTree[Any]) -> bool:
    bases = {(edit.path, edit.basis) for fix in each_once(fixes) for edit in fix.edits}
    return all((file := tree.get(path)) and file.digest == basis for path, basis in bases)


def is_supplied(supply: Supply, file: TextFile | None) -> bool:
    if file is None:
        return False
    return (
        not supply.line or f"\n{supply.line}\n".replace("\n", file.newline) in file.newline + file.text + file.newline
    )


def _outlined_edits(file: TextFile, outline: Sequence[str], wanted: set[str]) -> Iterable[Edit]:
    """Puts each part after the last one before it that the file has."""
    added: dict[int, str] = defaultdict(str)
    at = file.start
    for part in outline:
        if part.rstrip("\n") in wanted:
            added[at] += part
        elif (found := file.text.find(written := part.replace("\n", file.newline), at)) >= 0:
            at = found + len(written)
    return (file.insert_lines(offset, text) for offset, text in added.items())


def _supply_edit(file: TextFile, line: str) -> Edit:
    """Puts a line in order among those that start with the same word, or else at the end."""
    keyword = line[: len(line.split()[0]) + 1 + line.startswith("#include")]  # "own" headers come after <others>
    siblings = [number for number in range(1, len(file.line_starts) + 1) if file.line(number).startswith(keyword)]
    later = next((number for number in siblings if file.line(number) > line), None)
    offset = file.line_span(later)[0] if later else file.line_span(siblings[-1])[1] if siblings else len(file.text)
    return file.insert_lines(offset, line + "\n")


def with_lines_of(path: str, base: str | None, ours: str | None, theirs: str | None) -> str | None:
    """Merges two versions of a file to which only supplies were added. None where more was done to it."""
    if ours is None or theirs is None:
        return None
    own, others = ours.splitlines(), theirs.splitlines()
    differing = set(own) ^ set(others)
    is_supplies = all(
        line.startswith(("#define ", '#include "', "hip_compat_library(", "include(")) for line in differing
    )
    if not is_supplies or not differing.isdisjoint((base or "").splitlines()):
        return None
    file = TextFile(path, ours)
    return apply_edits(ours, (_supply_edit(file, line) for line in others if line in differing))


def plan_changes(fixes: Iterable[Fix], tree: FileTree[Any]) -> list[Change]:
    """What compatible fixes do to the files on disk."""
    edits: dict[str, dict[tuple[object, ...], Edit]] = defaultdict(dict)
    supplies: dict[str, set[Supply]] = defaultdict(set)
    for fix in fixes:
        for edit in fix.edits:
            edits[edit.path][_ORDER(edit)] = edit
        for supply in fix.supplies:
            supplies[supply.path].add(supply)
    changes = []
    for path in sorted(edits.keys() | supplies.keys()):
        existing = tree.get(path)
        if any(existing is None or edit.basis != existing.digest for edit in edits[path].values()):
            raise StaleFixError(f"{path} has changed since this fix was computed: look at the fix again")
        file = existing or TextFile(path, min(supplies[path]).seed)
        lines = {supply.line for supply in supplies[path] if not is_supplied(supply, file)}
        outline = max((supply.outline for supply in supplies[path]), default=())
        added = _outlined_edits(file, outline, lines) if outline else (_supply_edit(file, line) for line in lines)
        all_edits = tuple(sorted([*edits[path].values(), *added], key=_ORDER))
        after = apply_edits(file.text, all_edits)
        if existing is None:
            changes.append(Change(path, None, after))
        elif after != existing.text:
            changes.append(Change(path, existing.text, after, all_edits))
    return changes


Replacement = tuple[int, int, list[str]]  # the old lines start..end, and the lines that take their place


def replacements(old: list[str], new: list[str]) -> list[Replacement]:
    shortest = min(len(old), len(new))
    head = next((count for count in range(shortest) if old[count] != new[count]), shortest)
    tail = next((count for count in range(shortest - head) if old[-1 - count] != new[-1 - count]), shortest - head)
    middle = new[head : len(new) - tail]
    # Ignoring common lines keeps long files fast, and short ones are better matched without that.
    matcher = SequenceMatcher(None, old[head : len(old) - tail], middle, autojunk=len(middle) > 3000)
    return [(head + i, head + j, middle[k:m]) for tag, i, j, k, m in matcher.get_opcodes() if tag != "equal"]


def _line_by_line(found: list[Replacement]) -> Iterable[Replacement]:
    for start, end, lines in found:
        if end - start == len(lines):
            yield from ((start + index, start + index + 1, [line]) for index, line in enumerate(lines))
        else:
            yield start, end, lines


@dataclass(frozen=True, slots=True)
class Merge:
    text: str | None  # with the parts that fit
    has_conflict: bool = False  # some part meets another change
    is_partly_made: bool = False  # some part was there already


def _is_made(wanted: Replacement, others: list[Replacement]) -> bool:
    start, end, lines = wanted
    if start < end:
        return wanted in _line_by_line(others)
    # An insertion may have become one with its neighbours.
    return any(
        first <= start <= last and "".join(["\n", *lines]) in "".join(["\n", *new]) for first, last, new in others
    )


def merge(change: Change, onto: str | None) -> Merge:
    """The same change made to another version of the file, line by line. Unlike in git, neighbours do not conflict."""
    if onto in (change.before, change.after):
        return Merge(change.after, is_partly_made=onto != change.before)
    if onto is None or change.before is None or change.after is None:
        return Merge(onto, has_conflict=True)
    base = split_lines(change.before)
    ours = list(_line_by_line(replacements(base, split_lines(change.after))))
    theirs = replacements(base, split_lines(onto))
    left = [each for each in ours if not _is_made(each, theirs)]
    fitting = [each for each in left if not any(each[0] < end and start < each[1] for start, end, _ in theirs)]
    merged: list[str] = []
    done = 0
    for start, end, lines in sorted([*fitting, *theirs], key=lambda replacement: replacement[:2]):
        merged += [*base[done:start], *lines]
        done = end
    merged += base[done:]
    if not all(line.endswith("\n") for line in merged[:-1]):
        return Merge(onto, has_conflict=True)
    return Merge("".join(merged), len(fitting) < len(left), len(left) < len(ours))


def carry(change: Change, onto: str | None) -> Change | None:
    """The whole change, for another version of the file; None where both touch the same lines."""
    if onto == change.before:
        return change
    merged = merge(change, onto)
    return None if merged.has_conflict or merged.is_partly_made else Change(change.path, onto, merged.text)


def moved_line(line: int, before: str, after: str) -> int:
    """Where a line of one version of a file stands in another. A rewritten line goes to what is most like it."""
    old = split_lines(before)
    shift = 0
    for start, end, lines in replacements(old, split_lines(after)):
        if line <= start:
            break
        if line <= end:
            if len(lines) == end - start:
                break
            likeness = [SequenceMatcher(None, old[line - 1], other).ratio() for other in lines]
            return start + shift + 1 + (likeness.index(max(likeness)) if lines else 0)
        shift += len(lines) - (end - start)
    return line + shift
