"""The values of named constants, from tokens alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from workbench.cxx.arithmetic import value_of
from workbench.cxx.functions import Function, function_holding, functions_of
from workbench.cxx.macros import macros_of
from workbench.cxx.tokens import SourceFile, word

_DECLARATION = re.compile(r"[ce](?<!\w.)(?:onst(?:expr)?|num)\b[^;(){}=]*(?:\{(?=\s*\w+\s*=))?(?=[^;]{0,400};)")
_DECLARATOR = re.compile(r"\s*(\w+)\s*=(?!=)((?:[^;,(){}]|\((?:[^()]|\([^()]*\))*\))+)")
_LAST_NAME = re.compile(r"\b\w+\s*\Z")
_MAX_DEPTH = 12


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    name: str
    source: SourceFile
    start: int  # of its value
    end: int
    function: Function | None  # the one that it is local to


def _indexes(_: SourceFile) -> dict[Function | None, dict[str, list[Constant]]]:
    return {}


def _by_name(source: SourceFile, function: Function | None) -> dict[str, list[Constant]]:
    """Those that are local to the function, or else to none. Few of a file's functions are ever asked about."""
    indexes = source.derive(_indexes)
    if function not in indexes:
        index = defaultdict(list)
        for constant in _local(source, function) if function else _global(source):
            index[constant.name].append(constant)
        indexes[function] = index
    return indexes[function]


def _global(source: SourceFile) -> Iterator[Constant]:
    for directive, macro in macros_of(source):
        if macro.parameters is None and macro.body:
            start = source.code.index(macro.name, directive.argument_start) + len(macro.name) + 1
            yield Constant(macro.name, source, start, directive.end, None)
    start = 0
    for function in functions_of(source):
        if function.start - start > len("enum"):
            yield from _declared(source, start, function.start, None)
        start = function.end
    yield from _declared(source, start, len(source.code), None)


def _local(source: SourceFile, function: Function) -> Iterator[Constant]:
    if function_holding(source, function.start) == function:
        yield from _declared(source, function.start, function.end, function)
        yield from _template_arguments(source, function)


def _declared(source: SourceFile, start: int, end: int, function: Function | None) -> Iterator[Constant]:
    code = source.statements
    for declaration in _DECLARATION.finditer(code, start, end):
        at = declaration.end()
        if not declaration[0].endswith("{"):
            if not code.startswith("=", at):
                continue
            name = _LAST_NAME.search(declaration[0])
            at = declaration.start() + name.start() if name else at
        while declarator := _DECLARATOR.match(code, at):
            yield Constant(declarator[1], source, *declarator.span(2), function)
            if code[declarator.end() : declarator.end() + 1] != ",":
                break
            at = declarator.end() + 1


def _template_arguments(source: SourceFile, function: Function) -> Iterator[Constant]:
    """A parameter's default, and what the file's own calls give it."""
    head = re.match(r"template\s*<([^<>]*)>", function.head(source))
    if head is None or not re.search(r"\b(?:int|unsigned|size_t|uint\w*)\b", head[1]):
        return
    calls = list(re.finditer(rf"{word(function.name)}\s*<(?!<)([^<>;]*)>", source.statements))
    for index, parameter in enumerate(re.finditer(r"(\w+)\s*(?:=([^,]*))?(?:,|\Z)", head[1])):
        if parameter[2]:
            offset = function.start + head.start(1)
            yield Constant(parameter[1], source, offset + parameter.start(2), offset + parameter.end(2), function)
        for call in calls:
            for given in list(re.finditer(r"[^,]+", call[1]))[index : index + 1]:
                yield Constant(
                    parameter[1], source, call.start(1) + given.start(), call.start(1) + given.end(), function
                )


class Constants:
    """Those that one file can see. A name with several values has none."""

    def __init__(self, sources: Sequence[SourceFile], is_dead: Callable[[SourceFile, int], bool]) -> None:
        self._sources = sources
        self._is_dead = is_dead
        self._sources_with: dict[str, list[SourceFile]] = {}
        self._named: dict[tuple[str, Function | None], list[Constant]] = {}
        self._values: dict[tuple[str, Function | None], int | None] = {}

    def named(self, name: str, function: Function | None) -> list[Constant]:
        name = name.rpartition(":")[2]
        return (self._in_scope(name, function) if function else []) or self._in_scope(name, None)

    def _in_scope(self, name: str, function: Function | None) -> list[Constant]:
        if (name, function) not in self._named:
            if name not in self._sources_with:
                self._sources_with[name] = [each for each in self._sources if each.has_word(name)]
            found = (each for source in self._sources_with[name] for each in _by_name(source, function).get(name, ()))
            self._named[name, function] = [each for each in found if not self._is_dead(each.source, each.start)]
        return self._named[name, function]

    def value(self, expression: str, function: Function | None = None, depth: int = 0) -> int | None:
        def lookup(name: str) -> int | None:
            key = name, function
            if key not in self._values and depth < _MAX_DEPTH:
                self._values[key] = None  # while it is worked out, for one that names itself
                texts = (each.source.code[each.start : each.end] for each in self.named(name, function))
                values = {self.value(text, function, depth + 1) for text in texts}
                self._values[key] = values.pop() if len(values) == 1 else None
            return self._values.get(key)

        return value_of(expression, lookup)
