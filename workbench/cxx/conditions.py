"""The #if structure of a file, and which branches a compiler can take."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

from workbench.cxx.arithmetic import value_of
from workbench.cxx.macros import Macro
from workbench.cxx.tokens import Directive, SourceFile

# What is certain of any HIP compilation for AMD, in both passes.
ON_AMD: Mapping[str, int] = {
    "__HIPCC__": True,
    "__HIP__": True,
    "__HIP_PLATFORM_AMD__": True,
    "__HIP_PLATFORM_NVIDIA__": False,
    "__HIP_PLATFORM_NVCC__": False,
}
# A current nvcc and GPU, in the device pass. hipcc defines none of these.
NVCC_MACROS: Mapping[str, int] = {
    "__CUDA_ARCH__": 900,
    "__CUDACC__": 1,
    "__NVCC__": 1,
    "CUDART_VERSION": 12040,
    "CUDA_VERSION": 12040,
    "__CUDART_API_VERSION": 12040,
    "__CUDACC_VER_MAJOR__": 12,
    "__CUDACC_VER_MINOR__": 4,
}
MENTIONS_AMD = re.compile(r"(?<![A-Za-z])(?:HIP|ROCM|AMD(?!64))", re.IGNORECASE)
_TOKEN = re.compile(r"defined\s*\(\s*\w+\s*\)|defined\s+\w+|\w+|&&|\|\||!=|[^\s\\]")


@dataclass(frozen=True, slots=True)
class Branch:
    """The lines from one #if, #elif or #else to the next directive of the same conditional."""

    opening: Directive
    condition: str  # all that must hold for this branch, given the enclosing one
    closing: Directive
    is_include_guard: bool = False

    def __contains__(self, offset: int) -> bool:
        return self.opening.end <= offset < self.closing.start


def own_condition(directive: Directive) -> str:
    argument = directive.argument.strip()
    if directive.keyword.endswith("ndef"):
        return f"!defined({argument})"
    if directive.keyword.endswith("def"):
        return f"defined({argument})"
    return "1" if directive.keyword == "else" else argument


def find_branches(source: SourceFile) -> list[Branch]:
    """Every branch, outer ones before those inside them."""
    found = []
    stack: list[list[Directive]] = []
    for directive in source.directives:
        if directive.keyword.startswith("if"):
            stack.append([directive])
        elif stack and directive.keyword.startswith(("elif", "else", "endif")):
            *earlier, current = stack[-1]
            parts = [*(f"!({own_condition(other)})" for other in earlier), f"({own_condition(current)})"]
            found.append(Branch(current, " && ".join(parts), directive))
            stack[-1].append(directive)
            if directive.keyword == "endif":
                stack.pop()
    found.sort(key=lambda branch: branch.opening.start)
    if found and _guards_the_file(source, found[0]):
        found[0] = replace(found[0], is_include_guard=True)
    return found


def branches_of(source: SourceFile) -> list[Branch]:
    return source.derive(find_branches)


def branches_around(source: SourceFile, offset: int) -> list[Branch]:
    """Without the file's include guard."""
    opened = takewhile(lambda branch: branch.opening.start < offset, branches_of(source))
    return [branch for branch in opened if offset in branch and not branch.is_include_guard]


def is_unconditional(source: SourceFile, offset: int) -> bool:
    return not branches_around(source, offset)


def _guards_the_file(source: SourceFile, branch: Branch) -> bool:
    tested = re.fullmatch(r"\(!\s*defined\W*(\w+)\W*", branch.condition)
    following = source.directives[source.directives.index(branch.opening) + 1]
    is_defined = tested and (macro := Macro.of(following)) and macro.name == tested[1]
    return bool(is_defined) and not source.statements[branch.closing.end :].strip()


def evaluate(condition: str, known: Mapping[str, int], others: int | None = None) -> bool | None:
    """None where it depends on more than the known macros. One whose value is 0 is undefined."""

    def lookup(name: str) -> int | None:
        value = known.get(name.removeprefix("defined "), others)
        return value if value is None or " " not in name else value != 0

    value = value_of(condition, lookup)
    return None if value is None else value != 0


def _split(tokens: list[str], operator: str) -> list[list[str]]:
    operands: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == operator and depth == 0:
            operands.append([])
        else:
            operands[-1].append(token)
    return operands


def is_nvidia_only(branch: Branch, on_amd: Mapping[str, int] = ON_AMD) -> bool:
    """Whether the project itself keeps this branch from AMD, as opposed to turning it off everywhere."""
    return evaluate(branch.condition, on_amd) is False and evaluate(branch.condition, {}) is None


def conjuncts(condition: str) -> list[str]:
    """The terms that must all hold, as they are written."""
    terms, depth, start = [], 0, 0
    for mark in re.finditer(r"[()]|&&|\|\|", condition := " ".join(condition.replace("\\", " ").split())):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth == 0 and mark[0] == "||":
            return [f"({condition})"]
        if depth == 0 and mark[0] == "&&":
            terms.append(condition[start : mark.start()])
            start = mark.end()
    if terms:
        return [term for part in (*terms, condition[start:]) for term in conjuncts(part)]
    is_bracketed = (
        condition.startswith("(") and condition.endswith(")") and len(_split(_TOKEN.findall(condition), ")")) == 2
    )
    is_one_group = is_bracketed and not _split(_TOKEN.findall(condition), ")")[1]
    return conjuncts(condition[1:-1]) if is_one_group else [condition]
