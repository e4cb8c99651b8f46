"""pip and setuptools, around a build or in its place."""

import re

from workbench.toolchain.diagnostic import Frame, Step, Tool
from workbench.triage.logs.readers.reader import Reader, Reading

_FRAME = re.compile(r'File "(?P<path>[^"]{1,500})", line (?P<line>\d{1,9})')
_EXCEPTION = re.compile(r"[\w.]{0,100}(?:Error|Exception)(?:: .*)?")
_ONLY_REPORTS = re.compile(r"Error compiling objects|CalledProcessError|CompileError|LinkError|ExecError")


class PythonReader(Reader):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._frames: list[Frame] = []  # innermost first

    def read(self, line: str) -> bool:
        if match := _FRAME.match(line):
            # setuptools runs setup.py as a string.
            is_setup = match["path"] == "<string>" and any("setuptools" in frame.path for frame in self._frames[:1])
            path = "setup.py" if is_setup else match["path"]
            frame = Frame(Step.INCLUDE, path, int(match["line"]), 0, "called here", self.reading.line)
            self._frames = [frame, *self._frames[:50]]
        elif self._frames and _EXCEPTION.fullmatch(line):
            frames, self._frames = self._frames, []
            # HIP 5.2 prints a harmless traceback whenever it looks for a GPU on a machine without one.
            if not any("rocm_agent_enumerator" in frame.path for frame in frames):
                frames[0].step = Step.HERE
                only_reports = _ONLY_REPORTS.search(line) is not None
                self.reading.add(Tool.BUILD_SYSTEM, line, is_consequence=only_reports).frames = frames
        elif line.startswith(("ERROR: Failed building", "ERROR: Could not build", "ERROR: Command errored")):
            self.reading.add(Tool.BUILD_SYSTEM, line.removeprefix("ERROR: "), is_consequence=True)
        else:
            return False
        return True
