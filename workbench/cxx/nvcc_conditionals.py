"""Conditionals in which hipcc takes another branch than nvcc, because it defines none of nvcc's macros."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from workbench.cxx.conditions import (
    MENTIONS_AMD,
    NVCC_MACROS,
    Branch,
    branches_around,
    branches_of,
    evaluate,
    own_condition,
)
from workbench.cxx.macros import Macro, expanded, macros_of
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit

NVCC_MACRO = re.compile(rf"\b(?:{'|'.join(NVCC_MACROS)})\b")
_RENAMED_BY_TORCH = ("__CUDACC__", "CUDA_VERSION")


@dataclass(frozen=True)
class NvccConditional:
    source: SourceFile
    chain: tuple[Branch, ...]  # from #if to #endif
    nvidia: Branch | None  # the one that is taken
    amd: Branch | None
    aliases: tuple[Macro, ...] = ()  # the project's macros that stand for tests of nvcc's

    def condition_of(self, branch: Branch) -> str:
        return expanded(own_condition(branch.opening), self.aliases)

    @property
    def conditions(self) -> str:
        return " ".join(map(self.condition_of, self.chain))

    @property
    def version_macro(self) -> str:
        """What tells the AMD build apart where a version is tested: of the compiler, or of the runtime's headers."""
        return "__HIPCC__" if "__CUDACC" in self.conditions else "__HIP_PLATFORM_AMD__"

    def code_of(self, branch: Branch | None) -> str:
        return self.source.code[branch.opening.end : branch.closing.start] if branch else ""

    def following_nvidia(self, macro: str) -> tuple[Edit, ...]:
        """Edits after which a compiler that defines `macro` takes nvcc's branch."""
        last = self.chain.index(self.nvidia) if self.nvidia else len(self.chain)
        edits = []
        for opening in (branch.opening for branch in self.chain[: last + 1]):
            condition = " ".join(own_condition(opening).replace("\\", " ").split())
            if (extended := _extended(condition, macro, self.aliases)) != condition:
                start = self.source.code.index(opening.keyword, opening.start)
                end = opening.argument_start + len(opening.argument.rstrip())
                edits.append(
                    self.source.edit(start, end, f"{'if' if opening.keyword[0] == 'i' else 'elif'} {extended}")
                )
        return tuple(edits)


def _extended(condition: str, macro: str, aliases: Sequence[Macro]) -> str:
    def for_nvcc(test: str) -> bool | None:
        return evaluate(expanded(test, aliases), NVCC_MACROS)

    def differs(test: str) -> bool:
        return for_nvcc(test) != evaluate(expanded(test, aliases), {}, 0)

    def one(test: re.Match[str]) -> str:
        if not differs(test[0]) or for_nvcc(test[0]) is None:
            return test[0]
        return f"({test[0]} || defined({macro}))" if for_nvcc(test[0]) else f"({test[0]} && !defined({macro}))"

    if set(re.findall(r"\b[A-Za-z_]\w*", expanded(condition, aliases))) - {"defined", *NVCC_MACROS}:
        return _tests_of([*NVCC_MACROS, *(each.name for each in aliases)]).sub(one, condition)
    if not differs(condition):
        return condition
    if for_nvcc(condition):
        return f"({condition}) || defined({macro})" if "&&" in condition else f"{condition} || defined({macro})"
    return f"({condition}) && !defined({macro})" if "||" in condition else f"{condition} && !defined({macro})"


def _tests_of(names: Sequence[str]) -> re.Pattern[str]:
    name = rf"\b(?:{'|'.join(names)})\b"
    return re.compile(
        rf"(?:!\s*)?defined\s*(?:\(\s*{name}\s*\)|{name})|{name}(?:\s*\([^()]*\))?(?:\s*(?:[<>]=?|[=!]=)\s*\w+)?"
    )


def _taken(conditions: Mapping[Branch, str], known: Mapping[str, int], others: int) -> Branch | None:
    return next((branch for branch, condition in conditions.items() if evaluate(condition, known, others)), None)


def _own_aliases(source: SourceFile) -> list[Macro]:
    if not source.has_any("CUDA", "__NVCC__"):
        return []
    found: list[Macro] = []
    for directive, macro in macros_of(source):
        if NVCC_MACRO.search(expanded(macro.body, found)):
            around = (each.condition for each in branches_around(source, directive.start))
            if all(evaluate(each, NVCC_MACROS) and not MENTIONS_AMD.search(each) for each in around):
                found.append(macro)
    return found


def _find(source: SourceFile, aliases: tuple[Macro, ...], preprocessor: Preprocessor) -> Iterator[NvccConditional]:
    chains: dict[int, list[Branch]] = {}
    for branch in branches_of(source):
        chains[branch.closing.start] = [*chains.pop(branch.opening.start, []), branch]
    own = {macro.name for _, macro in macros_of(source)}
    on_amd = {
        name: value if name in own or (preprocessor.is_torch and name in _RENAMED_BY_TORCH) else 0
        for name, value in NVCC_MACROS.items()
    }
    for chain in chains.values():
        tests = {branch: expanded(own_condition(branch.opening), aliases) for branch in chain}
        if not NVCC_MACRO.search(conditions := " ".join(tests.values())) or MENTIONS_AMD.search(conditions):
            continue
        # The project's other macros are taken to be all undefined, or else all defined.
        outcomes = ((_taken(tests, NVCC_MACROS, others), _taken(tests, on_amd, others)) for others in (0, 1))
        differing = next((pair for pair in outcomes if pair[0] != pair[1]), None)
        if differing and not preprocessor.is_nvidia_only(source, chain[0].opening.start):
            yield NvccConditional(source, tuple(chain), *differing, aliases)


def nvcc_conditionals(source: SourceFile, preprocessor: Preprocessor) -> list[NvccConditional]:
    conditions = " ".join(each.argument for each in source.directives if each.keyword.startswith(("if", "elif")))
    has_values = any(each.keyword in ("if", "elif") for each in source.directives)
    visible = preprocessor.visible_from(source.path) if has_values else ()
    aliases = tuple(macro for each in visible for macro in each.derive(_own_aliases))
    if not (NVCC_MACRO.search(conditions) or any(each.name in conditions for each in aliases)):
        return []
    return preprocessor.once(("nvcc_conditionals", source.path), lambda: list(_find(source, aliases, preprocessor)))
