"""The frozen data that passes between the analysis, git and the screens."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from operator import attrgetter


class Impact(StrEnum):
    """What a finding costs when it is left alone, worst first."""

    WRONG_RESULT = "wrong-result"
    BUILD = "build"
    PERFORMANCE = "performance"
    NOTE = "note"


class Safety(StrEnum):
    SAFE = "safe"
    REVIEW = "review"

    @classmethod
    def of(cls, look_at: str) -> "Safety":
        """A fix is safe where there is nothing to look at."""
        return cls.REVIEW if look_at else cls.SAFE


class Style(StrEnum):
    DUAL = "dual"
    CONVERT = "convert"


class _Record:
    """Pickled as a call of its class, which is several times as fast as a dataclass's own way."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), _fields_getter(self.__slots__)(self)


@cache
def _fields_getter(names: tuple[str, ...]) -> Callable[[object], object]:
    return attrgetter(*names)


@dataclass(frozen=True, slots=True, order=True)
class Location(_Record):
    """A path from the repository's root (or, outside it, as a tool printed it). Lines and columns count from 1."""

    path: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, slots=True, order=True)
class Edit(_Record):
    """Replaces the characters start..end of the one version of a file whose digest is `basis`."""

    path: str
    start: int
    end: int
    text: str
    basis: str


@dataclass(frozen=True, slots=True, order=True)
class Supply(_Record):
    """Makes sure that a file exists (starting as `seed`) and holds `line`.

    Unlike an edit it names no position, so any number of fixes can add to one header in any order.
    """

    path: str
    seed: str
    line: str = ""
    outline: tuple[str, ...] = ()  # where order matters: all that the file may hold, of which `line` is one part


@dataclass(frozen=True, slots=True)
class Fix(_Record):
    title: str
    safety: Safety
    edits: tuple[Edit, ...] = ()
    supplies: tuple[Supply, ...] = ()
    look_at: str = ""  # what a reviewer should check

    @property
    def paths(self) -> set[str]:
        return {edit.path for edit in self.edits} | {supply.path for supply in self.supplies}


@dataclass(frozen=True, slots=True)
class Related(_Record):
    location: Location
    message: str


@dataclass(frozen=True, slots=True)
class Finding(_Record):
    """A place, a rule, an explanation and maybe a fix. A build problem is a finding with `log_lines`."""

    rule: str | None
    impact: Impact
    location: Location | None
    message: str
    explanation: str
    fix: Fix | None = None
    related: tuple[Related, ...] = ()
    subject: str = ""  # tells apart one rule's findings on one line
    alternatives: tuple[Fix, ...] = ()  # other choices than `fix`
    log_lines: tuple[int, ...] = ()  # indexes of the log's lines that report it
    id: str = ""
    is_unconfirmed: bool = False  # tokens suggest it, and the compiled code has not shown it

    def with_id(self, id: str) -> "Finding":
        """As `dataclasses.replace`, which is slow for 100,000."""
        return Finding(*_BEFORE_THE_ID(self), id, self.is_unconfirmed)  # type: ignore[call-arg]

    @property
    def choices(self) -> tuple[Fix, ...]:
        return (self.fix, *self.alternatives) if self.fix else ()

    @property
    def is_safe(self) -> bool:
        return self.fix is not None and self.fix.safety is Safety.SAFE


_BEFORE_THE_ID = attrgetter(*Finding.__slots__[:-2])
