"""Learns what a launcher or a CI system puts before each line, from what tools print only at a line's start."""

import re

from workbench.triage.logs.readers.linker import LINKER

_MAX_PREFIX = 200
_MAX_SHAPES = 8
_KEYWORDS = ("rror", "make", "In file", "warning: ", "ninja: ", "Traceback")
_OF_TOOLS = (
    r"In file included from |g?make(?:\[\d+\])?: (?:\*\*\*|Entering|Leaving)|ninja: (?:build|error|Entering)"
    r"|CMake Error|Traceback \(most recent|\d+ (?:errors?|warnings?)(?: and \d+ errors?)? generated"
)
# A path may have spaces, so a word before one is no prefix unless other lines have shown that.
_WITH_A_PATH = r"[^\s:\"'(\[\]|>]+(?::\d+(?::\d+)?|\(\d+\))?: (?:fatal )?(?:error|warning)\b"
# A linker's name stands before an object's path, and would pass for a prefix.
_ANCHOR = re.compile(rf"(?<![^\s\]|>:])(?:(?P<tool>{_OF_TOOLS})|(?:{LINKER})?{_WITH_A_PATH})")
_ENDS_A_PREFIX = re.compile(r"(?:[\]|>)\t]\s*|[^\w\s./+-]\s+|\s-\s+)\Z")
_NO_PREFIX = re.compile(r"\d+ +\||.*\b(?:error|warning|note): ")  # quoted source, or a message of its own


def _shape_of(prefix: str) -> re.Pattern[str]:
    """Its numbers and its padding vary from line to line."""
    pieces = re.findall(r"\d+|\s+|[^\d\s]+", prefix.rstrip())
    return re.compile(
        "".join(r"\s*\d+" if each.isdigit() else r"\s*" if each.isspace() else re.escape(each) for each in pieces)
    )


def _prefix_of(line: str) -> str:
    for anchor in _ANCHOR.finditer(line, 0, 4 * _MAX_PREFIX) if any(each in line for each in _KEYWORDS) else ():
        prefix = line[: anchor.start()]
        if len(prefix) > _MAX_PREFIX or not prefix or _NO_PREFIX.match(prefix):
            break
        if (anchor["tool"] and prefix[-1] != ":") or _ENDS_A_PREFIX.search(prefix):
            return prefix
    return ""


class Prefixes:
    def __init__(self) -> None:
        self._shapes: list[re.Pattern[str]] = []

    def _longest(self, line: str) -> int:
        return max((found.end() for shape in self._shapes if (found := shape.match(line))), default=0)

    def removed_from(self, lines: list[str]) -> list[str]:
        """The lines before an error have its prefix too, so all are looked at first."""
        own = [_prefix_of(line) for line in lines]
        for prefix in filter(None, own):
            if self._longest(prefix) < len(prefix.rstrip()):
                self._shapes = [*self._shapes[1 - _MAX_SHAPES :], _shape_of(prefix)]
        if not self._shapes:
            return lines
        return [line[len(prefix) or self._longest(line) :] for line, prefix in zip(lines, own, strict=True)]
