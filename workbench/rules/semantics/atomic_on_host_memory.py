import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact, Related
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import HOST_ATOMICS

_ATOMIC_NAME = re.compile(r"atomic(?:Min|Max|And|Or|Xor|Inc|Dec)")
_ATOMIC = re.compile(
    rf"\b({_ATOMIC_NAME.pattern})\s*\(\s*(?:\([^()]*\*\s*\)\s*)?[&(\s]*(\w+)(?!\w|[\s*]+\w|\s*\*\s*[,)])"
)
# A name may be pasted together by a macro.
_HOST_MEMORY = re.compile(
    r"MallocManaged|MemAllocManaged|\b__managed__\b|HostGetDevicePointer|Host(?:Alloc|Malloc|Register)Mapped"
)


def _is_surely_on_device(source: SourceFile, call: re.Match[str]) -> bool:
    """Where the address is that of a variable in shared memory, or of one on the device that is no pointer."""
    function = function_holding(source, call.start())
    declarator = rf"[^;(){{}}=]*\b{call[2]}\s*[\[;,=]"
    if re.search(rf"\b__shared__{declarator}", source.code[function.start if function else 0 : call.start()]):
        return True
    declared = re.search(rf"(?<![^;{{}}\n])[^;{{}}\n]*\b__device__{declarator}", source.statements)
    return declared is not None and not re.search(r"\*|__managed__", declared[0])


class AtomicOnHostMemory(Rule):
    name = "atomic-on-host-memory"
    title = "Atomics on managed or pinned memory"
    commit_title = "Make atomics work on managed and pinned memory"
    impact = Impact.WRONG_RESULT
    stage = Stage.NAMES
    skips_torch = True
    explanation = (
        "gfx90a reaches managed and pinned memory over PCIe, whose only atomics are integer addition, exchange and "
        "compare-and-swap. It drops the others, such as atomicMin, without an error. A header makes them loops of "
        "compare-and-swap for that target alone.\n\nThe scan does not follow pointers. `hipwb verify` shows which "
        "atomics do reach such memory."
    )
    examples = (
        Example(
            "A maximum in managed memory",
            """
            #include <cuda_runtime.h>
            __global__ void find(int *most) {
              __shared__ int of_block;
              atomicMax(&of_block, int(threadIdx.x));
              atomicMax(most, of_block); // <- here
            }
            int main() {
              int *most;
              if (cudaMallocManaged(&most, sizeof *most) == cudaSuccess) find<<<1, 64>>>(most);
            }
            """,
            becomes='#include "host_atomics.h"',
            converted='#include "hip_compat/host_atomics.h"',
        ),
        Example(
            "A project that has only device memory",
            """
            #include <cuda_runtime.h>
            __global__ void find(int *most) { atomicMax(most, int(threadIdx.x)); }
            """,
        ),
    )

    def in_project(self, folder: str, context: Context) -> Iterator[Finding]:
        own = context.sources(context.build_files.sources_of(folder))
        with_atomics = [each for each in own if _ATOMIC_NAME.search(each.vocabulary)]
        allocating = (each for each in own if with_atomics and _HOST_MEMORY.search(each.vocabulary))
        allocations = (
            Related(each.location(found.start()), "gives kernels such memory")
            for each in allocating
            if (found := _HOST_MEMORY.search(each.code))
        )
        if (allocation := next(allocations, None)) is None:
            return
        for source in with_atomics:
            for call in () if has_header(source, HOST_ATOMICS, context) else _ATOMIC.finditer(source.code):
                if not (
                    _is_surely_on_device(source, call) or context.preprocessor.is_nvidia_only(source, call.start())
                ):
                    message = f"gfx90a drops {call[1]} where it reaches managed or pinned memory"
                    fix = provide_header(source, HOST_ATOMICS, context)
                    yield self.finding(source.location(call.start()), message, fix, related=[allocation])
