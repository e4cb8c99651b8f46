"""What follows where hipcc takes another #if branch than nvcc, and how it could take the same."""

import re
from collections.abc import Iterable, Iterator

from workbench.cxx.conditions import Branch, branches_of, evaluate
from workbench.cxx.definitions import is_declared_at
from workbench.cxx.effects import does_nothing
from workbench.cxx.functions import function_holding, functions_of
from workbench.cxx.macros import macros_of
from workbench.cxx.nvcc_conditionals import NVCC_MACRO, NvccConditional
from workbench.cxx.tokens import SourceFile
from workbench.model import Impact
from workbench.rules.api.context import Context
from workbench.toolkit.contents import standing_for

_ONLY_NVIDIA = re.compile(r"\b(?:asm|__asm__|__nv_(?!bfloat)\w+|this_cluster)\b")
# The port's own versions are correct and slow: better than nothing, and worse than a fallback.
_SUPPLIED = re.compile(r"\b(?:nvcuda|wmma|cuda\s*::|__pipeline\w*|__cvta\w*)\b")
_OF_CUDA = re.compile(r"\b(?:cu(?:da|blas|sparse|fft|rand)?[A-Z]\w+|__\w*[a-z\d])(?=\s*\()|\bcuda\w+Async\b")
_TAKES_NVCCS_VALUE = re.compile(rf"(?:#\s*define\s+\w+\s|\w\s*=(?!=))[ \t(]*{NVCC_MACRO.pattern}")
_NAMES_A_TYPE = re.compile(r"\btypedef\b|\busing\s+\w+\s*=")
_OWN_INCLUDE = re.compile(r'#\s*include\s*"')
_MADE_FOR_HIPCC = "#ifdef __HIP__\n__host__ __device__"  # as host-only-call does with a substitute that kernels call
ONLY_DEFINES = re.compile(r"(?:\s*#\s*define\b[^\n\\]*\n)+\s*")
_FLAG = re.compile(r"(?:#\s*define\s+(\w+)[ \t]+|(\w+)\s*=\s*)(?:1|true)\b")
_GIVES_UP = re.compile(r"\b(?:assert\s*\(\s*(?:false|0)|__trap|abort|exit|return\s*;)")
_BETWEEN_THREADS = re.compile(r"\batomic[A-Z]|threadIdx|blockIdx|__sync|__shfl|__ballot|__threadfence")
_FOR_THE_GPU = re.compile(
    r"__(?:device|global|host|forceinline|align|shared|constant)__|threadIdx|<<<|\bcuda[A-Z_]|\.cuh?\b"
)


def impact_of(conditional: NvccConditional, context: Context) -> tuple[Impact, str] | None:
    """The impact, and the macro with which hipcc should follow nvcc: none where it should not, or cannot."""
    source, nvidia = conditional.source, conditional.nvidia
    wanted, taken = conditional.code_of(nvidia), conditional.code_of(conditional.amd)
    function = function_holding(source, conditional.chain[0].opening.start)
    function = function if function and function.body_at < conditional.chain[0].opening.start else None
    by_pass = "__CUDA_ARCH__" in conditional.conditions
    by_version = not by_pass and re.search(r"VER", conditional.conditions) is not None
    macro = (
        conditional.version_macro if by_version else "__HIP_DEVICE_COMPILE__" if by_pass and function else "__HIPCC__"
    )
    switched = list(_switched_on(conditional, context)) if by_version else []
    further = _code_of(switched)
    branches = [*switched, *([(source, nvidia)] if nvidia else [])]
    names = {use.name for file, branch in branches for use in context.cuda.uses(file) if use.start in branch}
    can_follow = not _ONLY_NVIDIA.search(wanted + further) and all(map(context.installed.can_use, names))
    if not can_follow or _SUPPLIED.search(wanted + further):
        if not (function or by_pass or by_version or taken.strip()) and _defines_what_is_called(conditional, context):
            return Impact.BUILD, macro  # the other rules then port what is NVIDIA's in there
        is_lost = function and "__global__" in function.head(source) and does_nothing(taken)
        is_lost = is_lost or (function and by_pass and does_nothing(taken) and not _goes_on(conditional, function.end))
        return (Impact.WRONG_RESULT, macro if can_follow else "") if is_lost else None
    # Whether it tells the device from the host, or nvcc from other compilers, and not new from old.
    by_kind = all(
        evaluate(each, {"__CUDA_ARCH__": 350}, 0) == evaluate(each, {"__CUDA_ARCH__": 900}, 0)
        for each in map(conditional.condition_of, conditional.chain)
    )
    by_kind = by_kind and not by_version and not re.search(r"[<>]=?\s*[1-9]", conditional.conditions)
    if re.search(r"#\s*error\b", taken):
        return Impact.BUILD, macro
    verdict = (
        _in_a_body(wanted, taken, macro, by_kind=by_kind, goes_on=_goes_on(conditional, function.end))
        if function
        else _outside_functions(conditional, macro, by_kind=by_kind)
    )
    if verdict[0] is Impact.NOTE and not (by_pass or by_version) and _turns_code_on(conditional, context):
        return Impact.WRONG_RESULT, macro
    # The newer way uses something that the fallback does without, and HIP has it.
    further += "" if function or not by_version else _choosing_by_its_flags(conditional, context)
    is_slower = by_version and set(_OF_CUDA.findall(wanted + further)) - set(_OF_CUDA.findall(taken))
    is_quicker = function and by_pass and _has_instruction_for(wanted, taken, context)
    return (Impact.PERFORMANCE, macro) if verdict[0] is Impact.NOTE and (is_slower or is_quicker) else verdict


