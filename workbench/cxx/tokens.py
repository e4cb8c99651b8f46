"""C and C++ source without a compiler: what is code, and what the directives say."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from workbench.text.file import BYTE_ORDER_MARK, TextFile, encode

_NOT_CODE = re.compile(
    r"""
      //(?:[^\n\\]++|\\\r?\n|\\)*+
    | /\*(?:[^*]++|\*(?!/))*+(?:\*/)?
    | "(?<=R")(?:(?<!\wR")|(?<=[uUL8]R"))(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
    | "(?:[^"\\\n]++|\\\r?\n|\\.)*+"
    | '(?:(?<![0-9A-Fa-f]')|(?<=u8')|(?<=case'))(?:\\.|[^'\\\n]){1,10}'     # not a digit separator
    | \#[ \t]*(?:include[ \t]*<(?P<header>[^>\n]*)>|(?:error|warning)\b(?P<prose>(?:\\\r?\n|(?!/\*)[^\n])*+))
    """,
    re.VERBOSE | re.DOTALL,
)
_ONLY_WORDS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_ONLY_WORD_BYTES = re.sub(rb"\W", b" ", bytes(range(256)))
_DIRECTIVE = re.compile(r"#[ \t]*(\w*)((?:[^\n\\]++|\\\r?\n|\\)*+)\n?")
_HEADER_NAME = re.compile(r'\s*([<"]) *[>"]')
_START = attrgetter("start")
_BRACKET = re.compile(r"[()\[\]{}]")
_FLAT_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
_BRACKET_OR_COMMA = re.compile(r"[()\[\]{},]")


@lru_cache(maxsize=1024)
def word(name: str) -> str:
    """A pattern for a name at the start of a word. Unlike one that opens with `\\b`, it lets the search skip ahead."""
    return rf"{re.escape(name)}(?<!\w{re.escape(name)})"


def split_into_words(code: str) -> list[str]:
    """Several times as fast as a pattern."""
    return code.translate(_ONLY_WORDS).split()


def _blank(text: str) -> str:
    if "\n" not in text:
        return " " * len(text)
    if "\\" not in text:
        return "\n".join([" " * len(line) for line in text.split("\n")])
    # A continued line stays continued, or the rest of a macro would turn into ordinary code.
    return "\n".join(("\\" if line.endswith(("\\", "\\\r")) else "").rjust(len(line)) for line in text.split("\n"))


def _hide(literals: list[str], match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        return _blank(text)
    literals.append(text)
    if text[0] != "#":
        return text[0] + _blank(text[1:-1]) + text[-1]
    start, end = (at - match.start() for at in match.span("header" if match["prose"] is None else "prose"))
    return text[:start] + _blank(text[start:end]) + text[end:]


def _code_and_literals(text: str) -> tuple[str, str]:
    literals: list[str] = []
    return _NOT_CODE.sub(partial(_hide, literals), text).replace(BYTE_ORDER_MARK, " "), " ".join(literals)


def mask(text: str) -> str:
    """The text with comments, literals' contents and header names turned to spaces; every offset stays."""
    return _code_and_literals(text)[0]


def vocabulary_of(text: str) -> str:
    """Each of its ASCII words once, between spaces."""
    return b" ".join([b"", *set(encode(text).translate(_ONLY_WORD_BYTES).split()), b""]).decode()


@lru_cache(maxsize=1024)
def _with_longest_words(clues: tuple[str, ...]) -> list[tuple[str, str]]:
    """As a vocabulary has them: with a space where the clue shows that the word begins or ends."""
    spaced = (re.sub(r"\W+", "  ", clue, flags=re.ASCII) for clue in clues)
    return [(max(re.findall(r" ?\w+ ?|$", each), key=len), clue) for each, clue in zip(spaced, clues, strict=True)]


class Directive(NamedTuple):
    keyword: str
    argument: str
    start: int
    argument_start: int
    end: int  # after its line's end


class Include(NamedTuple):
    header: str
    quoted: bool
    start: int  # of the opening quote or bracket
    end: int
    directive: Directive


class SourceFile(TextFile):
    @cached_property
    def code(self) -> str:
        return self._parts[0]

    @cached_property
    def _parts(self) -> tuple[str, str]:
        return _code_and_literals(self.text)

    @cached_property
    def vocabulary(self) -> str:
        """The words outside comments. Searching this spares most searches of the whole text."""
        return vocabulary_of(" ".join(self._parts))

    def has_any(self, *clues: str) -> bool:
        """False if none stands outside comments. That is far quicker than any pattern, so it goes before one."""
        vocabulary = self.vocabulary
        for longest, clue in _with_longest_words(clues):
            if longest in vocabulary and (longest == clue or self._holds(clue)):
                return True
        return False

    def _holds(self, clue: str) -> bool:
        if clue not in self._derived:
            self._derived[clue] = clue in self.text
        return bool(self._derived[clue])

    def has_word(self, name: str) -> bool:
        return f" {name} " in self.vocabulary or (not name.isascii() and name in self.text)

    @cached_property
    def directives(self) -> list[Directive]:
        code, found, at = self.code, [], 0
        while match := _DIRECTIVE.search(code, at):
            start = code.rfind("\n", 0, match.start()) + 1
            if code[start : match.start()].strip(" \t"):
                at = code.find("\n", match.start()) + 1 or len(code)
            else:
                at = match.end()
                found.append(Directive(match[1], match[2], max(start, self.start), match.start(2), at))
        return found

    @cached_property
    def statements(self) -> str:
        """The code with directives blanked too."""
        pieces: list[str] = []
        done = 0
        for directive in self.directives:
            pieces += (self.code[done : directive.start], " " * (directive.end - directive.start))
            done = directive.end
        return "".join([*pieces, self.code[done:]])

    @cached_property
    def includes(self) -> list[Include]:
        found = []
        for directive in self.directives:
            if directive.keyword == "include" and (name := _HEADER_NAME.match(self.code, directive.argument_start)):
                start, end = name.start(1), name.end()
                found.append(Include(self.text[start + 1 : end - 1], name[1] == '"', start, end, directive))
        return found

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self.directives, offset, key=_START) - 1
        return self.directives[index] if index >= 0 and offset < self.directives[index].end else None

    def closing(self, opening: int) -> int | None:
        """The offset of the bracket that closes the one at `opening`."""
        if flat := _FLAT_BRACKETS.match(self.code, opening):
            return flat.end() - 1
        depth = 0
        for bracket in _BRACKET.finditer(self.code, opening):
            depth += 1 if bracket[0] in "([{" else -1
            if depth == 0:
                return bracket.start()
        return None

    def arguments(self, opening: int) -> list[tuple[int, int]]:
        """The spans between the commas of the list that opens here, without surrounding space."""
        spans, start = [], opening + 1
        for end in self._separators(opening):
            piece = self.code[start:end]
            if piece.strip():
                spans.append((end - len(piece.lstrip(" \t\r\n\\")), start + len(piece.rstrip(" \t\r\n\\"))))
            start = end + 1
        return _join_template_arguments(self.code, spans) if self.code.find("<", opening, start) >= 0 else spans

    def _separators(self, opening: int) -> Iterator[int]:
        depth = 0
        for match in _BRACKET_OR_COMMA.finditer(self.code, opening):
            depth += (match[0] in "([{") - (match[0] in ")]}")
            if depth == 0 or (depth == 1 and match[0] == ","):
                yield match.start()
            if depth == 0:
                return


class Position(NamedTuple):
    """An offset into one version of a file. A `Location` is the same for people and logs, by line and column."""

    source: SourceFile
    offset: int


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
