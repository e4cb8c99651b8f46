"""Tells when make's parallel jobs may have disturbed each other."""

import re
from collections.abc import Iterable, Sequence

from workbench.buildsys.make.project import MakeProject
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.toolchain.diagnostic import Diagnostic, Tool

_NOT_THERE = re.compile(
    r"(?i)no such file|not found|cannot (?:find|open)|unable to (?:find|open|rename)|No rule to make"
)


def may_swap_sources(project: MakeProject, written: Iterable[str]) -> bool:
    """As a Makefile does that gives two programs another header of the same name. A job may then read the other's."""
    sources = (path for path in written if path.endswith(SOURCE_SUFFIXES))
    return any(path in project.tree.paths or project.writes_without_a_rule(path) for path in sources)


def only_misses_files(diagnostics: Sequence[Diagnostic]) -> bool:
    """Many Makefiles leave out the prerequisites that only parallel jobs need."""
    others = [each for each in diagnostics if not _NOT_THERE.search(each.message)]
    return len(others) < len(diagnostics) and not any(each.tool is Tool.COMPILER for each in others)
