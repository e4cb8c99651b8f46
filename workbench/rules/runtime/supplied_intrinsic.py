import re
from collections.abc import Iterator

from workbench.compat.contents import BFLOAT16, BLAS, SUPPLIED, supplied_names, supplier_of
from workbench.cxx.definitions import is_declared_at, is_member
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.supplying import has_header, supply_header


class SuppliedIntrinsic(Rule):
    name = "supplied-intrinsic"
    title = "Intrinsics that the port supplies"
    commit_title = "Supply the intrinsics that HIP lacks"
    stage = Stage.NAMES
    symptom = r"(?:undeclared identifier|unknown type name) '(\w+)'"
    explanation = "HIP lacks this built-in of CUDA's. A small header in hip_compat/ defines it with the same meaning."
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
        Example("The project's own", "#define __trap() abort()\n__global__ void stop() { __trap(); }\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for use in source.derive(supplied_names):
            header = supplier_of(use[0])
            if (
                header is None
                or is_member(source, use.start())
                or context.preprocessor.is_nvidia_only(source, use.start())
            ):
                continue
            is_there = context.toolchain is not None and use[0] in context.toolchain.names
            if is_there or (context.is_torch and header is BFLOAT16) or use[0] in _defined_for(source, context):
                continue
            name = "" if "##" in source.code else use[0]  # a macro may put together the names of others
            if not has_header(source, header, context, name):
                fix = supply_header(source, header, context, name=name)
                yield self.finding(source.location(use.start()), f"HIP has no {use[0]}", fix, subject=use[0])

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        source = context.tree.get(error.location.path) if error.location else None
        header = next(
            (each for each in SUPPLIED if each.error and re.search(each.error, error.diagnostic.full_text)), None
        )
        if undeclared := re.search(self.symptom, error.message):  # perhaps a name that a macro has put together
            header = header or supplier_of(undeclared[1])
        called = re.search(r"(?:call to|identifier) '(\w+)'", error.message)
        name = called[1] if called else ""
        if source is None or header is None or has_header(source, header, context, name):
            return None
        if header is BLAS and "cublas" not in source.code and context.style is Style.DUAL:
            return None  # HIP code, for which hipblas-datatype has the plainer fix
        fix = supply_header(source, header, context, name=name)
        return self.finding(error.location, f"this HIP lacks {header.what}", fix)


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
