"""How deeply a file was analysed, and why not deeper."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    """The values are those of `depth` in the JSON output."""

    NONE = "not analysed"
    TEXT = "read as text"
    TOKENS = "tokens only"
    SOME_TYPES = "tokens, and types in part"
    TYPES = "tokens and types"


class Depth(NamedTuple):
    level: Level
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.level}: {self.reason}" if self.reason else self.level.value
