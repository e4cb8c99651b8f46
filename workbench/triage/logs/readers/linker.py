"""GNU ld, gold and lld."""

import re

from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.triage.logs.readers.reader import Reader, Reading

LINKER = r"(?:\S{0,300}[/-])?(?:ld|ld\.(?:bfd|gold|lld)|lld)(?:-\d+)?: "
_IN_FUNCTION = re.compile(rf"(?:{LINKER})?\S.{{0,500}}?: [Ii]n function [`'‘](.*)['’]:")
_REFERENCE = re.compile(
    rf"(?:{LINKER})?(?P<where>\S.{{0,800}}?): (?:error: )?"
    r"(?P<message>(?:undefined reference to|multiple definition of) .*)"
)
_MESSAGE = re.compile(rf"{LINKER}(?:(?:fatal )?error: )?(?P<message>.*)")
_REFERENCED_BY = re.compile(r">>> (?:referenced by|defined at) (?P<where>.*)")
_SOURCE_PLACE = re.compile(
    r"(?P<path>[^\s:()]{1,500}\.(?:cu|hip|cpp|cc|cxx|c|cuh|h|hpp))(?::(?P<line>\d{1,9})|(?=:\())"
)
_SYMBOL = re.compile(
    r"(?:undefined reference to|multiple definition of) [`'‘](.*?)['’]|(?:undefined|duplicate)[\w ]* symbol: (.*)"
)


class LinkerReader(Reader):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._function = ""

    def read(self, line: str) -> bool:
        if line.endswith(":") and (match := _IN_FUNCTION.fullmatch(line)):
            self._function = match[1]
        elif ("undefined reference" in line or "multiple definition" in line) and (match := _REFERENCE.match(line)):
            if "more undefined references" not in line:
                diagnostic = self._add(match["message"])
                diagnostic.details += filter(None, [self._function and f"in function {self._function}"])
                self._place(diagnostic, match["where"])
        elif match := _MESSAGE.match(line):
            if "warning:" in match["message"] or match["message"].startswith("NOTE"):
                self.reading.warnings += 1
            else:
                self._add(match["message"]).is_consequence = match["message"].startswith(("final link", "too many"))
        elif line.startswith(">>>"):
            if latest := next(self.reading.recent(Tool.LINKER), None):
                latest.details = [*latest.details[:20], line.removeprefix(">>>").strip()]
                if match := _REFERENCED_BY.match(line):
                    self._place(latest, match["where"])
        else:
            return False
        return True

    def _add(self, message: str) -> Diagnostic:
        diagnostic = self.reading.add(Tool.LINKER, message)
        diagnostic.command = self.reading.link_command()
        if symbol := _SYMBOL.search(diagnostic.message):
            diagnostic.symbol = symbol[1] or symbol[2] or ""
        return diagnostic

    def _place(self, diagnostic: Diagnostic, where: str) -> None:
        if len(diagnostic.frames) < 20 and (place := _SOURCE_PLACE.search(where[:1000])):
            step = Step.NOTE if diagnostic.frames else Step.HERE
            diagnostic.frames.append(
                Frame(step, place["path"], int(place["line"] or 0), 0, "used here", self.reading.line)
            )
