"""A log's bytes as plain lines, without what terminals, CI systems and bug trackers wrap around them."""

import gzip
import io
import re
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, overload

from workbench.errors import WorkbenchError
from workbench.text.file import BYTE_ORDER_MARK, decode, encode

MAX_LINE_BYTES = 32_000
MAX_LOG_BYTES = 256 * 2**20

_BLOCK_BYTES = 2**16
_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = (b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9")
_NOT_PLAIN = ("\x1b", "^[", "␛", "\ufffd", "\r", "\xa0", BYTE_ORDER_MARK)
# The second and third forms are what is left of colours after a trip through a web page.
_ESCAPE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()].|(?:\^\[|␛|\ufffd)\[[\d;]*[mK]"
)
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_STAMP = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}}[ ][ \d]\d[ ])?{_CLOCK}(?:[ ]?(?:Z|UTC|[+-]\d\d:?\d\d))?"
_WRAPPING = re.compile(
    rf"""(?:[ \t]*+(?:
        (?:[^\t]{{1,100}}\t[^\t]{{1,100}}\t)?{BYTE_ORDER_MARK}?{_STAMP}(?:[ ]\d\d[OE]\+?)?(?:[ ]\||:)?(?=\s|\Z)
      | \[{_STAMP}\]:?
      | \[[ ]*\d+\.\d+s?\]
      | \#\d+[ ]\d+\.\d+(?!\S)                     # docker build
      | \d+\.\d+(?=[ ][^|])
      | [A-Za-z][\w.-]{{0,60}}[ ]+\|(?!\S)         # docker compose
      | \#\#\[\w+\] | \[[A-Za-z][\w./+-]{{0,60}}\](?!\S)
      | \d+>(?!>) | [a-z][\w.+-]{{2,60}}>(?=[ ]) | >(?=[ ]|\Z) | │
    )){{0,6}}""",
    re.VERBOSE,
)
# In a bug report, an error often stands at the end of a sentence. Without a colon or a leading slash, the words could
# as well be a path with spaces.
_AFTER_PROSE = re.compile(
    r"(?!In file )[A-Za-z*`•-](?:(?!\d: ).){0,300}?(?:: +`?|`| (?=/))"
    r"(?=[^\s:]{1,400}(?::\d+:\d+|\(\d+\)): (?:fatal )?error)"
)


def unwrapped(line: str) -> str:
    """What the tool itself printed, less its indentation."""
    wrapping = _WRAPPING.match(line)
    text = line[wrapping.end() if wrapping else 0 :].strip()
    after_prose = _AFTER_PROSE.match(text) if "error" in text else None
    return text[after_prose.end() :] if after_prose else text


def without_escapes(line: str) -> str:
    return _ESCAPE.sub("", line)


def _lines_of(data: bytes) -> list[str]:
    """Of whole lines, without the last one's end."""
    text = decode(data)
    lines = text.split("\n")
    if any(mark in text for mark in _NOT_PLAIN) or max(map(len, lines)) > MAX_LINE_BYTES // 4:
        cut = (decode(part[:MAX_LINE_BYTES]) for line in data.split(b"\n") for part in line.rstrip(b"\r").split(b"\r"))
        return [_ESCAPE.sub("", line).removeprefix(BYTE_ORDER_MARK).replace("\xa0", " ") for line in cut]
    return lines


@lru_cache(maxsize=8)
def unpacked(block: bytes) -> list[str]:
    return decode(zlib.decompress(block)).split("\n")


class LogLines(Sequence[str]):
    """Collects lines from chunks that may end anywhere. A million are kept compressed, in blocks.

    One thread feeds it while others read.
    """

    def __init__(self) -> None:
        self.blocks: list[bytes] = []
        self._ends = [0]  # how many lines there are before each block, and after the last
        self._unfinished = b""

    def feed(self, data: bytes) -> None:
        for start in range(0, len(data), _BLOCK_BYTES):
            block = self._unfinished + data[start : start + _BLOCK_BYTES]
            whole, is_ended, rest = block.rpartition(b"\n")
            if len(rest) > MAX_LINE_BYTES and b"\r" in rest[:-1]:  # its lines end in carriage returns alone
                at = block.rindex(b"\r", 0, -1)
                whole, is_ended, rest = block[:at], b"\r", block[at + 1 :]
            self._unfinished = rest[:MAX_LINE_BYTES]
            if is_ended:
                lines = _lines_of(whole)
                self.blocks.append(zlib.compress(encode("\n".join(lines)), 1))
                self._ends.append(self._ends[-1] + len(lines))

    def finish(self) -> None:
        if self._unfinished:
            self.feed(b"\n")

    def __len__(self) -> int:
        return self._ends[-1]

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        block = bisect_right(self._ends, number) - 1
        return unpacked(self.blocks[block])[number - self._ends[block]]

    def find(self, text: str, start: int, direction: int) -> int | None:
        """The nearest line that has the text in any case, from `start` on, and round the end."""
        ends, wanted = self._ends[:], text.lower()
        if not ends[-1]:
            return None
        start, count = start % ends[-1], len(ends) - 1
        first = bisect_right(ends, start) - 1
        for step in range(count + 1):  # the first block comes twice, for its lines on either side of `start`
            block = (first + direction * step) % count
            if wanted in decode(zlib.decompress(self.blocks[block])).lower():
                for number in range(ends[block], ends[block + 1])[::direction]:
                    if (step or (number - start) * direction >= 0) and wanted in self[number].lower():
                        return number
        return None


def log_lines(data: bytes) -> list[str]:
    collected = LogLines()
    collected.feed(data)
    collected.finish()
    return list(collected)


def read_log_file(source: Path | BinaryIO) -> bytes:
    name = str(source) if isinstance(source, Path) else "the log"
    try:
        with source.expanduser().open("rb") if isinstance(source, Path) else nullcontext(source) as stream:
            data = stream.read(MAX_LOG_BYTES + 1)
        if data.startswith(_GZIP):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_LOG_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise WorkbenchError(f"{name} cannot be read ({reason}): give the path of a build's log") from None
    if data.startswith(_OTHER_ARCHIVES):
        raise WorkbenchError(f"{name} is compressed, and not with gzip: unpack it first")
    if len(data) > MAX_LOG_BYTES:
        raise WorkbenchError(
            f"{name} is over the limit of {MAX_LOG_BYTES >> 20} MiB: cut it to start at its first error"
        )
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise WorkbenchError(f"{name} is UTF-16: convert it first (iconv -f UTF-16 -t UTF-8)")
    return data
