"""What porting one build file takes."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.model import Edit, Location, Supply


@dataclass(frozen=True)
class UnportedLine:
    location: Location
    message: str
    subject: str = ""  # the words that only CUDA's tools understand


@dataclass(frozen=True)
class PortedFile:
    """Half a build file builds for nobody, so all its lines share the edits."""

    lines: tuple[UnportedLine, ...] = ()
    edits: tuple[Edit, ...] = ()
    supplies: tuple[Supply, ...] = ()
    look_at: str = ""


def each_note_once(notes: Iterable[Iterable[str]]) -> str:
    return " ".join(dict.fromkeys(note for some in notes for note in some))
