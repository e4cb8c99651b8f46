"""A Makefile's own variables that turn its GPU code on."""

import re
from collections.abc import Iterator, Sequence

from workbench.buildsys.make.syntax import Kind, Makefile, Statement
from workbench.buildsys.project import names_switch

_EQUALS = re.compile(r"""(?:else )?ifeq ?[("'] ?(?:\$\(strip )?\$[({](\w+)[)}]\)?["', ]+(\w+)["' )]+""")
_IS_SET = re.compile(r"(?:else )?ifdef (\w+)")
_FOR_GPUS = re.compile(r"(?i)(?:(?:USE|WITH|ENABLE|BUILD|HAVE)_?)?(?:CUDA|GPU|NVCC)")
_ON = re.compile(r"(?i)1|y|yes|on|true")
_MEANS_CUDA = re.compile(r"(?i)cuda|nvcc|\.cu\b")


def _tests(makefile: Makefile) -> Iterator[tuple[str, str, Statement]]:
    """Each variable with the value that a conditional asks for."""
    for each in (each for each in makefile.statements if each.kind is Kind.CONDITIONAL):
        if equals := _EQUALS.fullmatch(each.value):
            yield equals[1], equals[2], each
        elif is_set := _IS_SET.fullmatch(each.value):
            yield is_set[1], "1", each


def _branch_after(makefile: Makefile, test: Statement) -> Iterator[Statement]:
    depth = len(test.conditionals) + (not test.value.startswith("else"))
    for each in makefile.statements[makefile.statements.index(test) + 1 :]:
        is_else = each.kind is Kind.CONDITIONAL and each.value.startswith("else")
        if len(each.conditionals) < depth + is_else:
            return
        yield each


def _is_left_to_the_user(name: str, makefiles: Sequence[Makefile]) -> bool:
    """Not where it is on already, or where the Makefile works its value out."""
    assignments = (
        statement
        for each in makefiles
        for statement in each.assignments.get(name, [])
        if not each.text_of(statement).lstrip().startswith("override")
    )
    return not any(
        each.conditionals or "$" in each.value or _ON.fullmatch(each.value) or _MEANS_CUDA.search(each.value)
        for each in assignments
    )


def gpu_switches(makefiles: Sequence[Makefile]) -> dict[str, str]:
    """The values without which the build has no GPU code. The main Makefile comes first, then what it includes."""
    found: dict[str, str] = {}
    for makefile in makefiles:
        for name, value, test in _tests(makefile):
            is_switch = value.lower() == "cuda" or (_FOR_GPUS.fullmatch(name) and _ON.fullmatch(value))
            guards_cuda = is_switch and any(_MEANS_CUDA.search(each.value) for each in _branch_after(makefile, test))
            if guards_cuda and _is_left_to_the_user(name, makefiles):
                found.setdefault(name, value)
    return found


def switch_named(words: str, makefiles: Sequence[Makefile]) -> tuple[str, bool] | None:
    """A variable that an empty value turns off, and whether the Makefiles may turn it on."""
    tests = (test for each in makefiles for test in _tests(each))
    name = next((name for name, value, _ in tests if names_switch(words, name) and _ON.fullmatch(value)), None)
    if name is None:
        return None
    is_turned_off = any(f"override {name} =\n" in each.file.text.replace("\r", "") for each in makefiles)
    return name, not (is_turned_off or _is_left_to_the_user(name, makefiles))
