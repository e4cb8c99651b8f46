"""make and ninja."""

import re

from workbench.toolchain.diagnostic import Frame, Step, Tool
from workbench.triage.logs.readers.reader import PATH, Reader

_MAKE = r"\S{0,100}make(?:\[\d+\])?: "
_FOLDER = re.compile(rf"(?:{_MAKE}|ninja: )(Entering|Leaving) directory [`'‘](.*)['’]")
_RECIPE_FAILED = re.compile(rf"{_MAKE}\*\*\* \[(?:{PATH}:(?P<line>\d{{1,9}}): )?(?P<goal>.{{0,1000}}?)\] (?P<how>.*)")
_IN_MAKEFILE = re.compile(
    rf"{PATH}:(?P<line>\d{{1,9}}): (?:\*\*\* (?P<message>.*?)(?:\. +Stop\.)?|(?P<missing>\S+: No such file.*))"
)
_OTHER = re.compile(rf"(?:{_MAKE}\*\*\* |ninja: (?:error|fatal): )(.*?)(?:\. +Stop)?\.?")


class MakeReader(Reader):
    def read(self, line: str) -> bool:
        reading = self.reading
        if match := _FOLDER.fullmatch(line):
            if match[1] == "Entering":
                reading.folders.append(match[2])
            elif match[2] in reading.folders[-20:]:
                reading.folders.remove(match[2])
        elif match := _RECIPE_FAILED.match(line):
            message = f"the step that makes {match['goal']} failed ({match['how']})"
            if reading.unread:  # a tool that no reader knows gives its reason last
                message += f', after the line "{reading.unread}"'
            diagnostic = reading.add(Tool.BUILD_SYSTEM, message, is_consequence=True)
            if match["path"]:
                recipe = Frame(Step.HERE, match["path"], int(match["line"]), 0, "the recipe that failed", reading.line)
                diagnostic.frames = [recipe]
        elif match := _IN_MAKEFILE.fullmatch(line):
            message = match["message"] or match["missing"] or ""
            place = Frame(Step.HERE, match["path"], int(match["line"]), 0, message, reading.line)
            reading.add(Tool.BUILD_SYSTEM, message).frames = [place]
        elif match := _OTHER.fullmatch(line):
            reading.add(Tool.BUILD_SYSTEM, match[1], is_consequence=match[1].startswith(("Waiting", "Deleting")))
        elif line.startswith("FAILED: "):
            reading.add(Tool.BUILD_SYSTEM, f"the step that makes {line[8:].strip()} failed", is_consequence=True)
        else:
            return False
        return True
