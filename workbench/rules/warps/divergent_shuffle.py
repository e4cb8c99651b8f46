from collections.abc import Iterator

from workbench.cxx.unit import ParsedUnit
from workbench.model import Finding, Impact, Related
from workbench.rules.api.compiled_kernels import compiled_kernels
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_WHOLE_WARP = 2**32 - 1
_ADVICE = "Choose the operand in the branch, call once behind it, and branch again for what follows."


class DivergentShuffle(Rule):
    name = "divergent-shuffle"
    title = "Shuffles and votes in both arms of a branch"
    impact = Impact.WRONG_RESULT
    stage = Stage.LOCKSTEP
    explanation = (
        "From sm_70, calls that name the same lanes meet, even in different arms of a branch. On an AMD GPU, at either "
        "width, each arm runs with the other's lanes switched off, so their values and votes are lost."
    )
    examples = (
        Example(
            "Neighbours that swap, through a helper",
            """
            #include <cuda_runtime.h>
            __device__ int theirs(int own) { return __shfl_xor_sync(~0u, own, 1); } // <- here
            __global__ void swap(int *cells, int *total) {
              if (cells[threadIdx.x] > 0) cells[threadIdx.x] = theirs(1) + 5;
              else atomicAdd(total, theirs(cells[0]));
            }
            """,
        ),
        Example(
            "A branch that whole warps take",
            """
            #include <cuda_runtime.h>
            __global__ void swap(int *cells, int *total) {
              if (threadIdx.x / 32 == blockIdx.x) cells[threadIdx.x] = __shfl_xor_sync(~0u, cells[threadIdx.x], 1);
              else atomicAdd(total, __shfl_xor_sync(~0u, cells[0], 2));
            }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        seen = set()
        for kernel in compiled_kernels(unit, context):
            whole = [each for each in kernel.crossings if each.mask == _WHOLE_WARP]
            for branch, *calls in kernel.in_both_arms(whole):
                first, second = sorted(kernel.lines_of(each.instruction) for each in calls)
                if first and first[0] not in seen:
                    seen.add(first[0])
                    related = [
                        *(Related(each, "the branch") for each in kernel.lines_of(branch)[:1]),
                        *(Related(each, "the call in the other arm") for each in second[-1:]),
                    ]
                    message = f"__{calls[0].name}_sync waits for lanes that are in the other arm of a branch"
                    yield self.finding(first[0], message, advice=_ADVICE, related=related)
