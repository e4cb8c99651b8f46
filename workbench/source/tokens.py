"""C and C++ source without a compiler: what is code, and what the directives say."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from workbench.source.text import BYTE_ORDER_MARK, TextFile

_NOT_CODE = re.compile(
    r"""
      //(?:\\\r?\n|[^\n])*+
    | /\*.*?(?:\*/|\Z)
    | "(?<=R")(?:(?<!\wR")|(?<=[uUL8]R"))(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
    | "(?:\\\r?\n|\\.|[^"\\\n])*+"
    | '(?:(?<![0-9A-Fa-f]')|(?<=u8')|(?<=case'))(?:\\.|[^'\\\n]){1,10}'     # not a digit separator
    | \#[ \t]*(?:include[ \t]*<(?P<header>[^>\n]*)>|(?:error|warning)\b(?P<prose>(?:\\\r?\n|(?!/\*)[^\n])*+))
    """,
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\r?\n|[^\n])*+)\n?", re.MULTILINE)
_HEADER_NAME = re.compile(r'\s*([<"]) *[>"]')
_BRACKET_OR_COMMA = re.compile(r"[()\[\]{},]")


def _blank(text: str) -> str:
    if "\n" not in text:
        return " " * len(text)
    # A continued line stays continued, or the rest of a macro would turn into ordinary code.
    return "\n".join(("\\" if line.endswith(("\\", "\\\r")) else "").rjust(len(line)) for line in text.split("\n"))


def _hide(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        return _blank(text)
    if text[0] != "#":
        return text[0] + _blank(text[1:-1]) + text[-1]
    start, end = (at - match.start() for at in match.span("header" if match["prose"] is None else "prose"))
    return text[:start] + _blank(text[start:end]) + text[end:]


def mask(text: str) -> str:
    """The text with comments, literals' contents and header names turned to spaces; every offset stays."""
    return _NOT_CODE.sub(_hide, text).replace(BYTE_ORDER_MARK, " ")


@dataclass(frozen=True, slots=True)
class Directive:
    keyword: str
    argument: str
    start: int
    argument_start: int
    end: int  # after its line's end


@dataclass(frozen=True, slots=True)
class Include:
    header: str
    quoted: bool
    start: int  # of the opening quote or bracket
    end: int
    directive: Directive


class SourceFile(TextFile):
    @cached_property
    def code(self) -> str:
        return mask(self.text)

    @cached_property
    def directives(self) -> list[Directive]:
        return [
            Directive(match[1], match[2], max(match.start(), self.start), match.start(2), match.end())
            for match in _DIRECTIVE.finditer(self.code)
        ]

    @cached_property
    def statements(self) -> str:
        """The code with directives blanked too."""
        return _DIRECTIVE.sub(lambda match: " " * len(match[0]), self.code)

    @cached_property
    def includes(self) -> list[Include]:
        found = []
        for directive in self.directives:
            if directive.keyword == "include" and (name := _HEADER_NAME.match(self.code, directive.argument_start)):
                start, end = name.start(1), name.end()
                found.append(Include(self.text[start + 1 : end - 1], name[1] == '"', start, end, directive))
        return found

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self.directives, offset, key=lambda directive: directive.start) - 1
        return self.directives[index] if index >= 0 and offset < self.directives[index].end else None

    def closing(self, opening: int) -> int | None:
        """The offset of the bracket that closes the one at `opening`."""
        return next((at for at in self._separators(opening) if self.code[at] != ","), None)

    def arguments(self, opening: int) -> list[tuple[int, int]]:
        """The spans between the commas of the list that opens here, without surrounding space."""
        spans, start = [], opening + 1
        for end in self._separators(opening):
            piece = self.code[start:end]
            if piece.strip():
                spans.append((end - len(piece.lstrip(" \t\r\n\\")), start + len(piece.rstrip(" \t\r\n\\"))))
            start = end + 1
        return _join_template_arguments(self.code, spans)

    def _separators(self, opening: int) -> Iterator[int]:
        depth = 0
        for match in _BRACKET_OR_COMMA.finditer(self.code, opening):
            depth += (match[0] in "([{") - (match[0] in ")]}")
            if depth == 0 or (depth == 1 and match[0] == ","):
                yield match.start()
            if depth == 0:
                return


def _join_template_arguments(code: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """`f<a, b>` is one argument. A `<` that no later argument closes is a comparison."""
    joined, index = [], 0
    while index < len(spans):
        start, last = spans[index][0], index
        for candidate in range(index, len(spans)):
            text = re.sub(r"->|<<|[<>]=", "", code[start : spans[candidate][1]])
            if text.count("<") <= text.count(">"):
                last = candidate
                break
        joined.append((start, spans[last][1]))
        index = last + 1
    return joined
