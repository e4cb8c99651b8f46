"""The pieces of a line of IR."""

import re
from typing import NamedTuple

NAME = r'(?:"[^"]*"|[-\w$.]+)'
LOCAL = re.compile(f"%{NAME}")
GLOBAL = re.compile(rf'\bc"[^"]*"|(@{NAME})')  # a string constant may hold anything

_PUNCTUATION = re.compile(r'"[^"]*"|[(\[{<]|[)\]}>]|,')
_SCALAR_TYPE = re.compile(rf"ptr(?: addrspace\(\d+\))?|%{NAME}|\w+")
_TYPE_START = re.compile(r"(?<![\w(,])(?:[<\[{%]|(?:i\d+|ptr|void|half|bfloat|float|double|fp128|metadata|token)\b)")
_ATTRIBUTES = re.compile(
    r"(?:(?:noundef|nonnull|noalias|nocapture|nofree|readonly|readnone|writeonly|writable|returned|signext|zeroext"
    r"|inreg|immarg|dead_on_\w+|align \d+)\b ?)*"
)
_ATTRIBUTE_WITH_ARGUMENTS = re.compile(
    r"(?:dereferenceable(?:_or_null)?|byval|byref|sret|range|nofpclass|captures|initializes|elementtype)\("
)
_PARENTHESIS = re.compile(r'"[^"]*"|[()]')


class Operand(NamedTuple):
    type: str
    value: str
    attributes: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.value}"


def split_list(text: str) -> list[str]:
    """At the commas that are in no brackets."""
    items, depth, start = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*items, text[start:].strip()] if text.strip() else []


def end_of_brackets(text: str, start: int) -> int:
    """Just past the bracket that closes the one at `start`."""
    depth = 0
    for mark in (_PARENTHESIS if text[start] == "(" else _PUNCTUATION).finditer(text, start):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if not depth:
            return mark.end()
    raise ValueError(f"a bracket is not closed in {text!r}")


def first_type(text: str) -> tuple[str, str]:
    """The type after any flags and attributes, and the rest."""
    at = 0
    while True:
        start = _TYPE_START.search(text, at)
        if start is None:
            raise ValueError(f"no type in {text!r}")
        if (opening := text.find("(", at, start.start())) < 0:
            break
        at = end_of_brackets(text, opening)
    scalar = _SCALAR_TYPE.match(text, start.start())
    end = scalar.end() if scalar else end_of_brackets(text, start.start())
    return text[start.start() : end], text[end:].lstrip()


def operand_of(text: str) -> Operand:
    type, rest = first_type(text)
    at = 0
    while True:
        simple = _ATTRIBUTES.match(rest, at)
        assert simple
        if not (opening := _ATTRIBUTE_WITH_ARGUMENTS.match(rest, at := simple.end())):
            return Operand(type, rest[at:], rest[:at].strip())
        at = end_of_brackets(rest, opening.end() - 1) + 1


def globals_in(text: str) -> list[str]:
    return [name for name in GLOBAL.findall(text) if name]


def unquoted(name: str) -> str:
    """Without its sigil too."""
    return name[1:].strip('"')


def address_space(type: str) -> int:
    return int(type[len("ptr addrspace(") : -1]) if type.startswith("ptr a") else 0
