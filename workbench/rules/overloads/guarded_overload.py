import re
from collections.abc import Iterator

from workbench.cxx.conditions import ON_AMD, Branch, branches_around, branches_of, conjuncts, evaluate
from workbench.cxx.functions import Function, functions_of
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.locating import sources_with
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage

_PASS_MACRO = re.compile(r"__CUDA_ARCH__|__HIP_DEVICE_COMPILE__|__HIP_ARCH_HAS_\w+|__AMDGCN__|__HCC_ACCELERATOR__")
_MISSING = re.compile(
    r"no matching function for call to '(\w+)|undeclared identifier '(\w+)'|(?:call to|redefinition of) '(atomicAdd)'"
)
_IN_A_DEVICE_PASS = "#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)"
_BEFORE_SM_60 = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600"

_HEADER = """
    #pragma once
    struct Tally { int count; };
    #if defined(__HIP_DEVICE_COMPILE__) && __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__
    static inline __device__ Tally atomicAdd(Tally *total, Tally more) { // <- here
      return {atomicAdd(&total->count, more.count)};
    }
    #endif
"""
_USE = """
    #include <{}>
    #include "tally.h"
    __global__ void count(Tally *total) {{ atomicAdd(total, Tally{{1}}); }}
"""


class GuardedOverload(Rule):
    name = "guarded-overload"
    title = "Overloads hidden from the host pass"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "clang compiles each file twice, and checks the kernels in the host pass too. A function that is declared "
        "only in the device pass is missing there. Its declaration must be visible always; "
        "only its body may be guarded."
    )
    examples = (
        Example(
            "An overload under a device-only guard",
            _USE.format("cuda_runtime.h"),
            files={"tally.h": _HEADER},
            becomes=f"Tally more) {{\n{_IN_A_DEVICE_PASS}\n  return",
        ),
        Example(
            "atomicAdd for double, which HIP has, and CUDA from sm_60 on",
            """
            #include <cuda_runtime.h>
            #ifdef __HIP_DEVICE_COMPILE__
            __device__ void atomicAdd(double *total, double more) { // <- here
              auto *word = reinterpret_cast<unsigned long long *>(total);
              for (auto seen = *word, old = ~seen; seen != old;)
                old = seen, seen = atomicCAS(word, old, __double_as_longlong(__longlong_as_double(old) + more));
            }
            #endif
            __global__ void add(double *total) { atomicAdd(total, 1.0); }
            """,
            becomes=f"_runtime.h>\n{_BEFORE_SM_60}\n__device__ void atomicAdd",
        ),
        Failure(
            "Found from the call, in another file",
            _USE.format("hip/hip_runtime.h"),
            files={"tally.h": _HEADER},
            becomes=_IN_A_DEVICE_PASS,
        ),
        Example(
            "A fallback for old NVIDIA GPUs, a function with a host twin, and one that only guarded code calls",
            """
            #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
            __device__ double atomicAdd(double *total, double more) { return 0; }
            #endif
            #ifdef __CUDA_ARCH__
            __device__ int lane() { return threadIdx.x; }
            __device__ int helper() { return 1; }
            __device__ int twice() { return 2 * helper(); }
            #else
            __device__ int lane() { return 0; }
            #endif
            __global__ void add(double *total) { atomicAdd(total, lane()); }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for branch, function in _hidden_functions(source, context):
            if use := _unguarded_use(source, function, context):
                yield self._hidden(source, branch, function, context, use)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (missing := _MISSING.search(error.message)):
            return None
        name = next(filter(None, missing.groups()))
        hidden = [
            (source, branch, function)
            for source in sources_with(context, name, error)
            for branch, function in _hidden_functions(source, context)
            if function.name == name
        ]
        # Of several, the one whose types the error mentions; HIP has its own for double.
        mentioned = set(re.findall(r"\w+", error.diagnostic.full_text)) - {"const", "unsigned"}

        def fit(found: tuple[SourceFile, Branch, Function]) -> int:
            return len(mentioned & set(re.findall(r"\w+", found[0].code[found[2].parameters_at : found[2].body_at])))

        if not hidden:
            return None
        source, branch, function = max(hidden, key=fit)
        others = [
            Related(each[0].location(each[2].name_at), "another hidden overload")
            for each in hidden
            if each[2] != function
        ]
        call = [Related(error.location, "the call that cannot see it")] if error.location else []
        return self._hidden(source, branch, function, context, *call, *others)

    def _hidden(
        self, source: SourceFile, branch: Branch, function: Function, context: Context, *related: Related
    ) -> Finding:
        edits = _guard_bodies(source, branch, context)
        look_at = "The body must compile with hipcc and nvcc. HIP has atomicAdd for double, as CUDA does from sm_60 on."
        fix = Fix(f"Let the host pass see {function.name}", Safety.REVIEW, edits, look_at=look_at) if edits else None
        message = f"{function.name} is declared only in the device pass"
        return self.finding(source.location(function.name_at), message, fix, subject=function.name, related=related)


def _is_device_only(branch: Branch) -> bool:
    macros = _PASS_MACRO.findall(branch.condition)
    if not macros or re.search(r"__CUDA_ARCH__\s*\)?\s*<", branch.condition):  # a fallback for what old GPUs lack
        return False
    as_flags = re.sub(r"(__CUDA_ARCH__)\s*>=?\s*\d+", r"\1", branch.condition)
    on_host, on_device = (evaluate(as_flags, {**ON_AMD, **dict.fromkeys(macros, side)}) for side in (False, True))
    return on_host is False and on_device is not False


def _hidden_functions(source: SourceFile, context: Context) -> Iterator[tuple[Branch, Function]]:
    if not _PASS_MACRO.search(source.vocabulary):
        return
    for branch in filter(_is_device_only, branches_of(source)):
        functions = functions_of(source)
        other_side = next(
            (each for each in branches_of(source) if branch.closing == each.opening or branch.opening == each.closing),
            None,
        )
        twins = {function.name for function in functions if other_side and function.start in other_side}
        for function in functions:
            if (
                function.start in branch
                and function.name not in twins
                and not context.preprocessor.is_nvidia_only(source, function.start)
            ):
                yield branch, function


def _unguarded_use(source: SourceFile, function: Function, context: Context) -> Related | None:
    call = re.compile(rf"\b{re.escape(function.name)}\s*(?:<[^;(){{}}]*>\s*)?\(")
    for other in context.sources(context.graph.closure(context.graph.dependents([source.path]))):
        for use in call.finditer(other.statements):
            is_in_a_body = any(each.body_at < use.start() < each.end for each in functions_of(other))
            if is_in_a_body and not any(map(_is_device_only, branches_around(other, use.start()))):
                return Related(other.location(use.start()), "called here, in both passes")
    return None


def _is_double_add(source: SourceFile, function: Function) -> bool:
    return (
        function.name == "atomicAdd"
        and re.match(r"\(\s*double\s*\*", source.code[function.parameters_at :]) is not None
    )


def _guard_bodies(source: SourceFile, branch: Branch, context: Context) -> tuple[Edit, ...]:
    """Empty unless the branch is a plain #if around device functions and nothing else."""
    functions = [each for each in functions_of(source) if each.start in branch]
    ends = [branch.opening.end, *(at for each in functions for at in (each.start, each.end)), branch.closing.start]
    has_more = any(source.code[start:end].strip(" \t\r\n;") for start, end in zip(ends[::2], ends[1::2], strict=True))
    is_plain = branch.opening.keyword.startswith("if") and branch.closing.keyword == "endif"
    if has_more or not is_plain or any("__host__" in each.head(source) for each in functions):
        return ()
    if all(_is_double_add(source, each) for each in functions):
        return (source.edit(branch.opening.start, branch.opening.end, _BEFORE_SM_60 + "\n"),)
    # What the condition asks besides the pass stays around the whole.
    terms = conjuncts(branch.condition)
    kept = [term for term in terms if not _PASS_MACRO.search(term)]
    kept += (
        f"(!defined(__CUDA_ARCH__) || {least})"
        for term in terms
        for least in re.findall(r"__CUDA_ARCH__\s*>=?\s*\d+", term)
    )
    edits = [source.edit(branch.opening.start, branch.opening.end, f"#if {' && '.join(kept)}\n" if kept else "")]
    if not kept:
        edits.append(source.edit(branch.closing.start, branch.closing.end, ""))
    for function in functions:
        if _is_double_add(source, function):
            edits += guard_lines(source, function.start, function.end, _BEFORE_SM_60) or ()
        else:
            edits += _guard_body(source, function)
    return tuple(edits)


def _guard_body(source: SourceFile, function: Function) -> tuple[Edit, Edit]:
    opening, closing = function.body_at + 1, function.end - 1
    first_end, last_start = source.line_span(source.location(opening).line)[1], source.code.rfind("\n", 0, closing) + 1
    # The host pass only checks a device function, and makes no code of it.
    ending = (
        "#endif\n"
        if re.search(r"\bvoid\s+\Z", source.code[function.start : function.name_at])
        else "#else\n  __builtin_unreachable();\n#endif\n"
    )
    begins_alone, ends_alone = not source.code[opening:first_end].strip(), not source.code[last_start:closing].strip()
    return (
        source.insert_lines(first_end, _IN_A_DEVICE_PASS + "\n")
        if begins_alone
        else source.edit(opening, opening, f"\n{_IN_A_DEVICE_PASS}\n "),
        source.insert_lines(last_start, ending) if ends_alone else source.edit(closing, closing, "\n" + ending),
    )
