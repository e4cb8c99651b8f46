"""Adds flags to a Makefile's recipes."""

import re
from collections.abc import Sequence

from workbench.buildsys.make.syntax import REFERENCE, Makefile, Statement
from workbench.buildsys.project import Phase
from workbench.model import Edit
from workbench.text.file import Word

_FOR_HIP = "$(if $(filter 1,$(USE_HIP)),{})"
_ADDED_FOR_HIP = re.compile(r"\$\(if \$\(filter 1,[^()]*\),([^()]*)\)")  # once it is expanded


def phase_of(makefile: Makefile, recipe: Statement) -> Phase:
    return Phase.COMPILE if "-c" in makefile.expand(recipe.value).split() else Phase.LINK


def runs_hipcc(makefile: Makefile, recipe: Statement) -> bool:
    return any(word.endswith("hipcc") for word in makefile.expand(recipe.words[0].text).split())


def add_to_command(makefile: Makefile, recipe: Statement, flags: Sequence[str]) -> tuple[Edit, ...]:
    """Straight after the program, unless it has them all."""
    given = _ADDED_FOR_HIP.sub(r"\1", makefile.expand(recipe.value)).split()
    if not (missing := [flag for flag in flags if flag not in given]):
        return ()
    # What a command of both builds seems to have may come from a branch that the AMD build does not take.
    return (_after(recipe.words[0], flags if makefile.is_in_both_builds(recipe) else missing, makefile, recipe),)


def add_to_variable(makefile: Makefile, recipe: Statement, flags: Sequence[str]) -> tuple[Edit, ...]:
    """To the compiler's flags that the recipe uses, where one line sets them for every build; else to the recipe."""
    for name in REFERENCE.findall(recipe.value):
        first = next(iter(makefile.assignments.get(name, [])), None)
        is_for_compiling = "FLAGS" in name.upper() and "LD" not in name.upper()
        if is_for_compiling and first and not first.conditionals and first.operator:
            return (_after((first.operator, *first.words)[-1], flags, makefile, first),)
    return (_after(recipe.words[0], flags, makefile, recipe),)


def add_at_end(makefile: Makefile, recipe: Statement, flag: str) -> Edit:
    """A library must follow the objects that use it."""
    return _after(recipe.words[-1], [flag], makefile, recipe)


def replace_for_hip(makefile: Makefile, start: int, end: int, words: Sequence[str]) -> Edit:
    """A comma would end the function's argument, unless it is inside a call."""
    new, old = (
        f"$(strip {text})" if "," in text else text for text in (" ".join(words), makefile.file.text[start:end])
    )
    return makefile.file.edit(start, end, _FOR_HIP.format(f"{new},{old}"))


def _after(word: Word, flags: Sequence[str], makefile: Makefile, statement: Statement) -> Edit:
    text = " ".join(flags)
    if makefile.is_in_both_builds(statement):
        text = _FOR_HIP.format(text)
    return makefile.file.edit(word.end, word.end, f" {text}")
