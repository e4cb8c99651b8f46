import re
from collections.abc import Iterator

from workbench.catalog.names import in_hip_spelling
from workbench.cxx.definitions import is_declared_at, is_member
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit, Use
from workbench.model import Finding, Impact, Location, Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import parse
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolkit.contents import (
    BFLOAT16,
    BFLOAT16_FUNCTIONS,
    BLAS,
    BY_FILE,
    HOST_MATH,
    VERSIONS,
    Provided,
    declarers_of,
    provided_names,
    providers_of,
    replaces_hips,
)
from workbench.toolkit.layout import is_hip
from workbench.toolkit.parts import DIVISIBLE, operators_of

# What shows that a file has a header's types, before and after renaming.
_TYPES = {
    "cuda_fp16.h": ("_fp16.h", "_fp8.h", "mma.h", "__half", "half2", "2half"),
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
    title = "Functions that the port provides"
    commit_title = "Provide the functions that HIP lacks or computes differently"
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
        Example(
            "Kernels where HIP takes only const void *, also in a template and a macro",
            """
            #include <cuda_runtime.h>
            #define CHECK(call) if ((call) != cudaSuccess) return false
            template <class T, int Radius> __global__ void sharpen(T *) {}
            template <class Kernel> bool tune(Kernel kernel) {
              CHECK(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferL1)); // <- here
              return true;
            }
            bool tuned = tune(sharpen<float, 3>);
            int release = CUDART_VERSION; // <- here
            """,
            becomes='#include "runtime_overloads.h"',
            converted='#include "hip_compat/runtime_overloads.h"',
        ),
        Failure(
            "One that the project extends to another type",
            """
            #include <hip/hip_runtime.h>
            struct Pair { float x, y; };
            __device__ Pair __ldcv(const Pair *at) { return {__ldcv(&at->x), __ldcv(&at->y)}; } // <- here
            """,
            becomes='#include "hip_compat/cache_hints.h"',
        ),
        Failure(
            "Arguments that have a default in CUDA",
            """
            #include <hip/hip_runtime.h>
            __global__ void idle() {}
            bool start(hipArray_t *volume, hipChannelFormatDesc format, hipExtent extent) {
              if (hipMalloc3DArray(volume, &format, extent)) return false; // <- here
              return hipLaunchCooperativeKernel((void *)idle, 1, 64, nullptr) == hipSuccess;
            }
            """,
            becomes='#include "hip_compat/runtime_overloads.h"',
        ),
        Failure(
            "A reciprocal root that the host reaches",
            """
            #include <hip/hip_runtime.h>
            __host__ __device__ float scale(float square) { return rsqrtf(square) * erfinvf(square); } // <- here
            """,
            becomes='#include "hip_compat/host_math.h"',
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
        Example(
            "Limits for a block that are no int",
            """
            #include <cuda_runtime.h>
            __global__ void fill(float *) {}
            void choose(int *grid, int *block, size_t cells, unsigned rows) {
              (void)cudaOccupancyMaxPotentialBlockSize(grid, block, fill, 0, cells); // <- here
              (void)cudaOccupancyMaxPotentialBlockSize(grid, block, fill, 0, rows); // <- here
              (void)cudaOccupancyMaxPotentialBlockSize(grid, block, fill, 0, 256);
            }
            """,
            becomes='#include "runtime_overloads.h"',
            converted='#include "hip_compat/runtime_overloads.h"',
        ),
        Example(
            "Halves that only their header shows",
            """
            #include <cuda_fp16.h>
            __global__ void squash(half *cells) { cells[0] = htanh(cells[1]); } // <- here
            """,
            becomes='#include "half_functions.h"',
            converted='#include "hip_compat/half_functions.h"',
        ),
        Example("The project's own", "#define __trap() abort()\n__global__ void stop() { __trap(); }\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        types = _type_headers(source, context)
        for name, start, header in _needs(source, types, context):
            yield from self._missing(Use(name, header.file, source, source.location(start)), context)
        # A template in a header may get its type only from the file that includes it.
        for other in context.visible_from(source.path) if types and source.path.endswith(GPU_SUFFIXES) else ():
            for name, _, header in _needs(other, types - _type_headers(other, context), context):
                if header.part_of in _TYPES:
                    yield from self._missing(Use(name, header.file, source, source.location(source.start)), context)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        # Most __host__ __device__ functions never run on the host, so only an error shows a need for its mathematics.
        uses = [] if context.is_torch else unit.toolkit_uses(unit.host)
        return self._unnamed([each for each in uses if each.header != HOST_MATH.file], context)

    def _unnamed(self, uses: list[Use], context: Context) -> Iterator[Finding]:
        """What no name shows: an overload, or a name that a macro puts together."""
        for use in (each for each in uses if each.header in BY_FILE):
            header, is_operator = BY_FILE[use.header], use.name.startswith("operator")
            has_others = _hip_has(use.name, context) or use.name in _defined_for(use.source, context)
            is_overload = has_others and not replaces_hips(header, use.name)
            is_seen = header.file in DIVISIBLE if is_operator else header in providers_of(use.name) and not is_overload
            is_wanted = _was_cuda(use.source, context) or not replaces_hips(header, use.name)
            if is_wanted and not (is_seen and (is_operator or use.name in use.source.code)):
                yield from self._missing(use, context)

    def _missing(self, use: Use, context: Context) -> Iterator[Finding]:
        name, header, part = use.name, BY_FILE[use.header], in_hip_spelling(use.name)
        # For HIP code, hipblas-datatype has the plainer fix.
        is_for_hipblas = header is BLAS and context.style is Style.DUAL and "hipblas" in use.source.code
        if is_for_hipblas or has_header(use.source, header, context, part):
            return
        is_there, impact = _hip_has(name, context), None
        if not replaces_hips(header, name):
            message = f"HIP's {name} does not take these arguments" if is_there else f"HIP has no {name}"
            message += " for the host" * (header is HOST_MATH)
        elif is_there:
            message, impact = f"some releases of HIP miscompute {name}", Impact.WRONG_RESULT
        else:
            message = f"some releases of HIP lack or miscompute {'the ' * (not name.isidentifier())}{name}"
        fix = provide_header(use.source, header, context, name=part)
        yield self.finding(use.location, message, fix, subject=name, impact=impact)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """What the error's line uses of the toolkit. Where libclang cannot tell, what declares the error's names."""
        if (at := error.location) is None or (source := context.tree.get(at.path)) is None:
            return None
        path = error.unit or at.path
        if (compiled := context.once((self.name, "uses", path), lambda: _uses_in(path, context))) is not None:
            lines = {Location(each.location.path, each.location.line) for each in error.frames[:4] if each.location}
            found = self._unnamed([each for each in compiled if each.location in lines], context)
            return next((each for each in found if each.impact is Impact.BUILD or each.subject in error.message), None)
        said = " ".join([error.message, *(each.frame.message for each in error.frames[:3])])
        named = ((name, each) for name in re.findall(r"['‘](\w+)['’]", said) for each in declarers_of(name))
        types = _type_headers(source, context)
        uses = (Use(name, each.file, source, at) for name, each in named if _fits(each, types, path))
        return next((finding for use in uses for finding in self._missing(use, context)), None)


def _uses_in(path: str, context: Context) -> list[Use] | None:
    unit = None if path.endswith(".c") or context.is_torch else parse(path, context, is_precompiled=True)
    return [*unit.toolkit_uses(unit.device), *unit.toolkit_uses(unit.host)] if unit else None


def _hip_has(name: str, context: Context) -> bool:
    return context.toolchain is not None and in_hip_spelling(name) in context.toolchain.names


def _was_cuda(source: SourceFile, context: Context) -> bool:
    return context.style is Style.CONVERT or not source.derive(is_hip)


def _fits(header: Provided, types: set[str], path: str = "") -> bool:
    is_for_its_language = header.file != "c_calls.h" or path.endswith(".c")
    return is_for_its_language and (header.part_of in types or header.part_of not in _TYPES)


def _named_type_headers(source: SourceFile) -> list[str]:
    texts = [source.code, *(each.header for each in source.includes)]  # the code has their names blanked
    likely = (pair for pair in _TYPES.items() if source.has_any(*pair[1]))
    return [header for header, words in likely if any(each in text for each in words for text in texts)]


def _type_headers(source: SourceFile, context: Context) -> set[str]:
    """Those of CUDA's headers whose types the file can see."""

    def find() -> set[str]:
        return {header for each in context.visible_from(source.path) for header in each.derive(_named_type_headers)}

    return context.once(("types", source.path), find)


def _needs(source: SourceFile, types: set[str], context: Context) -> Iterator[tuple[str, int, Provided]]:
    """Each name with its offset, and a header for it."""
    uses = [(use[0], use.start(), each) for use in source.derive(provided_names) for each in providers_of(use[0])]
    for pattern, type in _COMPARED_TYPES.items() if types and not context.is_torch else ():
        if source.has_any("half", "bfloat") and (use := re.search(pattern, source.code)):
            uses += ((operators_of(type), use.start(), each) for each in declarers_of(operators_of(type)))
    for name, start, header in uses:
        is_only_tested = source.directive_at(start) or context.preprocessor.is_dead_on_amd(source, start)
        if (
            _fits(header, types)
            and not (header is VERSIONS and is_only_tested)
            and (_was_cuda(source, context) if replaces_hips(header, name) else not _hip_has(name, context))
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
            for use in other.derive(provided_names)
            if is_declared_at(other, *use.span()) and not context.preprocessor.is_dead_on_amd(other, use.start())
        },
    )
