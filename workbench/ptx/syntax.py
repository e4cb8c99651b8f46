"""Reads the text of an asm statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_NAME = r"%?[A-Za-z_$][\w$]*"
_PIECE = re.compile(
    rf"""\s*(?:
      ; | (?P<brace>[{{}}]) | (?P<label>{_NAME})\s*:(?!:)
    | \.reg\s*\.(?P<type>\w+)\s+(?P<registers>[^;]*);
    | (?:@\s*(?P<guard>!?\s*%?[\w$]+)\s+)?(?P<name>[a-z][\w.:]*)(?P<operands>(?:[^;{{}}]|\{{[^;{{}}]*\}})*)(?:;|\Z)
    )\s*""",
    re.VERBOSE,
)
_OPERAND = re.compile(r"\{[^}]*\}|[^,\s][^,]*")
_MAX_REGISTERS = 64  # of one name<count>


class UntranslatableError(Exception):
    """Its text names the instruction, the operand or the directive."""


class Brace(Enum):
    OPENING = "{"
    CLOSING = "}"


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Declaration:
    type: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Instruction:
    name: str  # with its modifiers
    operands: tuple[str, ...]
    guard: str = ""  # a predicate, perhaps with a !

    @property
    def opcode(self) -> str:
        return self.name.partition(".")[0]

    @property
    def modifiers(self) -> list[str]:
        return self.name.split(".")[1:]


Statement = Brace | Label | Declaration | Instruction


def elements_of(operand: str) -> list[str]:
    """Of a vector in braces. Any other operand is its own one element."""
    return [each.strip() for each in operand.strip("{}").split(",")]


def _registers(text: str) -> Iterator[str]:
    for each in text.split(","):
        if not (found := re.fullmatch(rf"\s*({_NAME})(?:<(\d\d?)>)?\s*", each)) or int(found[2] or 0) > _MAX_REGISTERS:
            raise UntranslatableError(f"the register {each.strip()}")
        yield from (f"{found[1]}{index}" for index in range(int(found[2]))) if found[2] else [found[1]]


def statements_in(text: str) -> Iterator[Statement]:
    text, at = _COMMENT.sub(" ", text.replace("%%", "%").replace("%=", "")).strip(), 0
    while at < len(text):
        if not (piece := _PIECE.match(text, at)):
            raise UntranslatableError(text[at:].split()[0])
        at = piece.end()
        if piece["brace"]:
            yield Brace(piece["brace"])
        elif piece["label"]:
            yield Label(piece["label"])
        elif piece["type"]:
            yield Declaration(piece["type"], tuple(_registers(piece["registers"])))
        elif piece["name"]:
            operands = tuple(each.strip() for each in _OPERAND.findall(piece["operands"]))
            yield Instruction(piece["name"], operands, "".join((piece["guard"] or "").split()))
