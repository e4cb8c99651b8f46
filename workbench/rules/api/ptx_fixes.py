"""Puts the C++ for inline PTX in its place, or in a dual port beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.cxx.assembly import Assembly
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Fix, Safety, Style
from workbench.ptx.syntax import UntranslatableError
from workbench.ptx.translation import KEPT_CARRY, translate
from workbench.rules.api.context import Context
from workbench.rules.api.editing import for_amd_beside
from workbench.rules.api.providing import has_header, provide_header
from workbench.toolkit import contents

TITLE = "Write inline PTX in C++ for AMD GPUs"
_LOOK_AT = "Compare the C++ with the instructions."
_OF_THE_CARRY = " The carry leaves its statement, so it is kept in shared memory: 1 KiB of it, and some time."
_BETWEEN_STATEMENTS = re.compile(r"[\s\\]*;[\s\\]*")


class _Replacement(NamedTuple):
    start: int
    end: int
    text: str


def _stands_alone(source: SourceFile, statement: Assembly) -> bool:
    """It is not the one statement of an if or a loop, and nothing but its semicolon follows."""
    directive = source.directive_at(statement.start)
    code = source.code if directive else source.statements
    at = statement.start
    while at and code[at - 1] in " \t\r\n\\":
        at -= 1
    return code[at - 1 : at] in ";{}" and _BETWEEN_STATEMENTS.match(source.code, statement.end) is not None


def _runs(source: SourceFile, statements: Sequence[Assembly]) -> list[list[Assembly]]:
    """Those that follow each other may share registers and a carry."""
    runs: list[list[Assembly]] = []
    for each in statements:
        follows = runs and _BETWEEN_STATEMENTS.fullmatch(source.code, runs[-1][-1].end, each.start)
        is_beside = follows and source.directive_at(runs[-1][0].start) == source.directive_at(each.start)
        if is_beside and _stands_alone(source, runs[-1][0]):
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _replacement(source: SourceFile, run: Sequence[Assembly]) -> _Replacement:
    translation, indent = translate(run), source.indent_at(run[0].start)
    lines, end = translation.lines or ["(void)0;"], run[-1].end
    line_end = " \\\n" if source.directive_at(run[0].start) else "\n"
    is_alone = _stands_alone(source, run[0]) and _stands_alone(source, run[-1])
    if not translation.has_locals and (is_alone or (len(lines) == 1 and not lines[0].startswith("if "))):
        return _Replacement(run[0].start, end, f"{line_end}{indent}".join(lines).removesuffix(";"))
    inner = indent + ("\t" if "\t" in indent else "  ")
    block = "".join(["{", *(f"{line_end}{inner}{each}" for each in lines), f"{line_end}{indent}}}"])
    if translation.has_labels:  # which are the whole function's
        return _Replacement(run[0].start, end, f"[&] {block}()")
    if is_alone:
        return _Replacement(run[0].start, source.code.index(";", end) + 1, block)
    return _Replacement(run[0].start, end, f"do {block} while (0)")


def _whole_lines(source: SourceFile, run: Sequence[Assembly]) -> tuple[int, int]:
    if directive := source.directive_at(run[0].start):
        return directive.start, directive.end
    semicolon = _BETWEEN_STATEMENTS.match(source.code, run[-1].end)
    last = source.code.index(";", run[-1].end) if semicolon else run[-1].end - 1
    return source.line_span(source.location(run[0].start).line)[0], source.line_span(source.location(last).line)[1]


def _beside(source: SourceFile, start: int, end: int, replacements: Sequence[_Replacement]) -> list[Edit]:
    """The lines are there twice."""
    text = source.text[start:end]
    for each in reversed(replacements):
        text = text[: each.start - start] + each.text + text[each.end - start :]
    if (edits := for_amd_beside(source, start, end, text)) is None:
        raise UntranslatableError("lines that a comment runs into")
    return list(edits)


def _needs(cpp: str, context: Context) -> Iterator[tuple[contents.Provided, str]]:
    if "hip_compat::" in cpp:
        yield contents.PTX_MATRICES, ""
    yield from ((contents.PTX_INSTRUCTIONS, name) for name in dict.fromkeys(re.findall(r"\bhip_compat_\w+", cpp)))
    for name in dict.fromkeys(re.findall(r"\b__\w+", cpp)):
        is_there = context.toolchain is not None and name in context.toolchain.names
        headers = (each for each in contents.providers_of(name) if each is not contents.BFLOAT16_FUNCTIONS)
        yield from ((each, name) for each in headers if contents.replaces_hips(each, name) or not is_there)


def _fix(source: SourceFile, runs: Sequence[Sequence[Assembly]], context: Context) -> Fix:
    replacements = [_replacement(source, run) for run in runs]
    if context.style is Style.DUAL:
        edits = _beside(source, _whole_lines(source, runs[0])[0], _whole_lines(source, runs[-1])[1], replacements)
    else:
        edits = [source.edit(*each) for each in replacements]
    cpp = " ".join(each.text for each in replacements)
    headers = [
        provide_header(source, header, context, name=name)
        for header, name in _needs(cpp, context)
        if not has_header(source, header, context, name)
    ]
    edits += dict.fromkeys(edit for each in headers for edit in each.edits)
    supplies = dict.fromkeys(supply for each in headers for supply in each.supplies)
    return Fix(TITLE, Safety.REVIEW, tuple(edits), tuple(supplies), _LOOK_AT + _OF_THE_CARRY * (KEPT_CARRY in cpp))


def fixes_for(
    source: SourceFile, statements: Sequence[Assembly], context: Context
) -> Iterator[tuple[Assembly, Fix | None, str]]:
    """Each statement with its fix, or with what is in the way. Those that share lines, or a macro, share one fix."""
    groups: list[list[list[Assembly]]] = []
    for run in _runs(source, statements):
        if groups and _whole_lines(source, run)[0] < _whole_lines(source, groups[-1][-1])[1]:
            groups[-1].append(run)
        else:
            groups.append([run])
    for group in groups:
        try:
            fix, obstacle = _fix(source, group, context), ""
        except UntranslatableError as error:
            fix, obstacle = None, str(error)
        yield from ((each, fix, obstacle) for run in group for each in run)
