"""Adds a command for the AMD build: to the port's block, or before the targets of a file that has none."""

import json
import re
from collections.abc import Iterable

from workbench.buildsys.cmake.syntax import CMakeFile, Command
from workbench.model import Edit

_MAKES_TARGETS = ("add_executable", "add_library", "cuda_add_executable", "cuda_add_library", "add_subdirectory")
_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")


def add_before_targets(cmake: CMakeFile, command: str, *, only_for_hip: bool) -> tuple[Edit, ...]:
    """A folder's settings reach only the targets that are made after them."""
    start = _before_first_target(cmake)
    if start is None or any(cmake.file.text[each.start : each.end] == command for each in cmake.for_amd):
        return ()
    lines = f"if(USE_HIP)\n  {command}\nendif()\n" if only_for_hip else f"{command}\n"
    return (cmake.file.insert_lines(cmake.file.line_span(cmake.file.location(start).line)[0], lines),)


def _before_first_target(cmake: CMakeFile) -> int | None:
    """Outside any block, since a later target may be outside it."""
    depth = outermost = 0
    for command in cmake.commands:
        if depth == 0:
            outermost = command.start
        if command.name in _MAKES_TARGETS:
            return outermost
        if command.name in _BLOCKS:
            depth += 1
        elif command.name.removeprefix("end") in _BLOCKS:
            depth = max(depth - 1, 0)
    return None


def add_to_block(top: CMakeFile, inclusion: Command, command: str) -> tuple[Edit, ...]:
    """Right after a command of the port's block, where only the AMD build reads it."""
    file = top.file
    if any(file.text[each.start : each.end] == command for each in top.commands):
        return ()
    after = file.line_span(file.location(inclusion.end).line)[1]
    return (file.insert_lines(after, f"{file.indent_at(inclusion.start)}{command}\n"),)


def call(name: str, words: Iterable[str]) -> str:
    quoted = (json.dumps(word, ensure_ascii=False) if re.search(r'[\s()#"\\]', word) else word for word in words)
    return f"{name}({' '.join(quoted)})"
