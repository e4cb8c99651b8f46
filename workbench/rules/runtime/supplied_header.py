import posixpath
from collections.abc import Iterator
from dataclasses import replace

from workbench.catalog.headers import HIP_RUNTIME
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines, replace_include
from workbench.rules.api.providing import needs_no_port, provide_header
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER
from workbench.toolkit import supplies
from workbench.toolkit.contents import BFLOAT16, GROUPS, standing_for

_OF_BARRIERS = (
    "Copies are no longer asynchronous. At 64 lanes, two warps of one wavefront that wait for each other in different "
    "branches wait for ever: `hipwb verify` finds that."
)


class SuppliedHeader(Rule):
    name = "supplied-header"
    title = "Headers that the port provides"
    commit_title = "Provide the headers that HIP lacks"
    stage = Stage.HEADERS
    symptom = MISSING_HEADER
    explanation = (
        "HIP has no counterpart of this header, or only in its latest releases. "
        "A header in hip_compat/ has the same names with the same meaning. "
        "For libcu++, it uses libhipcxx where that is installed."
    )
    examples = (
        Example(
            "bfloat16 and a constant",
            """
            #include <cuda_runtime.h>
            #include <cuda_bf16.h> // <- here
            #include <math_constants.h> // <- here
            __global__ void turn(nv_bfloat16 *angles) { *angles += __float2bfloat16(CUDART_PI_F); }
            """,
            becomes='#include "bfloat16.h"\n#include "constants.h"',
            converted='#include "hip_compat/bfloat16.h"\n',
        ),
        Example(
            "An atomic, a barrier and an array of libcu++",
            """
            #include <cuda_runtime.h>
            #include <cuda/atomic> // <- here
            #include <cuda/barrier> // <- here
            #include <cuda/std/array> // <- here
            __global__ void count(cuda::atomic<int> *total, cuda::std::array<int, 2> steps) {
              __shared__ cuda::barrier<cuda::thread_scope_block> all;
              if (threadIdx.x == 0) init(&all, blockDim.x);
              __syncthreads();
              total->fetch_add(steps[1], cuda::std::memory_order_relaxed);
              all.arrive_and_wait();
            }
            """,
            becomes="#include <array>\n",
            converted='#include "hip_compat/cuda/std/array"\n',
        ),
        Example(
            "A header of the project's own, and a branch for NVIDIA alone",
            """
            #include "math_constants.h"
            #ifndef __HIP_PLATFORM_AMD__
            #include <cuda_bf16.h>
            #endif
            """,
            files={"math_constants.h": "constexpr float kTurn = 6.2831853f;\n"},
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for include in context.preprocessor.outside_includes(source):
            if not needs_no_port(source, include, context) and (fix := _fix(source, include, context)):
                location = source.location(include.start)
                yield self.finding(location, f"HIP has no {include.header}", fix, subject=include.header)


def _fix(source: SourceFile, include: Include, context: Context) -> Fix | None:
    folder, title = context.compat.folder(source.path), f"Do without {include.header} in the AMD build"
    if (own := supplies.LIBCU_HEADERS.get(include.header)) and not context.preprocessor.is_dead_on_amd(
        source, include.start
    ):
        look_at, file = _OF_BARRIERS * (own == supplies.BARRIER), include.header
        fix = Fix(title, Safety.of(look_at), (), supplies.libcu_shim(folder, file), look_at)
    elif (header := standing_for(include.header)) and not (context.is_torch and header is BFLOAT16):
        # Groups come with the rest of the conversion to 32-lane warps, and never alone.
        file = "" if header is GROUPS else header.file
        fix = replace(provide_header(source, header, context), edits=()) if file else Fix(title, Safety.SAFE)
        if context.compat.has_stand_ins(source):
            return replace(fix, supplies=fix.supplies + supplies.shim(folder, include.header, HIP_RUNTIME))
    else:
        return None
    if context.compat.has_stand_ins(source):
        return fix
    quoted = f'"{posixpath.relpath(posixpath.join(folder, file), posixpath.dirname(source.path) or ".")}"'
    if context.is_torch:
        opening = f"#ifdef USE_ROCM\n#include {quoted}\n#else" if file else "#ifndef USE_ROCM"
        guard = guard_lines(source, include.directive.start, include.end, opening)
        return guard and replace(fix, edits=guard)
    edit = (
        source.edit(include.start, include.end, quoted)
        if file
        else replace_include(source, include, HIP_RUNTIME, is_repeat=True)
    )
    return replace(fix, edits=(edit,))
