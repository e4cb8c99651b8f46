"""An error as a tool printed it, before anything is known about the repository."""

from dataclasses import dataclass, field
from enum import StrEnum

NO_GPU = "no ROCm-capable device is detected"  # what HIP's runtime tells a program


class Tool(StrEnum):
    COMPILER = "compiler"
    DRIVER = "driver"  # the compiler, about its command line
    BACKEND = "backend"
    LINKER = "linker"
    BUILD_SYSTEM = "build system"


class Step(StrEnum):
    """How a frame bears on its error."""

    HERE = "here"
    INSTANTIATION = "instantiation"
    MACRO = "macro"
    INCLUDE = "include"
    CANDIDATE = "candidate"
    NOTE = "note"


@dataclass
class Frame:
    step: Step
    path: str
    line: int
    column: int = 0
    message: str = ""
    log_line: int = 0
    excerpt: str = ""  # the source line, as the tool quoted it


@dataclass
class Diagnostic:
    tool: Tool
    message: str
    log_line: int
    frames: list[Frame] = field(default_factory=list)  # its own place first, then outwards
    details: list[str] = field(default_factory=list)
    symbol: str = ""  # the function that it is about, maybe mangled
    command: str = ""
    folder: str = ""  # where make was
    target: str = ""
    is_consequence: bool = False  # it says only that something else failed

    @property
    def place(self) -> Frame | None:
        return self.frames[0] if self.frames and self.frames[0].step is Step.HERE else None

    def steps(self, *kinds: Step) -> list[Frame]:
        return [frame for frame in self.frames if frame.step in kinds]

    @property
    def full_text(self) -> str:
        return "\n".join([self.message, *(frame.message for frame in self.frames[1:]), *self.details])
