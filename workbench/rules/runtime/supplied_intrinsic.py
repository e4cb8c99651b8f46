import re
from collections.abc import Iterator

from workbench.catalog.names import in_hip_spelling
from workbench.compat.contents import (
    BFLOAT16,
    BFLOAT16_FUNCTIONS,
    BLAS,
    SUPPLIED,
    Supplied,
    declarers_of,
    overloaders_of,
    replaces_hips,
    supplied_names,
    suppliers_of,
)
from workbench.compat.excerpts import operators_of
from workbench.compat.layout import is_hip
from workbench.cxx.definitions import is_declared_at, is_member
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact, Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.supplying import has_header, supply_header
from workbench.text.paths import GPU_SUFFIXES

# What shows that a file has a header's types, before and after renaming.
_TYPES = {
    "cuda_fp16.h": ("_fp16.h", "_fp8.h", "mma.h", "__half", "half2"),
    "cuda_bf16.h": ("_bf16.h", "bfloat16"),
    "cuComplex.h": ("Complex",),
}
_COMPARED_TYPES = {
    r"\b__half\b|\bhalf\s+\W?\w+\s*[,;=)]": "__half",
    r"\b(?:__)?half2\b": "__half2",
    r"nv_bfloat162\b": "__nv_bfloat162",
}