def _defines_what_is_called(conditional: NvccConditional, context: Context) -> bool:
    """Whether nvcc's branch has a function that the AMD build calls, and gets from nowhere else."""
    source, nvidia = conditional.source, conditional.nvidia
    if not (nvidia and (names := {each.name for each in functions_of(source) if each.name_at in nvidia})):
        return False
    call = re.compile(rf"(?<![\w.>])({'|'.join(map(re.escape, sorted(names)))})\s*[(<]")
    called, declared = set[str](), set[str]()
    for user in context.sources(context.graph.dependents([source.path])):
        for each in call.finditer(user.statements):
            if not context.preprocessor.is_dead_on_amd(user, each.start()):
                (declared if is_declared_at(user, *each.span(1)) else called).add(each[1])
    return any(not (context.toolchain and name in context.toolchain.names) for name in called - declared)


def _has_instruction_for(wanted: str, taken: str, context: Context) -> bool:
    """Whether the fallback computes at length what HIP has intrinsics for. On AMD GPUs, __ldg is a plain load."""
    intrinsics = set(_OF_CUDA.findall(wanted)) - set(_OF_CUDA.findall(taken)) - {"__ldg"}
    is_there = context.toolchain is not None and intrinsics <= context.toolchain.names
    return bool(intrinsics) and is_there and not _BETWEEN_THREADS.search(wanted)


def _switched_on(conditional: NvccConditional, context: Context) -> Iterator[tuple[SourceFile, Branch]]:
    """Branches elsewhere that only nvcc takes, through the macros that this conditional defines."""

    def defined_in(branch: Branch | None) -> dict[str, int]:
        inside = (macro for directive, macro in macros_of(conditional.source) if branch and directive.start in branch)
        return {each.name: int(each.body != "0") for each in inside if each.parameters is None}

    nvidia, amd = defined_in(conditional.nvidia), defined_in(conditional.amd)
    for user in context.sources(context.graph.dependents([conditional.source.path])) if nvidia != amd else ():
        for branch in branches_of(user):
            if evaluate(branch.condition, nvidia, 0) and not evaluate(branch.condition, amd, 0):
                yield user, branch


def _code_of(branches: Iterable[tuple[SourceFile, Branch]]) -> str:
    return "".join(file.code[branch.opening.end : branch.closing.start] for file, branch in branches)


def _turns_code_on(conditional: NvccConditional, context: Context) -> bool:
    """Whether nvcc's branch sets a flag for code that the AMD build should have too. Mere assembly has a fallback."""
    code = _code_of(_switched_on(conditional, context)) + _choosing_by_its_flags(conditional, context)
    return bool(code.strip()) and (not _ONLY_NVIDIA.search(code) or re.search(r"<<<|__global__", code) is not None)


