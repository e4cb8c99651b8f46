"""Conditionals in which hipcc takes another branch than nvcc, because it defines none of nvcc's macros."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from workbench.cxx.conditions import MENTIONS_AMD, NVCC_MACROS, Branch, branches_of, evaluate, own_condition
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit

NVCC_MACRO = re.compile(rf"\b(?:{'|'.join(NVCC_MACROS)})\b")
_TEST = re.compile(
    rf"(?:!\s*)?defined\s*(?:\(\s*{NVCC_MACRO.pattern}\s*\)|{NVCC_MACRO.pattern})"
    rf"|{NVCC_MACRO.pattern}(?:\s*(?:[<>]=?|[=!]=)\s*\w+)?"
)
_RENAMED_BY_TORCH = ("__CUDACC__", "CUDA_VERSION")


@dataclass(frozen=True)
class NvccConditional:
    source: SourceFile
    chain: tuple[Branch, ...]  # from #if to #endif
    nvidia: Branch | None  # the one that is taken
    amd: Branch | None

    @property
    def conditions(self) -> str:
        return " ".join(own_condition(branch.opening) for branch in self.chain)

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
            if (extended := _extended(condition, macro)) != condition:
                start = self.source.code.index(opening.keyword, opening.start)
                end = opening.argument_start + len(opening.argument.rstrip())
                edits.append(
                    self.source.edit(start, end, f"{'if' if opening.keyword[0] == 'i' else 'elif'} {extended}")
                )
        return tuple(edits)


def _extended(condition: str, macro: str) -> str:
    def differs(test: str) -> bool:
        return evaluate(test, NVCC_MACROS) != evaluate(test, {}, 0)

    def one(test: re.Match[str]) -> str:
        if not differs(test[0]) or evaluate(test[0], NVCC_MACROS) is None:
            return test[0]
        return (
            f"({test[0]} || defined({macro}))"
            if evaluate(test[0], NVCC_MACROS)
            else f"({test[0]} && !defined({macro}))"
        )

    if set(re.findall(r"\b[A-Za-z_]\w*", condition)) - {"defined", *NVCC_MACROS}:
        return _TEST.sub(one, condition)
    if not differs(condition):
        return condition
    if evaluate(condition, NVCC_MACROS):
        return f"({condition}) || defined({macro})" if "&&" in condition else f"{condition} || defined({macro})"
    return f"({condition}) && !defined({macro})" if "||" in condition else f"{condition} && !defined({macro})"


def _taken(chain: list[Branch], known: Mapping[str, int], others: int) -> Branch | None:
    return next((branch for branch in chain if evaluate(own_condition(branch.opening), known, others)), None)


def _find(source: SourceFile, preprocessor: Preprocessor) -> Iterator[NvccConditional]:
    chains: dict[int, list[Branch]] = {}
    for branch in branches_of(source):
        chains[branch.closing.start] = [*chains.pop(branch.opening.start, []), branch]
    own = {name for name in NVCC_MACROS if re.search(rf"#\s*define\s+{name}\b", source.code)}
    on_amd = {
        name: value if name in own or (preprocessor.is_torch and name in _RENAMED_BY_TORCH) else 0
        for name, value in NVCC_MACROS.items()
    }
    for chain in chains.values():
        conditions = " ".join(branch.opening.argument for branch in chain)
        if not NVCC_MACRO.search(conditions) or MENTIONS_AMD.search(conditions):
            continue
        # The project's other macros are taken to be all undefined, or else all defined.
        outcomes = ((_taken(chain, NVCC_MACROS, others), _taken(chain, on_amd, others)) for others in (0, 1))
        differing = next((pair for pair in outcomes if pair[0] != pair[1]), None)
        if differing and not preprocessor.is_nvidia_only(source, chain[0].opening.start):
            yield NvccConditional(source, tuple(chain), *differing)


def nvcc_conditionals(source: SourceFile, preprocessor: Preprocessor) -> list[NvccConditional]:
    if not source.has_any("CUDA", "__NVCC__") or not any(
        NVCC_MACRO.search(each.argument) for each in source.directives
    ):
        return []
    return preprocessor.once(("nvcc_conditionals", source.path), lambda: list(_find(source, preprocessor)))
