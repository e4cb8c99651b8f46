"""A diff with syntax colours, and with the words that change marked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate, groupby, pairwise

from rich.cells import cell_len
from rich.text import Text

from screens.tui.drawing.code import coloured
from screens.tui.drawing.lines import BLANK, Line, plain, wrapped
from screens.words import printable
from workbench.model import Location
from workbench.text.changes import Change
from workbench.text.diff import CONTEXT_LINES, Hunk, hunks

_WORD = re.compile(r"\w+|\s+|.")
_GUTTERS = {"+": "bold green", "-": "bold red", " ": "dim"}
_MARKS = {"+": "bold black on green", "-": "bold bright_white on red"}
_MAX_COMPARED_WORDS = 400


def changed_spans(line: str, other: str) -> list[tuple[int, int]]:
    """The parts of `line` that `other` does not have."""
    words, others = _WORD.findall(line), _WORD.findall(other)
    if max(len(words), len(others)) > _MAX_COMPARED_WORDS:
        return []
    starts = [0, *accumulate(map(len, words))]
    changes = SequenceMatcher(None, words, others, autojunk=False).get_opcodes()
    return [(starts[first], starts[end]) for tag, first, end, _, _ in changes if tag != "equal" and first < end]


def _draw(path: str, sign: str, gutter: str, text: str, partner: str | None, start: int, end: int) -> Text:
    code = coloured(text, path)
    if sign == " ":
        code.stylize("dim")
    elif partner is not None:
        for span in changed_spans(code.plain, printable(partner.rstrip("\r\n"))):
            code.stylize(_MARKS[sign], *span)
    return Text.assemble((gutter, _GUTTERS[sign]), code[start:end], end="")


def _partners(hunk: Hunk) -> dict[int, str]:
    """For a line that was replaced or replaces one: the other of the two."""
    runs = [
        (sign, [index for index, _ in run]) for sign, run in groupby(enumerate(hunk.lines), key=lambda row: row[1][0])
    ]
    partners = {}
    for (sign, removed), (next_sign, added) in pairwise(runs):
        if (sign, next_sign) == ("-", "+"):
            # Lines that a fix adds go above the one that it rewrites.
            for old, new in zip(reversed(removed), reversed(added), strict=False):
                partners[old], partners[new] = hunk.lines[new][1], hunk.lines[old][1]
    return partners


def _hunk_lines(path: str, hunk: Hunk, digits: int, width: int) -> Iterator[Line]:
    old, new = hunk.old_start, hunk.new_start
    room = max(width - digits - 3, 10)
    partners = _partners(hunk)
    for index, (sign, text) in enumerate(hunk.lines):
        old, new = old + (sign != "+"), new + (sign != "-")
        shown = printable(text.rstrip("\r\n"))
        step = room if cell_len(shown) == len(shown) else room // 2
        for start in range(0, max(len(shown), 1), step):
            gutter = f"{'' if start else old if sign == '-' else new:>{digits}} {'↪' if start else sign} "
            draw = partial(_draw, path, sign, gutter, text, partners.get(index), start, start + step)
            yield Line(draw, Location(path, max(old, 1)))


def diff_lines(changes: Sequence[Change], width: int, context: int = CONTEXT_LINES) -> list[Line]:
    lines: list[Line] = []
    for change in changes:
        parts = hunks(change, context)
        signs = [sign for hunk in parts for sign, _ in hunk.lines]
        state = " (new)" if change.before is None else " (removed)" if change.after is None else ""
        heading = Text.assemble(
            plain(change.path, "bold"), state, (f" +{signs.count('+')}", "green"), (f" -{signs.count('-')}", "red")
        )
        lines += [BLANK] * bool(lines) + wrapped(heading, width)
        digits = len(str(max((max(hunk.old_start, hunk.new_start) + len(hunk.lines) for hunk in parts), default=0)))
        for number, hunk in enumerate(parts):
            lines += [Line(plain(f"{'⋮':>{digits}}", "dim").copy)] * bool(number)
            lines += _hunk_lines(change.path, hunk, digits, width)
    return lines
