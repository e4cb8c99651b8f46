"""A log's bytes as plain lines, without what terminals, CI systems and bug trackers wrap around them."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError
from workbench.source.text import BYTE_ORDER_MARK, decode

MAX_LINE_BYTES = 32_000
MAX_LOG_BYTES = 256 * 2**20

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


class LogLines:
    """Collects lines from chunks that may end anywhere."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._unfinished = b""

    def feed(self, chunk: bytes) -> None:
        *whole, rest = (self._unfinished + chunk).split(b"\n")
        self._unfinished = rest[:MAX_LINE_BYTES]
        for line in whole:
            text = _ESCAPE.sub("", decode(line[:MAX_LINE_BYTES])).removeprefix(BYTE_ORDER_MARK)
            self.lines += text.rstrip("\r").split("\r")

    def finish(self) -> None:
        if self._unfinished:
            self.feed(b"\n")


def log_lines(data: bytes) -> list[str]:
    collected = LogLines()
    collected.feed(data)
    collected.finish()
    return collected.lines


def read_log_file(source: Path | BinaryIO) -> bytes:
    name = str(source) if isinstance(source, Path) else "the log"
    try:
        with source.expanduser().open("rb") if isinstance(source, Path) else nullcontext(source) as stream:
            data = stream.read(MAX_LOG_BYTES + 1)
    except OSError as error:
        raise WorkbenchError(f"{name} cannot be read ({error.strerror}): give the path of a build's log") from None
    if len(data) > MAX_LOG_BYTES:
        raise WorkbenchError(
            f"{name} is over the limit of {MAX_LOG_BYTES >> 20} MiB: cut it to start at its first error"
        )
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise WorkbenchError(f"{name} is UTF-16: convert it first (iconv -f UTF-16 -t UTF-8)")
    return data
