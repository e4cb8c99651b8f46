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
_MAX_DEPTH = 12


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    name: str
    source: SourceFile
    start: int  # of its value
    end: int
    function: Function | None  # the one that it is local to


def _by_name(source: SourceFile) -> dict[str, list[Constant]]:
    index = defaultdict(list)
    for constant in _constants_in(source):
        index[constant.name].append(constant)
    return index


def _constants_in(source: SourceFile) -> Iterator[Constant]:
    for directive, macro in macros_of(source):
        if macro.parameters is None and macro.body:
            start = source.code.index(macro.name, directive.argument_start) + len(macro.name) + 1
            yield Constant(macro.name, source, start, directive.end, None)
    code = source.statements
    for declaration in _DECLARATION.finditer(code):
        at = declaration.end()
        if not declaration[0].endswith("{"):
            name = re.search(r"\w+\s*\Z", declaration[0])
            at = declaration.start() + name.start() if name else at
        while declarator := _DECLARATOR.match(code, at):
            yield Constant(declarator[1], source, *declarator.span(2), function_holding(source, at))
            if code[declarator.end() : declarator.end() + 1] != ",":
                break
            at = declarator.end() + 1
    for function in functions_of(source):
        yield from _template_arguments(source, function)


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
        self._by_name: dict[str, list[Constant]] = {}
        self._values: dict[tuple[str, Function | None], int | None] = {}

    def named(self, name: str, function: Function | None) -> list[Constant]:
        name = name.rpartition(":")[2]
        if name not in self._by_name:
            found = (
                each
                for source in self._sources
                if name in source.text
                for each in source.derive(_by_name).get(name, ())
            )
            self._by_name[name] = [each for each in found if not self._is_dead(each.source, each.start)]
        candidates = self._by_name[name]
        own = [each for each in candidates if function and each.function == function]
        return own or [each for each in candidates if each.function is None]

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
