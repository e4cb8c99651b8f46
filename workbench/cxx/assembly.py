"""Inline assembly statements, as they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.cxx.tokens import SourceFile

_STATEMENT = re.compile(r"[a_](?<!\w.)(?:(?<=a)sm|(?<=_)_asm(?:__)?)\b(?:\s*(?:volatile|__volatile__))?\s*\(")
_IS_PTX = re.compile(
    r"\b[a-z]\w*(?:\.[\w:]+)*\.(?:[usbf](?:8|16|32|64)|b?f16(?:x2)?|sync|async|pred|gl|cta|gpu|sys|global|shared|local|L[12])\b"
    r"|\.reg\b|\A\s*(?:trap|exit|brkpt)\s*;"
)
_STRING = re.compile(r'"[^"]*"')
_OPERAND = re.compile(r'"([^"]*)"[\s\\]*\(')


class Operand(NamedTuple):
    constraint: str
    expression: str


class Assembly(NamedTuple):
    start: int
    end: int  # after its closing bracket
    instructions: str
    operands: list[Operand]  # for %0, %1 and so on
    is_whole: bool  # false where a macro supplies part of the instructions

    @property
    def is_ptx(self) -> bool:
        return _IS_PTX.search(self.instructions) is not None


def _unescaped(literal: str) -> str:
    """A line's end is kept, since it ends a comment."""
    return re.sub(r"\\[rt]|\\\r?\n", " ", literal).replace("\\n", "\n")


def _read(source: SourceFile, start: int, inside: int, closing: int) -> Assembly:
    code, text = source.code, source.text
    colon = closing if (found := code.find(":", inside, closing)) < 0 else found
    instructions = "".join(text[each.start() + 1 : each.end() - 1] for each in _STRING.finditer(code, inside, colon))
    operands, at = [], colon
    while (each := _OPERAND.search(code, at, closing)) and (at := source.closing(each.end() - 1) or 0):
        operands.append(Operand(text[slice(*each.span(1))], " ".join(text[each.end() : at].split())))
    is_whole = not _STRING.sub("", code[inside:colon]).strip(" \t\r\n\\")
    return Assembly(start, closing + 1, _unescaped(instructions), operands, is_whole)


def assembly_in(source: SourceFile) -> Iterator[Assembly]:
    for statement in _STATEMENT.finditer(source.code):
        if (closing := source.closing(statement.end() - 1)) is not None:
            yield _read(source, statement.start(), statement.end(), closing)
