from collections.abc import Iterator
from dataclasses import replace

from workbench.catalog.headers import HIP_RUNTIME
from workbench.compat import supplies
from workbench.compat.contents import BFLOAT16, GROUPS, standing_for
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines, replace_include
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.supplying import path_to, supply_header
from workbench.rules.api.symptoms import MISSING_HEADER


class SuppliedHeader(Rule):
    name = "supplied-header"
    title = "Headers that the port supplies"
    commit_title = "Supply the headers that HIP lacks"
    stage = Stage.HEADERS
    symptom = MISSING_HEADER
    explanation = (
        "HIP has no counterpart of this header, or only in its latest releases. "
        "A header in hip_compat/ has the same names with the same meaning."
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
            if fix := _fix(source, include, context):
                location = source.location(include.start)
                yield self.finding(location, f"HIP has no {include.header}", fix, subject=include.header)


def _fix(source: SourceFile, include: Include, context: Context) -> Fix | None:
    header = standing_for(include.header)
    if header is None or (context.is_torch and header is BFLOAT16):
        return None
    # Groups come with the rest of the conversion to 32-lane warps, and never alone.
    title = f"Do without {include.header} in the AMD build"
    if context.compat.has_stand_ins(source):
        stand_in = supplies.stand_in(context.compat.folder(source.path), include.header, HIP_RUNTIME)
        fix = Fix(title, Safety.SAFE) if header is GROUPS else supply_header(source, header, context)
        return replace(fix, supplies=fix.supplies + stand_in)
    own = f'"{path_to(source, header, context)}"'
    if context.is_torch:
        guard = guard_lines(source, include.directive.start, include.end, "#ifndef USE_ROCM")
        both = source.insert_lines(include.directive.start, f"#ifdef USE_ROCM\n#include {own}\n#else\n")
        if guard is None:
            return None
        return (
            Fix(title, Safety.SAFE, guard)
            if header is GROUPS
            else supply_header(source, header, context, both, guard[1])
        )
    if header is GROUPS:
        return Fix(title, Safety.SAFE, (replace_include(source, include, HIP_RUNTIME, is_repeat=True),))
    return supply_header(source, header, context, source.edit(include.start, include.end, own))