def _choosing_by_its_flags(conditional: NvccConditional, context: Context) -> str:
    """The functions that test a macro or a constant which is true in nvcc's branch alone."""
    nvidia, amd = (set(_FLAG.findall(conditional.code_of(each))) for each in (conditional.nvidia, conditional.amd))
    if not (flags := {macro or constant for macro, constant in nvidia - amd}):
        return ""
    test = re.compile(rf"\b(?:{'|'.join(flags)})\b")
    users = context.sources(context.graph.dependents([conditional.source.path]))
    bodies = (user.statements[each.body_at : each.end] for user in users for each in functions_of(user))
    return "".join(filter(test.search, bodies))


def _outside_functions(conditional: NvccConditional, macro: str, *, by_kind: bool) -> tuple[Impact, str]:
    source, nvidia, by_pass = conditional.source, conditional.nvidia, "__CUDA_ARCH__" in conditional.conditions
    wanted, taken = conditional.code_of(nvidia), conditional.code_of(conditional.amd)
    written = source.text[nvidia.opening.end : nvidia.closing.start] if nvidia else ""
    if _TAKES_NVCCS_VALUE.search(wanted):
        return Impact.PERFORMANCE, ""
    if "__align__" in wanted and "align" not in taken:
        return Impact.WRONG_RESULT, macro
    if (
        by_pass
        and by_kind
        and ONLY_DEFINES.fullmatch(wanted)
        and set(re.findall(r"__\w+__", wanted)) == {"__constant__"}
    ):
        return Impact.BUILD, "__HIP_DEVICE_COMPILE__"  # the host must keep a table of its own
    if _FOR_THE_GPU.search(written) and (by_kind or not taken.strip()):
        return Impact.BUILD, macro
    defines = "{" in wanted or _NAMES_A_TYPE.search(wanted) or _OWN_INCLUDE.search(written)
    is_supplied = any(map(standing_for, re.findall(r"#\s*include\s*<([^>]+)>", written)))
    if by_kind and not by_pass and (defines or is_supplied) and not taken.strip():
        return Impact.BUILD, macro  # definitions, here or in a header of the project's or the toolkit's
    if conditional.amd and _MADE_FOR_HIPCC in source.text[
        conditional.amd.opening.end : conditional.amd.closing.start
    ].replace("\r", ""):
        return Impact.NOTE, ""
    if not wanted.strip() and (
        _FOR_THE_GPU.search(taken) or re.search(r"\b(?:f?m(?:in|ax)f?|r?sqrtf|float[234])\b", taken)
    ):
        return Impact.BUILD, macro  # substitutes for what the GPU's compiler has
    if by_kind and not by_pass and _NAMES_A_TYPE.search(wanted) and _NAMES_A_TYPE.search(taken):
        return Impact.WRONG_RESULT, macro
    if by_kind and by_pass and "define" in wanted:
        return Impact.WRONG_RESULT if _BETWEEN_THREADS.search(wanted) else Impact.PERFORMANCE, "__HIP_DEVICE_COMPILE__"
    return Impact.NOTE, ""


def _goes_on(conditional: NvccConditional, end: int) -> bool:
    """Whether the branch returns early, and the rest of the function is its fallback."""
    rest = conditional.source.statements[conditional.chain[-1].closing.end : end]
    return "return" in conditional.code_of(conditional.nvidia) and re.search(r"\w", rest) is not None


def _in_a_body(wanted: str, taken: str, macro: str, *, by_kind: bool, goes_on: bool) -> tuple[Impact, str]:
    does, does_instead = not does_nothing(wanted), not does_nothing(re.sub(r"\bexit\s*\([^;]*;", "", taken))
    if (does and not (does_instead or goes_on)) or (
        _GIVES_UP.search(taken) and not _GIVES_UP.search(wanted) and not by_kind
    ):
        return Impact.WRONG_RESULT, macro
    if by_kind and _BETWEEN_THREADS.search(wanted):
        return Impact.WRONG_RESULT, macro
    if by_kind and (does or does_instead):
        return Impact.PERFORMANCE if does else Impact.BUILD, macro
    return Impact.NOTE, ""
