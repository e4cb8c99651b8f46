"""From what an error says to the code that it is about."""

import re
from collections.abc import Iterator

from workbench.cxx.functions import Function, functions_of
from workbench.cxx.symbols import bare_name
from workbench.cxx.tokens import Position, SourceFile
from workbench.model import Location
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.text.file import decode, encode
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.toolchain.diagnostic import Step


def position_of(context: Context, location: Location | None) -> Position | None:
    """Compilers count columns in bytes."""
    source = context.tree.get(location.path) if location else None
    if location is None or source is None or not 0 < location.line <= len(source.line_starts):
        return None
    start, end = source.line_span(location.line)
    column = location.column - 1 - 3 * (location.line == 1) * source.start
    return Position(source, start + len(decode(encode(source.text[start:end])[: max(column, 0)])))


def match_near(context: Context, location: Location | None, pattern: str) -> tuple[SourceFile, re.Match[str]] | None:
    """The match that starts on the line, nearest to the column. A log's columns are not always this file's."""
    if location is None or (position := position_of(context, location)) is None:
        return None
    (source, offset), (start, end) = position, position.source.line_span(location.line)
    on_line = (match for match in re.compile(pattern).finditer(source.code, start, end + 2000) if match.start() < end)
    nearest = min(on_line, key=lambda match: max(match.start() - offset, offset - match.end() + 1, 0), default=None)
    return (source, nearest) if nearest else None


def match_in_frames(context: Context, error: BuildError, pattern: str) -> tuple[SourceFile, re.Match[str]] | None:
    """At the error, or in a macro that it was expanded from."""
    written = (each.location for each in error.steps(Step.HERE, Step.MACRO))
    return next(filter(None, (match_near(context, location, pattern) for location in written)), None)


def function_at(context: Context, location: Location | None) -> tuple[SourceFile, Function] | None:
    if location is None or (position := position_of(context, location)) is None:
        return None
    start, end = position.source.line_span(location.line)
    around = (each for each in functions_of(position.source) if each.start < end and start < each.end)
    return next(((position.source, function) for function in around), None)


def sources_with(context: Context, word: str, error: BuildError | None = None) -> Iterator[SourceFile]:
    """The files that mention a word; those of the failing compilation come first."""
    first = context.graph.closure([error.unit]) if error and error.unit else []
    others = context.tree.under(context.scope, SOURCE_SUFFIXES)
    for path in dict.fromkeys([*first, *others]):
        if (source := context.tree.get(path)) and word in source.text:
            yield source


def definitions_of(
    context: Context, symbol: str, error: BuildError | None = None
) -> Iterator[tuple[SourceFile, Function]]:
    """`symbol` may be mangled, qualified, or a whole signature."""
    if name := bare_name(symbol):
        for source in sources_with(context, name, error):
            yield from ((source, function) for function in functions_of(source) if function.name == name)
