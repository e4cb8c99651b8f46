"""Unified diffs, in a form that both `git apply` and a screen can take."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from workbench.model import Edit
from workbench.text.changes import Change, Replacement, apply_edits, replacements
from workbench.text.file import split_lines

CONTEXT_LINES = 3


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int  # from 0
    new_start: int
    lines: tuple[tuple[str, str], ...]  # " ", "-" or "+", and the line with its end

    @property
    def heading(self) -> str:
        old = sum(sign != "+" for sign, _ in self.lines)
        new = sum(sign != "-" for sign, _ in self.lines)
        return f"@@ -{self.old_start + bool(old)},{old} +{self.new_start + bool(new)},{new} @@"


@lru_cache(maxsize=8)
def _lines_and_starts(text: str) -> tuple[list[str], list[int]]:
    lines = split_lines(text)
    return lines, [0, *accumulate(map(len, lines))]


def _edited_lines(text: str, edits: Iterable[Edit]) -> list[Replacement]:
    """Compares only the lines under the edits, so that a small fix to a long file is cheap."""
    lines, starts = _lines_and_starts(text)
    runs: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first, last = (min(bisect_right(starts, at) - 1, max(len(lines) - 1, 0)) for at in (edit.start, edit.end))
        earlier: list[Edit] = []
        if runs and first < runs[-1][1]:
            first, _, earlier = runs.pop()
        runs.append((first, last + 1, [*earlier, edit]))
    found: list[Replacement] = []
    for first, end, inside in runs:
        shifted = [replace(edit, start=edit.start - starts[first], end=edit.end - starts[first]) for edit in inside]
        new = split_lines(apply_edits("".join(lines[first:end]), shifted))
        for start, stop, added in replacements(lines[first:end], new):
            if found and found[-1][1] == first + start:
                found[-1] = (found[-1][0], first + stop, found[-1][2] + added)
            else:
                found.append((first + start, first + stop, added))
    return found


def hunks(change: Change, context: int = CONTEXT_LINES) -> list[Hunk]:
    old, _ = _lines_and_starts(change.before or "")
    if change.edits:
        found = _edited_lines(change.before or "", change.edits)
    else:
        found = replacements(old, split_lines(change.after or ""))
    groups: list[list[Replacement]] = []
    for replacement in found:
        if not groups or replacement[0] - groups[-1][-1][1] > 2 * context:
            groups.append([])
        groups[-1].append(replacement)
    made, growth = [], 0
    for group in groups:
        first = done = max(group[0][0] - context, 0)
        lines: list[tuple[str, str]] = []
        for start, end, added in group:
            for sign, block in ((" ", old[done:start]), ("-", old[start:end]), ("+", added)):
                lines += ((sign, line) for line in block)
            done = end
        lines += ((" ", line) for line in old[done : done + context])
        made.append(Hunk(first, first + growth, tuple(lines)))
        growth += sum(len(added) - (end - start) for start, end, added in group)
    return made


def unified(changes: Iterable[Change]) -> str:
    out = []
    for change in changes:
        name = change.path + ("\t" if " " in change.path else "")  # the tab ends a name that has spaces
        if change.makes_script:
            out.append(f"diff --git a/{change.path} b/{change.path}\nnew file mode 100755\n")
        out.append("--- /dev/null\n" if change.before is None else f"--- a/{name}\n")
        out.append("+++ /dev/null\n" if change.after is None else f"+++ b/{name}\n")
        for hunk in hunks(change):
            out.append(hunk.heading + "\n")
            for sign, line in hunk.lines:
                out.append(sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n")
    return "".join(out)
