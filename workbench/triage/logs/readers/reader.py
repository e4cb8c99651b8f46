"""What the readers share."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.toolchain.diagnostic import Diagnostic, Tool

# Bounded, so that a long line that is no diagnostic is given up on quickly.
PATH = r"(?P<path>(?:[A-Za-z]:[\\/])?[^:\s\"'(][^:\"']{0,500}?)"
MAX_MESSAGE = 4000  # characters; rules search messages with patterns of their own
_RECENT = 12
_MAX_WITH_REPEATS = 5000  # beyond these, a diagnostic is kept only if its message is new
_MAX_KEPT = 10_000


@dataclass
class Reading:
    """All that has been read so far."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    commands: deque[str] = field(default_factory=lambda: deque(maxlen=200))
    folders: list[str] = field(default_factory=list)
    unread: str = ""  # the latest line, if no reader knew it
    warnings: int = 0
    line: int = 0
    _messages: set[str] = field(default_factory=set)

    def add(self, tool: Tool, message: str, *, is_consequence: bool = False) -> Diagnostic:
        folder = self.folders[-1] if self.folders else ""
        diagnostic = Diagnostic(tool, message[:MAX_MESSAGE], self.line, folder=folder, is_consequence=is_consequence)
        if len(self.diagnostics) < _MAX_WITH_REPEATS or (
            message not in self._messages and len(self.diagnostics) < _MAX_KEPT
        ):
            self.diagnostics.append(diagnostic)
            self._messages.add(message)
        return diagnostic

    def recent(self, tool: Tool) -> Iterator[Diagnostic]:
        """Newest first. With parallel jobs, a line may belong to any of the last few."""
        return (diagnostic for diagnostic in reversed(self.diagnostics[-_RECENT:]) if diagnostic.tool is tool)

    def command_with(self, word: str) -> str:
        return next((command for command in reversed(self.commands) if word in command), "")

    def link_command(self) -> str:
        return next((command for command in reversed(self.commands) if " -c " not in f"{command} "), "")


class Reader(ABC):
    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    @abstractmethod
    def read(self, line: str) -> bool:
        """Takes one line without its indentation, and says whether it was this reader's."""
