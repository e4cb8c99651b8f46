"""What stands between <<< and >>>, and the values of such arguments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workbench.cxx.constants import Constants
from workbench.cxx.functions import end_of_expression, function_holding
from workbench.cxx.tokens import SourceFile, word
from workbench.model import Location

_SETTING = re.compile(r"\b(\w++)\s*+([-+*/]?)=(?!=)(?=([^;,]*)[;,])")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_COMMA = re.compile(r"\s*,")
_LAUNCH = re.compile(r"\b(\w++)\s*(?:<[^;(){}]*?>\s*)??<<<")


class Launch(NamedTuple):
    kernel: str
    start: int
    configuration: list[tuple[int, int]]  # the spans of the grid, the block, and what follows them


def _kernel_names(code: str, following: str) -> Iterator[re.Match[str]]:
    """Each with its <<<. Only the statement before one is searched, since the pattern would be tried at every word."""
    start = 0
    for chevrons in re.finditer(f"<<<{following}", code):
        at = chevrons.start()
        statement = max(start, code.rfind(";", start, at), code.rfind("<<<", start, at) + 1)
        start = chevrons.end()
        if found := _LAUNCH.search(code, statement, start):
            yield found


def launches_in(source: SourceFile, following: str = "") -> Iterator[Launch]:
    """`following` is a look-ahead at the configuration."""
    for found in _kernel_names(source.code, following):
        spans, start = [], found.end()
        while True:
            end = end_of_expression(source, start, ">>>")
            spans.append((end - len(source.code[start:end].lstrip()), end))
            if not (comma := _COMMA.match(source.code, end)):
                break
            start = comma.end()
        if len(spans) > 1:
            yield Launch(found[1], found.start(), spans)


def where_block_is_shaped(source: SourceFile, line: int) -> Location | None:
    """For a launch on that line whose block is a variable: where its function last sets that."""
    launch = next((each for each in launches_in(source) if source.location(each.start).line == line), None)
    if not (launch and (function := function_holding(source, launch.start))):
        return None
    setting = re.compile(rf"{word(source.code[slice(*launch.configuration[1])])}(?:\.[xyz])?\s*(?:[({{]|=(?!=))")
    settings = list(setting.finditer(source.code, function.body_at, launch.start))
    return Location(source.path, source.location(settings[-1].start()).line) if settings else None


@lru_cache(maxsize=256)
def _only_value(name: str, body: str) -> str | None:
    """What the variable is set to, if that happens once. A function often has many launches."""
    settings, at = [], -1
    while (at := body.find(name, at + 1)) >= 0:
        if (setting := _SETTING.match(body, at)) and setting[1] == name:
            settings.append(setting)
    return settings[0][3] if len(settings) == 1 and not settings[0][2] else None


def value_at(source: SourceFile, offset: int, expression: str, constants: Constants) -> int | None:
    """Through variables that the function sets once."""
    if expression.strip().isdecimal():
        return int(expression)
    function = function_holding(source, offset)
    body = source.statements[function.body_at : function.end] if function else ""

    def filled_in(name: re.Match[str]) -> str:
        return name[0] if (value := _only_value(name[0], body)) is None else f"({value})"

    expression += ")" * (expression.count("(") - expression.count(")"))
    for _ in range(3):
        expression, before = _NAME.sub(filled_in, expression[:2000]), expression
        if expression == before:
            break
    return constants.value(expression, function)
