"""Edits that several rules make."""

import re

from workbench.cxx.tokens import Include, SourceFile, mask
from workbench.model import Edit
from workbench.text.paths import HEADER_SUFFIXES

_OPENING_GUARD = re.compile(r"\s*#\s*(?:pragma\s+once|ifndef\s+(\w+)\s+#\s*define\s+\1)[ \t\r]*\n")
_LEADING_COMMENT = re.compile(r"\s*(?://[^\n]*|/\*.*?\*/)[ \t\r]*(?P<ends_line>\n(?P<gap>(?:[ \t\r]*\n)*))?", re.DOTALL)


def add_include_at_top(source: SourceFile, header: str, *, quoted: bool = False, condition: str = "") -> Edit:
    line = f'#include "{header}"\n' if quoted else f"#include <{header}>\n"
    return add_lines_at_top(source, f"{condition}\n{line}#endif\n" if condition else line)


def add_lines_at_top(source: SourceFile, lines: str) -> Edit:
    """Inside a header's guard.

    Elsewhere below the file's opening comment, but above one that describes the first declaration.
    """
    if source.path.endswith(HEADER_SUFFIXES) and (guard := _OPENING_GUARD.match(source.code)):
        return source.insert_lines(guard.end(), lines)
    at = below_comments = below_gap = source.start
    while comment := _LEADING_COMMENT.match(source.text, at):
        at = comment.end()
        if comment["ends_line"]:
            below_comments = at
        if comment["gap"]:
            below_gap = at
    following = source.code[below_comments:].lstrip()
    describes_a_macro = source.start < below_gap < below_comments and re.match(r"#\s*define\b", following)
    if following.startswith("#") and not describes_a_macro:
        return source.insert_lines(below_comments, lines)
    return source.insert_lines(below_gap, lines + "\n")


def renaming_for_amd(name: str) -> str:
    """The lines that give one of the project's names another spelling in the AMD build."""
    return f"#ifdef __HIP_PLATFORM_AMD__\n#define {name} own_{name.lstrip('_')}\n#endif\n"


def replace_include(source: SourceFile, include: Include, header: str, *, is_repeat: bool) -> Edit:
    """A repeat is removed, unless that would take a comment with it."""
    directive = include.directive
    if is_repeat and source.text[directive.start : directive.end].strip().endswith(
        source.text[include.start : include.end]
    ):
        return source.edit(directive.start, directive.end, "")
    return source.edit(include.start, include.end, f"<{header}>")


def wrap(source: SourceFile, span: tuple[int, int], function: str) -> tuple[Edit, Edit]:
    """Makes an expression the argument of a function or a cast."""
    return source.edit(span[0], span[0], f"{function}("), source.edit(span[1], span[1], ")")


def guard_lines(source: SourceFile, start: int, end: int, opening: str) -> tuple[Edit, Edit] | None:
    """Puts start..end under a directive. None where its first or last line has other code too."""
    first, last = source.line_span(source.location(start).line)[0], source.line_span(source.location(end - 1).line)[1]
    if source.code[first:start].strip() or source.code[end:last].strip(" \t\r\n;"):
        return None
    return source.insert_lines(first, f"{opening}\n"), source.insert_lines(last, "#endif\n")


def for_amd_beside(source: SourceFile, start: int, end: int, text: str) -> tuple[Edit, Edit] | None:
    """The AMD build gets `text` in place of the whole lines start..end. None where a comment runs into those."""
    if mask(source.text[start:end]) != source.code[start:end] or "/*" in mask(source.text[start:end]):
        return None
    copy = text.replace("\r\n", "\n").rstrip("\n")
    opening = f"#ifdef __HIP_PLATFORM_AMD__\n{copy}\n#else\n"
    return source.insert_lines(start, opening), source.insert_lines(end, "#endif\n")
