import re
from collections.abc import Iterator

from workbench.catalog.headers import HIP_RUNTIME, HIPCUB, RUNTIME_HEADERS, is_cub_header
from workbench.catalog.libraries import RUNTIME
from workbench.compat import supplies
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Related, Safety, Supply
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import GPU_SUFFIXES

_FROM_THE_RUNTIME = re.compile(
    r"\b(?=[_a-ilmstuw])(?:__(?:global|device|host|shared|constant|managed|forceinline|launch_bounds)__|__syncthreads"
    r"|threadIdx|blockIdx|blockDim|gridDim|warpSize|dim3|atomic[A-Z]\w+|hipLaunchKernelGGL|__hipPushCallConfiguration"
    r"|(?:make_)?(?:u?char|u?short|u?int|u?long|float|double)[234]|hip(?:Malloc|Mem|Free|Error|Device|Stream|Event)\w*)\b"
)
_UNDECLARED = re.compile(r"(?:undeclared identifier|unknown type name) '?(\w+)")
# nvcc's implicit header brings these in too.
_FROM_THE_C_LIBRARY = {"size_t", "min", "max", "malloc", "free", "memcpy", "memset", "printf", "sqrt", "sqrtf", "NULL"}


class ImplicitInclude(Rule):
    name = "implicit-include"
    title = "nvcc's implicit include"
    commit_title = "Include the runtime's header, which only nvcc adds by itself"
    stage = Stage.COMPILE_COMMAND
    after = ("object-as-source", "platform-macro", "wrong-compiler")  # their files lack the same names
    cascades = True
    skips_torch = True
    explanation = (
        "nvcc puts cuda_runtime.h in front of every .cu file. hipcc includes nothing by itself, so threadIdx, "
        "dim3 and kernel launches are undeclared until the file asks for the runtime's header."
    )
    examples = (
        Example(
            "A kernel with no include",
            """
            // Doubles every weight.

            #include <cstddef> // <- here
            __global__ void twice(float *weights) { weights[threadIdx.x] *= 2; }
            """,
            becomes="weight.\n\n#include <cuda_runtime.h>\n#include <cstddef>",
            converted="weight.\n\n#include <hip/hip_runtime.h>\n#include <cstddef>",
        ),
        Example(
            "A comment stays with its macro",
            """
            // Doubles every weight.

            // What a weight is multiplied by. // <- here
            #define FACTOR 2
            __global__ void scale(float *weights) { weights[threadIdx.x] *= FACTOR; }
            """,
            becomes="#include <cuda_runtime.h>\n\n// What a weight",
            converted="#include <hip/hip_runtime.h>\n\n// What a weight",
        ),
        Example(
            "The runtime's header comes too late for another",
            """
            #include "lane.cuh" // <- here
            #include <cuda.h>
            __global__ void number(int *out) { out[lane()] = 1; }
            """,
            files={"lane.cuh": "#pragma once\n__device__ inline int lane() { return threadIdx.x; }\n"},
            becomes='#include <cuda_runtime.h>\n#include "lane.cuh"',
            converted='#include <hip/hip_runtime.h>\n#include "lane.cuh"',
        ),
        Example(
            "A header of the project includes it",
            """
            #include "common.h"
            __global__ void twice(float *weights) { weights[threadIdx.x] *= 2; }
            """,
            files={"common.h": "#ifndef COMMON_H\n#define COMMON_H\n#include <cuda_runtime.h>\n#endif\n"},
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if source.path.endswith(GPU_SUFFIXES):
            first = _first_use_or_include(source, context, set(), _needs_names(source, context))
            if isinstance(first, Related) and not context.graph.including(source.path):
                yield self._missing(source, context, first)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        undeclared = _UNDECLARED.search(error.message)
        source = context.tree.get(error.unit) if error.unit else None
        if not (undeclared and source and error.location):
            return None
        name = undeclared[1]
        is_gpu_file = source.path.endswith(GPU_SUFFIXES)
        if not (
            _FROM_THE_RUNTIME.fullmatch(name)
            or name in context.cuda.catalog
            or (is_gpu_file and name in _FROM_THE_C_LIBRARY)
        ):
            return None
        first = _first_use_or_include(source, context, set(), _needs_names(source, context))
        return (
            None
            if first is True
            else self._missing(source, context, first or Related(error.location, f"{name} is used here"))
        )

    def _missing(self, source: SourceFile, context: Context, first_use: Related) -> Finding:
        is_hip = not _needs_names(source, context) and re.search(r"\bhip[A-Z]|\bhip/", source.text)
        header = HIP_RUNTIME
        stand_in: tuple[Supply, ...] = ()
        if not (context.compat.renames_in_place(source) or is_hip):
            header = "cuda_runtime.h"
            stand_in = supplies.stand_in(context.compat.folder(source.path), header, HIP_RUNTIME)
        # A file that asks which compiler it has is built without CUDA too.
        is_optional = not source.path.endswith(GPU_SUFFIXES) and re.search(r"__(?:CUDA|HIP)CC__", source.code)
        edit = add_include_at_top(source, header, condition="#ifdef __HIP_PLATFORM_AMD__" if is_optional else "")
        fix = Fix(f"Include {header}, which only nvcc adds by itself", Safety.SAFE, (edit,), stand_in)
        location = Location(source.path, source.location(edit.start).line)
        return self.finding(
            location, "the runtime's header is not included before it is needed", fix, related=[first_use]
        )


def _needs_names(unit: SourceFile, context: Context) -> bool:
    """Whether HIP's own header is not enough, because only a stand-in brings the names that a dual port maps."""
    return any(
        context.cuda.uses(each) and not context.compat.renames_in_place(each)
        for each in context.visible_from(unit.path)
    )


def _first_use_or_include(source: SourceFile, context: Context, seen: set[str], needs_names: bool) -> Related | bool:
    """In the preprocessor's order: True for the runtime's header, the place of a use before it, or else False."""
    seen.add(source.path)
    uses = [
        (use.start, use.name.cuda)
        for use in context.cuda.uses(source)
        if use.name.library is RUNTIME and not source.directive_at(use.start)
    ][:1]
    if (launch := source.statements.find("<<<")) >= 0:
        uses.append((launch, "a kernel launch"))
    searched = 0

    def use_before(end: int) -> Related | None:
        """A stretch at a time, since the header mostly comes long before any use."""
        nonlocal searched
        builtin, searched = _FROM_THE_RUNTIME.search(source.statements, searched, end), end
        offset, name = min([*uses, *([(builtin.start(), builtin[0])] if builtin else [])], default=(end, ""))
        return Related(source.location(offset), f"{name} is used here") if offset < end else None

    for include in source.includes:
        if use := use_before(include.start):
            return use
        is_sure = is_unconditional(source, include.start)
        path = context.graph.resolve(source, include)
        if path is None:
            is_cuda_runtime = RUNTIME_HEADERS.get(include.header) == HIP_RUNTIME or is_cub_header(include.header)
            if (include.header in (HIP_RUNTIME, HIPCUB) and not needs_names) or (is_sure and is_cuda_runtime):
                return True
        elif path not in seen and (header := context.tree.get(path)):
            first = _first_use_or_include(header, context, seen, needs_names)
            if isinstance(first, Related) or (first and is_sure):
                return first
    return use_before(len(source.text)) or False