class SuppliedIntrinsic(Rule):
    name = "supplied-intrinsic"
    title = "Intrinsics that the port supplies"
    commit_title = "Supply the intrinsics that HIP lacks or computes otherwise"
    stage = Stage.NAMES
    symptom = r"(?:undeclared identifier|unknown type name) '(\w+)'"
    explanation = (
        "HIP lacks this built-in of CUDA's, or gives other results for it than an NVIDIA GPU. "
        "A small header in hip_compat/ defines it with CUDA's meaning."
    )
    examples = (
        Example(
            "A trap, cache hints, packed integers and directed rounding",
            """
            #include <cuda_runtime.h>
            __global__ void relay(const float4 *from, float4 *to, char *flag, unsigned *pixels) {
              if (!__ldcv(flag)) __trap(); // <- here
              __stcs(to, __ldcg(from)); // <- here
              *pixels = __vaddus4(*pixels, 0x10101010); // <- here
              to->x = __fadd_ru(to->x, to->y); // <- here
            }
            """,
            becomes='#include "rounding.h"\n#include "trap.h"\n',
            converted='#include "hip_compat/trap.h"\n',
        ),
        Example(
            "A launch in the driver API's first style",
            """
            #include <cuda.h>
            bool start(CUfunction kernel, CUdeviceptr cells) {
              return cuParamSetv(kernel, 0, &cells, sizeof cells) || cuParamSetSize(kernel, sizeof cells) // <- here
                  || cuFuncSetBlockShape(kernel, 16, 16, 1) || cuLaunchGrid(kernel, 4, 4); // <- here
            }
            """,
            becomes='#include "legacy_launch.h"\n',
            converted='#include "hip_compat/legacy_launch.h"\n',
        ),
        Failure(
            "Atomic sums of halves, which only the compiler can tell from others",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_fp16.h>
            __global__ void add(__half *one, __half2 *pair) {
              atomicAdd(one, one[1]); // <- here
              atomicAdd(pair, pair[1]);
            }
            """,
            becomes='#include "hip_compat/half_atomics.h"',
        ),
        Failure(
            "A typed pointer where HIP takes only void **",
            """
            #include <hip/hip_runtime.h>
            hipError_t reserve(float *&rows, size_t &pitch) { return hipMallocPitch(&rows, &pitch, 40, 3); } // <- here
            """,
            becomes='#include "hip_compat/runtime_overloads.h"',
        ),
        Failure(
            "A context as CUDA 13 makes it",
            """
            #include <hip/hip_runtime.h>
            bool enter(hipCtx_t *first, hipCtx_t *second) {
              return hipCtxCreate(first, nullptr, 0, 0) || hipCtxCreate(second, 0, 0); // <- here
            }
            """,
            becomes='#include "hip_compat/context_parameters.h"',
        ),
        Failure(
            "Pinned memory in C",
            files={
                "Makefile": "pin.o:\n\tgcc -D__HIP_PLATFORM_AMD__ -c pin.c\n",
                "pin.c": """
                    #include <hip/hip_runtime.h>
                    int pin(void **cells) { return hipHostMalloc(cells, 64); } // <- here
                """,
            },
            becomes='#include "hip_compat/c_calls.h"',
        ),
        Example(
            "Functions that HIP has, with other results",
            """
            #include <cuda_runtime.h>
            #include <cuda_fp16.h>
            __global__ void mean(int *counts, float *sums) {
              counts[0] = __hadd(counts[1], __half2int_rn(sums[0])); // <- here
              sums[0] += __fmul_rn(sums[1], sums[2]); // <- here
            }
            """,
            becomes='#include "half_functions.h"\n#include "scalar_functions.h"\n',
            converted='#include "hip_compat/scalar_functions.h"\n',
        ),
        Example("The project's own", "#define __trap() abort()\n__global__ void stop() { __trap(); }\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        types = _type_headers(source, context)
        for name, start, header in _needs(source, types, context):
            if finding := self._missing(source, start, header, name, context):
                yield finding
        # A template in a header may get its type only from the file that includes it.
        for other in context.visible_from(source.path) if types and source.path.endswith(GPU_SUFFIXES) else ():
            for name, _, header in _needs(other, types - _type_headers(other, context), context):
                if header.follows and (finding := self._missing(source, source.start, header, name, context)):
                    yield finding

    def _missing(self, source: SourceFile, start: int, header: Supplied, name: str, context: Context) -> Finding | None:
        # A macro may put together the names of others.
        part = "" if "##" in source.code and not replaces_hips(header, name) else in_hip_spelling(name)
        if has_header(source, header, context, part):
            return None
        is_there = context.toolchain is not None and part in context.toolchain.names
        if not replaces_hips(header, name):
            message = f"HIP has no {name}"
        elif name.isidentifier():
            message = f"some releases of HIP {'' if is_there else 'lack or '}miscompute {name}"
        else:
            message = f"some releases of HIP lack or miscompute the {name}"
        fix, impact = supply_header(source, header, context, name=part), Impact.WRONG_RESULT if is_there else None
        return self.finding(source.location(start), message, fix, subject=name, impact=impact)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        source = context.tree.get(error.location.path) if error.location else None
        if source is None:
            return None
        called = re.search(r"(?:call to|identifier|type name) '(\w+)'", error.message)
        name, types = called[1] if called else "", _type_headers(source, context)
        headers = [each for each in SUPPLIED if each.error and re.search(each.error, error.diagnostic.full_text)]
        if not headers and name not in _defined_for(source, context):
            # The name may have been put together by a macro, or be one that HIP has for other types.
            is_undeclared = re.search(self.symptom, error.message)
            refused = _refused_types(error)
            is_miscounted = not refused and "arguments, but" in error.diagnostic.full_text
            overloading = declarers_of(name) if is_miscounted else overloaders_of(name, refused)
            named = [*suppliers_of(name), *declarers_of(name)] if is_undeclared else overloading
            headers = [each for each in named if each.follows in ("", *types)]
        header = next((each for each in headers if not has_header(source, each, context, name)), None)
        if header is None or (header is BLAS and "cublas" not in source.code and context.style is Style.DUAL):
            return None  # the latter is HIP code, for which hipblas-datatype has the plainer fix
        fix = supply_header(source, header, context, name=name)
        return self.finding(error.location, f"this HIP lacks {header.what}", fix)


def _refused_types(error: BuildError) -> set[str]:
    """Of the arguments that fit none of HIP's overloads."""
    text = re.sub(r"HIP_vector_type<(u?)(?:nsigned )?(\w+), (\d)U?>", r"\1\2\3", error.diagnostic.full_text)
    return set(re.findall(r"(?:from|aka) '(?:const |volatile )*(\w[\w ]*?) ?[*&']", text))


def _type_headers(source: SourceFile, context: Context) -> set[str]:
    """Those of CUDA's headers whose types the file can see."""

    def find() -> set[str]:
        texts = [each.code for each in context.visible_from(source.path)]
        return {header for header, words in _TYPES.items() if any(word in text for text in texts for word in words)}

    return context.once(("types", source.path), find)


def _needs(source: SourceFile, types: set[str], context: Context) -> Iterator[tuple[str, int, Supplied]]:
    """Each name with its offset, and a header for it."""
    was_cuda = context.style is Style.CONVERT or not source.derive(is_hip)
    uses = [(use[0], use.start(), each) for use in source.derive(supplied_names) for each in suppliers_of(use[0])]
    for pattern, type in _COMPARED_TYPES.items() if types and not context.is_torch else ():
        if use := re.search(pattern, source.code):
            uses += ((operators_of(type), use.start(), each) for each in declarers_of(operators_of(type)))
    for name, start, header in uses:
        is_there = context.toolchain is not None and in_hip_spelling(name) in context.toolchain.names
        if (
            header.follows in ("", *types)
            and (was_cuda if replaces_hips(header, name) else not is_there)
            and not (context.is_torch and header in (BFLOAT16, BFLOAT16_FUNCTIONS))
            and not is_member(source, start)
            and not context.preprocessor.is_nvidia_only(source, start)
            and name not in _defined_for(source, context)
        ):
            yield name, start, header


def _defined_for(source: SourceFile, context: Context) -> set[str]:
    """The project's own definitions, where the AMD build has them."""
    return context.once(
        ("own intrinsics", source.path),
        lambda: {
            use[0]
            for other in context.visible_from(source.path)
            for use in other.derive(supplied_names)
            if is_declared_at(other, *use.span()) and not context.preprocessor.is_dead_on_amd(other, use.start())
        },
    )
