"""The values of __CUDA_ARCH__ with which the baseline is compiled."""

from collections.abc import Sequence

from workbench.cxx.conditions import Branch, branches_of, evaluate
from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile

_DEFAULT, _LATER = 750, 900


def architectures_for(sources: Sequence[SourceFile]) -> list[int]:
    """In the order to try them. Code for nvcc's default uses less that is not modelled, but some code refuses it."""
    testing = (source for source in sources if "__CUDA_ARCH__" in source.text)
    # Its port may be empty too, and would then pass for the same.
    has_empty_kernel = any(_is_kernel_for_later(source, each) for source in testing for each in branches_of(source))
    return [_LATER] if has_empty_kernel else [_DEFAULT, _LATER]


def _is_kernel_for_later(source: SourceFile, branch: Branch) -> bool:
    """Whether that branch is the whole body of a kernel, and only the later architecture compiles it."""
    by_default, later = (evaluate(branch.condition, {"__CUDA_ARCH__": each}, 0) for each in (_DEFAULT, _LATER))
    kernel = function_holding(source, branch.opening.start) if later and not by_default else None
    if not (kernel and "__global__" in kernel.head(source) and kernel.body_at < branch.opening.start):
        return False
    code = source.statements
    return not (code[kernel.body_at + 1 : branch.opening.start] + code[branch.closing.end : kernel.end - 1]).strip()
