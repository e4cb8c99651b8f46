import re
from collections.abc import Iterator

from workbench.cxx.conditions import Branch, own_condition
from workbench.cxx.nvcc_conditionals import NVCC_MACRO, NvccConditional, nvcc_conditionals
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Impact, Related, Safety
from workbench.rules.api.branch_impact import ONLY_DEFINES, impact_of
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Let hipcc take the same #if branches as nvcc"


class DroppedBranch(Rule):
    name = "dropped-branch"
    title = "#if on nvcc's macros"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    stage = Stage.MACROS
    explanation = (
        "hipcc defines none of __CUDA_ARCH__, __CUDACC__, CUDART_VERSION and their kin, and #if reads an undefined "
        "name as 0. So the AMD build silently takes the branch for the host, or for the oldest CUDA.\n\n"
        "Inside a function, __HIP_DEVICE_COMPILE__ stands for __CUDA_ARCH__. Declarations and attribute macros need "
        "__HIPCC__, because clang also checks kernels in the host pass."
    )
    examples = (
        Example(
            "A type's name for GPU sources",
            """
            #ifdef __CUDACC__ // <- here
            typedef float Weight;
            #endif
            Weight one() { return 1; }
            """,
            becomes="#if defined(__CUDACC__) || defined(__HIPCC__)\ntypedef",
        ),
        Example(
            "A flag that turns the GPU code on",
            """
            #include <cuda_runtime.h>
            #ifdef __CUDACC__ // <- here
            #define WITH_GPU
            #endif
            __global__ void relax() {}
            int main() {
            #ifdef WITH_GPU
              relax<<<1, 1>>>();
            #endif
            }
            """,
            becomes="#if defined(__CUDACC__) || defined(__HIPCC__)\n#define WITH_GPU",
        ),
        Example(
            "A kernel's body, an attribute macro, a declaration and a test of the version",
            """
            #include <cuda_runtime.h>
            #if CUDART_VERSION < 9000 // <- here
            #error CUDA 9 is needed
            #endif
            #ifdef __CUDA_ARCH__ // <- here
            #define BOTH __host__ __device__
            #else
            #define BOTH
            #endif
            #ifdef __CUDACC__ // <- here
            BOTH inline int twice(int x) { return 2 * x; }
            __global__ void grow(int *cells) {
            #if __CUDA_ARCH__ >= 350 && !defined(LEAVE_ALONE) // <- here
              *cells = twice(__ldg(cells));
            #endif
            }
            #endif
            """,
            becomes="#if (__CUDA_ARCH__ >= 350 || defined(__HIP_DEVICE_COMPILE__)) && !defined(LEAVE_ALONE)\n",
        ),
        Example(
            "Attributes for the device pass alone, on code that the host uses too",
            """
            #include <cuda_runtime.h>
            #ifdef __CUDA_ARCH__ // <- here
            #define SHARED_CODE __device__
            #else
            #define SHARED_CODE
            #endif
            #if defined(__CUDACC__) && defined(__CUDA_ARCH__) // <- here
            #define SHARED_TABLE __constant__
            #else
            #define SHARED_TABLE
            #endif
            static const SHARED_TABLE int kPrimes[] = {2, 3, 5};
            SHARED_CODE inline int prime(int rank) { return kPrimes[rank]; }
            __global__ void look_up(int *ranks) { *ranks = prime(*ranks) + kPrimes[ranks[1]]; }
            int main(int count, char **) { return prime(count); }
            """,
            becomes="#ifdef __HIPCC__\n#define SHARED_CODE __host__ __device__\n#elif defined(__CUDA_ARCH__)",
        ),
        Example(
            "Headers that only nvcc reads",
            """
            #include <cuda_runtime.h>
            #ifdef __CUDACC__ // <- here
            #include "solver.h"
            #endif
            #if defined(__CUDACC__) && !defined(CUDART_INF_F) // <- here
            #include <math_constants.h>
            #endif
            int steps() { return Solver().steps; }
            __global__ void clear(float *least) { *least = CUDART_INF_F; }
            """,
            files={"solver.h": "struct Solver { int steps = 4; };\n"},
            becomes='#if defined(__CUDACC__) || defined(__HIPCC__)\n#include "solver.h"',
        ),
        Example(
            "Helpers for nvcc, with PTX among them",
            """
            #include <cuda_runtime.h>
            #ifdef __CUDACC__ // <- here
            __device__ inline unsigned lane() { unsigned id; asm("mov.u32 %0, %%laneid;" : "=r"(id)); return id; }
            namespace gpu { inline void wake() { cudaFree(0); } }
            #endif
            int main() { gpu::wake(); }
            """,
            becomes="#if defined(__CUDACC__) || defined(__HIPCC__)\n",
        ),
        Example(
            "A quicker way, for toolkits that have it",
            """
            #include <cuda_runtime.h>
            cudaError_t clear(int *cells, cudaStream_t stream) {
            #if CUDART_VERSION >= 11020 // <- here
              return cudaMemsetAsync(cells, 0, 64, stream);
            #else
              return cudaMemset(cells, 0, 64);
            #endif
            }
            """,
            becomes="#if CUDART_VERSION >= 11020 || defined(",
        ),
        Example(
            "An instruction that HIP has too",
            """
            #include <cuda_runtime.h>
            __device__ int ones(unsigned bits) {
            #if __CUDA_ARCH__ >= 200 // <- here
              return __popc(bits);
            #else
              int count = 0;
              for (; bits; bits &= bits - 1) count++;
              return count;
            #endif
            }
            """,
            becomes="#if __CUDA_ARCH__ >= 200 || defined(__HIP_DEVICE_COMPILE__)",
        ),
        Example(
            "The same through the project's macros",
            """
            #include <cuda_runtime.h>
            #include "toolkit.h"
            cudaError_t clear(int *cells, int *other, cudaStream_t stream) {
            #if AT_LEAST(11, 2) && !defined(BLOCKING) // <- here
              if (cudaError_t failure = cudaMemsetAsync(other, 0, 64, stream)) return failure;
            #else
              if (cudaError_t failure = cudaMemset(other, 0, 64)) return failure;
            #endif
            #ifdef HAS_STREAMS
              return cudaMemsetAsync(cells, 0, 64, stream);
            #else
              return cudaMemset(cells, 0, 64);
            #endif
            }
            """,
            files={
                "toolkit.h": """
                    #define TOOLKIT CUDART_VERSION
                    #define AT_LEAST(major, minor) (TOOLKIT >= major * 1000 + minor * 10)
                    #if TOOLKIT >= 7000 // <- here
                    #define HAS_STREAMS
                    #endif
                """
            },
            becomes="#if (AT_LEAST(11, 2) || defined(__HIP_PLATFORM_AMD__)) && !defined(BLOCKING)",
        ),
        Example(
            "The architecture under another name",
            """
            #include <cuda_runtime.h>
            #if __CUDA_ARCH__ // <- here
            constexpr int kArchitecture = __CUDA_ARCH__;
            #else
            constexpr int kArchitecture = 0;
            #endif
            __global__ void clear(int *cell) { if (kArchitecture >= 600) *cell = 0; }
            """,
        ),
        Example(
            "A kernel that is empty without tensor cores",
            """
            #include <cuda_runtime.h>
            #include <mma.h>
            using namespace nvcuda;
            __global__ void clear(float *tile) {
            #if __CUDA_ARCH__ >= 700 // <- here
              wmma::fragment<wmma::accumulator, 16, 16, 16, float> zeros;
              wmma::fill_fragment(zeros, 0.0f);
              wmma::store_matrix_sync(tile, zeros, 16, wmma::mem_row_major);
            #else
              (void)tile;
            #endif
            }
            """,
            becomes="#if __CUDA_ARCH__ >= 700 || defined(__HIP_DEVICE_COMPILE__)",
        ),
        Example(
            "A test that knows of HIP, PTX with a fallback, and one that both compilers pass",
            """
            __device__ int lane() {
            #if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
              __syncthreads();
            #endif
              int number;
            #if __CUDA_ARCH__ >= 300
              asm("mov.u32 %0, %%laneid;" : "=r"(number));
            #else
              number = threadIdx.x % 32;
            #endif
            #if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
              return number;
            #endif
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for conditional in nvcc_conditionals(source, context.preprocessor):
            if context.policy.is_vendored(source.path) and context.preprocessor.is_dead_on_amd(
                source, conditional.chain[0].opening.start
            ):
                continue  # in a part that the library keeps for nvcc
            if (verdict := impact_of(conditional, context)) is not None:
                yield self._finding(conditional, *verdict)

    def _finding(self, conditional: NvccConditional, impact: Impact, macro: str) -> Finding:
        source, nvidia, amd = conditional.source, conditional.nvidia, conditional.amd
        tested = "".join(NVCC_MACRO.findall(conditional.conditions)[:1])
        first = next(each for each in conditional.chain if each in (nvidia, amd))
        advice = (
            f"For every AMD GPU, hipcc compiles {_lines(source, amd)}, where nvcc compiles {_lines(source, nvidia)}."
        )
        if impact is Impact.NOTE:
            advice += " That looks like a fallback with the same result, so it is left as it is."
        elif not macro:
            advice += " Those lines are for NVIDIA alone, so the AMD build needs a branch of its own."
        edits = (_for_both_sides(conditional) or conditional.following_nvidia(macro)) if macro else ()
        look_at = "The AMD build then compiles what a current NVIDIA GPU gets: check that HIP has all of it."
        fix = Fix(_TITLE, Safety.REVIEW, edits, look_at=look_at) if edits else None
        related = [
            Related(source.location(branch.opening.end), f"{who} takes this branch")
            for who, branch in (("nvcc", nvidia), ("hipcc", amd))
            if branch
        ]
        message = f"without {tested}, the AMD build {'takes another branch' if amd else 'leaves this code out'}"
        return self.finding(
            source.location(first.opening.start), message, fix, advice=advice, related=related, impact=impact
        )


def _for_both_sides(conditional: NvccConditional) -> tuple[Edit, ...]:
    """A macro that is __device__ in nvcc's device pass alone marks code for both sides. hipcc must be told so."""
    source, opening = conditional.source, conditional.chain[0].opening
    wanted, taken = conditional.code_of(conditional.nvidia), conditional.code_of(conditional.amd)
    is_first = conditional.nvidia == conditional.chain[0] and "__CUDA_ARCH__" in conditional.conditions
    if not (is_first and ONLY_DEFINES.fullmatch(wanted) and "__device__" in wanted):
        return ()
    if "__host__" in wanted or "__device__" in taken or re.search("__(?:constant|shared)__", wanted):
        return ()
    lines = "".join(f"{line.rstrip()}\n" for line in wanted.replace("__device__", "__host__ __device__").splitlines())
    condition = " ".join(own_condition(opening).replace("\\", " ").split())
    end = opening.argument_start + len(opening.argument.rstrip())
    return (source.edit(source.code.index("#", opening.start), end, f"#ifdef __HIPCC__\n{lines}#elif {condition}"),)


def _lines(source: SourceFile, branch: Branch | None) -> str:
    if branch is None:
        return "nothing"
    first, last = source.location(branch.opening.end).line, source.location(branch.closing.start).line - 1
    return f"lines {first} to {last}" if first < last else f"line {first}" if first == last else "nothing"
