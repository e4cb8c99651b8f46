"""The values of __CUDA_ARCH__ with which the baseline is compiled."""

from collections.abc import Sequence

from workbench.cxx.conditions import Branch, branches_of, evaluate
from workbench.cxx.effects import stores_nothing
from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile

_DEFAULT, _LATER = 750, 900


def architectures_for(sources: Sequence[SourceFile]) -> list[int]:
    """In the order to try them. Code for nvcc's default uses less that is not modelled, but some code refuses it."""
    testing = (source for source in sources if "__CUDA_ARCH__" in source.text)
    # Its port may be empty too, and would then pass for the same.
    has_empty_function = any(_is_all_for_later(source, each) for source in testing for each in branches_of(source))
    return [_LATER] if has_empty_function else [_DEFAULT, _LATER]


def _is_all_for_later(source: SourceFile, branch: Branch) -> bool:
    """Whether that branch has all the work of a function, and only the later architecture compiles it."""
    function = function_holding(source, branch.opening.start) if _is_taken(branch, _LATER) else None
    if _is_taken(branch, _DEFAULT) or not (function and function.body_at < branch.opening.start):
        return False
    code = source.statements
    by_default = code[function.body_at + 1 : branch.opening.start] + code[branch.closing.start : function.end - 1]
    return stores_nothing(by_default) and not stores_nothing(code[branch.opening.end : branch.closing.start])


def _is_taken(branch: Branch, architecture: int) -> bool:
    return bool(evaluate(branch.condition, {"__CUDA_ARCH__": architecture}, 0))
