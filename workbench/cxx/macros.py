"""A project's macros, and where the text of their bodies ends up."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from workbench.cxx.tokens import Directive, SourceFile, word

Place = tuple[str, int]  # a path and an offset

_HEAD = re.compile(r"\s*(\w+)(?:\(([^()]*)\))?")
_MAX_DEPTH = 8


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...] | None  # none where it takes no brackets
    body: str

    @classmethod
    def of(cls, directive: Directive | None) -> "Macro | None":
        if not (directive and directive.keyword == "define" and (head := _HEAD.match(directive.argument))):
            return None
        parameters = None if head[2] is None else tuple(re.findall(r"\w+", head[2]))
        return cls(head[1], parameters, " ".join(directive.argument[head.end() :].replace("\\", " ").split()))


def macros_of(source: SourceFile) -> Iterator[tuple[Directive, Macro]]:
    return ((each, macro) for each in source.directives if (macro := Macro.of(each)))


def with_expansions(places: Collection[Place], sources: Mapping[str, SourceFile]) -> set[Place]:
    """Those in a macro's body give way to the uses of that macro, also through other macros."""
    found, names, pending = set(), set(), list(places)
    for path, offset in pending:
        macro = Macro.of(sources[path].directive_at(offset)) if path in sources else None
        if macro is None:
            found.add((path, offset))
        elif macro.name not in names:
            names.add(macro.name)
            use = re.compile(rf"{word(macro.name)}\b")
            pending += ((each.path, match.start()) for each in sources.values() for match in use.finditer(each.code))
    return found


def expanded(condition: str, macros: Iterable[Macro]) -> str:
    """The condition of an #if, with those macros' bodies in it."""
    for _ in range(_MAX_DEPTH):
        before = condition
        for macro in macros:
            condition = _expanded_once(condition, macro)
        if condition == before:
            break
    return condition


def _expanded_once(condition: str, macro: Macro) -> str:
    def body(use: re.Match[str]) -> str:
        if use["tested"]:
            return use[0]
        arguments = dict(zip(macro.parameters or (), (use["arguments"] or "").split(","), strict=False))
        return re.sub(r"\w+", lambda name: arguments.get(name[0], name[0]), macro.body)

    brackets = r"(?P<arguments>)" if macro.parameters is None else r"\s*\((?P<arguments>(?:[^()]|\([^()]*\))*)\)"
    return re.sub(rf"(?P<tested>\bdefined[\s(]*)?\b{macro.name}\b{brackets}", body, condition)
