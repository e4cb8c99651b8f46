import re
from collections.abc import Iterator

from workbench.cxx.conditions import is_unconditional
from workbench.cxx.functions import functions_of
from workbench.cxx.symbols import demangle
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Instantiate class templates after their members' definitions"
_ROW = "template <class T> struct Row {\n  Row();\n  T sum();\n};\n"
_MEMBERS = "template <class T> Row<T>::Row() {}\ntemplate <class T> T Row<T>::sum() { return 1; }\n"
_MAKEFILE = "app:\n\thipcc --offload-arch=gfx90a -o app main.cu row.cu\n"


class EarlyInstantiation(Rule):
    name = "early-instantiation"
    title = "Class templates that are instantiated too early"
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "`template class` makes only the members that are defined above it. nvcc and g++ also make those that are "
        "defined further down, but clang follows the standard, and so the link lacks them."
    )
    examples = (
        Failure(
            "In the header, while the members are in a source file",
            '#include "row.h"\nint main() { return Row<int>().sum() + Row<float>().sum(); }\n',
            files={
                "row.h": f"{_ROW}template struct Row<int>; // <- here\ntemplate struct Row<float>;\n",
                "row.cu": f'#include "row.h"\n{_MEMBERS}',
                "Makefile": _MAKEFILE,
            },
            becomes="template struct Row<int>;\ntemplate struct Row<float>;",
        ),
        Failure(
            "One that is in its place, for another type",
            '#include "row.h"\nint main() { return Row<float>().sum(); }\n',
            files={
                "row.h": _ROW,
                "row.cu": f'#include "row.h"\n{_MEMBERS}template struct Row<int>;\n',
                "Makefile": _MAKEFILE,
            },
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (symbol := error.undefined_symbol):
            return None
        member = re.match(r"(?:\w+::)*(\w+)<.*>::", demangle(symbol))
        if member is None:
            return None
        name = member[1]
        for source in dict.fromkeys(each for each, _ in definitions_of(context, symbol)):
            if (end := _end_of_members(source, name)) and (early := list(_instantiations(source, name, end, context))):
                first, match = early[0]
                message = f"{name} is instantiated before {source.path} defines its members"
                users = context.sources(context.graph.dependents(each.path for each, _ in early))
                is_alone = not any(_end_of_members(each, name) for each in users if each is not source)
                fix = _moved(early, source, end) if is_alone else None
                return self.finding(first.location(match.start()), message, fix, subject=name)
        return None


def _end_of_members(source: SourceFile, name: str) -> int | None:
    """Of the last one that is defined outside the class."""
    qualified = re.compile(rf"\b{name}\s*<[^{{}};]*>\s*::\s*~?\Z")
    members = (each for each in functions_of(source) if qualified.search(source.code, each.start, each.name_at))
    return max((each.end for each in members), default=None)


def _instantiations(
    source: SourceFile, name: str, end: int, context: Context
) -> Iterator[tuple[SourceFile, re.Match[str]]]:
    """Those above that offset, or in a header that the file includes above it."""
    statement = re.compile(rf"(?m)^[ \t]*template\s+(?:class|struct)\s+(?:\w+::)*{name}\s*<[^{{}};]*>\s*;")
    above = (context.graph.resolve(source, each) for each in source.includes if each.start < end)
    for header in context.sources(context.graph.closure(filter(None, above))):
        yield from ((header, each) for each in statement.finditer(header.statements) if header is not source)
    yield from ((source, each) for each in statement.finditer(source.statements, 0, end))


def _moved(early: list[tuple[SourceFile, re.Match[str]]], source: SourceFile, end: int) -> Fix | None:
    """None where a condition or other code on its line would be left behind."""
    removals: list[Edit] = []
    lines = ""
    for file, match in early:
        line_end = file.line_span(file.location(match.end() - 1).line)[1]
        if file.code[match.end() : line_end].strip() or not is_unconditional(file, match.start()):
            return None
        removals.append(file.edit(match.start(), line_end, ""))
        lines += file.text[match.start() : line_end].strip() + "\n"
    after = source.line_span(source.location(end - 1).line)[1]
    if source.code[end:after].strip(" \t\r\n;") or not is_unconditional(source, end - 1):
        return None
    look_at = "Both builds get this change. The names in these lines must be known at their new place."
    return Fix(_TITLE, Safety.REVIEW, (*removals, source.insert_lines(after, "\n" + lines)), look_at=look_at)
