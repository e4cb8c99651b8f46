"""One version of a text file, with every byte kept."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeVar

from workbench.model import Edit, Location

BYTE_ORDER_MARK = "\ufeff"
T = TypeVar("T")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def digest(text: str, size: int = 16) -> str:
    return hashlib.blake2b(encode(text), digest_size=size).hexdigest()


def join_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a line feed ends one, as for git and compilers."""
    return _LINE.findall(text)


class Word(NamedTuple):
    text: str
    start: int
    end: int


class TextFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._derived: dict[object, Any] = {}

    def derive(self, work: Callable[[Self], T]) -> T:
        """What follows from this text alone is worked out once."""
        if work not in self._derived:
            self._derived[work] = work(self)
        result: T = self._derived[work]
        return result

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.text[: self.text.find("\n") + 1].endswith("\r\n") else "\n"

    @property
    def start(self) -> int:
        """Where the content begins: nothing may go before a byte-order mark."""
        return int(self.text.startswith(BYTE_ORDER_MARK))

    @cached_property
    def line_starts(self) -> list[int]:
        return [self.start, *accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]])]

    def location(self, offset: int) -> Location:
        line = max(bisect_right(self.line_starts, offset), 1)
        return Location(self.path, line, offset - self.line_starts[line - 1] + 1)

    def line_span(self, line: int) -> tuple[int, int]:
        """A line with its end; empty beyond the file."""
        starts, size = self.line_starts, len(self.text)
        if not 0 < line <= len(starts):
            return size, size
        return starts[line - 1], starts[line] if line < len(starts) else size

    def line(self, number: int) -> str:
        start, end = self.line_span(number)
        return self.text[start:end].rstrip("\r\n")

    def indent_at(self, offset: int) -> str:
        return re.split(r"\S", self.line(self.location(offset).line))[0]

    def edit(self, start: int, end: int, text: str) -> Edit:
        """An edit whose new lines end as this file's do."""
        if "\n" in text:
            text = re.sub(r"\r?\n", self.newline, text)
        return Edit(self.path, start, end, text, self.digest)

    def insert_lines(self, offset: int, lines: str) -> Edit:
        """Adds whole lines at the start of a line, or after a last line that has no end."""
        if offset == len(self.text) > self.start and not self.text.endswith("\n"):
            lines = "\n" + lines.removesuffix("\n")
        return self.edit(offset, offset, lines)
