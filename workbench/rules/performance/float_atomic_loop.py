import re
from collections.abc import Iterator, Sequence

from workbench.buildsys.project import Phase
from workbench.catalog.targets import atomically_added_bits
from workbench.cxx.host_memory import floats_on_the_host
from workbench.model import Fix, Related, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.kernel_rule import Built, Costly, KernelRule, project_sources
from workbench.toolchain.kernel_cost import KernelCost

_FLAG = "-munsafe-fp-atomics"
_LOOK_AT = (
    "Floats that kernels add to must stay in device memory. On managed, pinned or another GPU's memory, the "
    "instruction may do nothing."
)


def _why_no_fix(context: Context) -> tuple[str, list[Related]]:
    sources = [each for each in project_sources(context) if not context.policy.excludes(each.path)]
    if place := floats_on_the_host(sources):
        why = f"Kernels may be given managed, pinned or another GPU's memory ({place})."
        return why, [Related(place, "may give kernels such memory")]
    if not any(re.search(r"\bint\s+main\s*\(", each.code) for each in sources):
        return "This is a library, and its callers may pass managed or pinned memory.", []
    return "", []


class FloatAtomicLoop(KernelRule):
    name = "float-atomic-loop"
    title = "Slow float atomics"
    figure_name = "compare-and-swap loops"
    flags = (_FLAG,)
    explanation = (
        "NVIDIA's atomicAdd of a float is one instruction. AMD's compiler makes it a loop of compare-and-swap, which "
        f"is slow where many threads add to one value. {_FLAG} takes the hardware's instruction. That works only on "
        "the GPU's own memory."
    )
    examples = (
        Built(
            "A sum in device memory",
            """
            #include <cuda_runtime.h>
            __global__ void add_up(float *sum, const float *terms) { // <- here
              atomicAdd(sum + threadIdx.x % 4, terms[threadIdx.x]);
            }
            int main() { return 0; }
            """,
            becomes=_FLAG,
        ),
        Built(
            "Integers, and floats in shared memory",
            """
            #include <cuda_runtime.h>
            __global__ void count_up(int *count, float *terms) {
              __shared__ float sum;
              atomicAdd(&sum, terms[atomicAdd(count, 1)]);
              terms[0] = sum;
            }
            """,
        ),
    )

    def figure(self, kernel: KernelCost) -> int:
        return sum(kernel.swap_loops.get(bits, 0) for bits in atomically_added_bits(kernel.target))

    def is_suspect(self, kernel: KernelCost) -> bool:
        return self.figure(kernel) > 0

    def in_kernels(self, suspects: Sequence[KernelCost], context: Context) -> Iterator[Costly]:
        """One flag mends them all, so they are one finding. A loop that the project has written is NVIDIA's too."""
        found = [
            (kernel, instances)
            for kernel, instances in self.in_sources(suspects, context)
            if any("atomicAdd" in each.words and "atomicCAS" not in each.words for each in kernel.reached())
        ]
        project = context.build_files.project_above(found[0][0].location.path) if found else None
        projects = [*map(context.build_files.project_of, sorted(context.build_files.chosen)), *filter(None, [project])]
        if not found or any(_FLAG in each.text for each in projects):
            return
        (first, _), *others = sorted(found, key=lambda each: each[0].location)
        why, related = _why_no_fix(context)
        edits = projects[0].add_flags(self.flags, Phase.COMPILE) if projects and not why else ()
        fix = Fix("Use AMD's instruction for atomic float additions", Safety.REVIEW, edits, look_at=_LOOK_AT)
        advice = f"{why} Call unsafeAtomicAdd where you know that the address is in device memory." if why else ""
        whose = first.definition.name + f" and {len(others)} more" * bool(others)
        message = f"atomicAdd of floats is a compare-and-swap loop on {first.cost.target}, in {whose}"
        related += (Related(each.location, "has such a loop too") for each, _ in others)
        finding = self.finding(first.location, message, fix if edits else None, advice=advice, related=related)
        yield Costly(finding, [each for _, instances in found for each in instances])
