from collections.abc import Iterator
from functools import cache

from workbench.compat import supplies
from workbench.model import Finding, Fix, Safety, Style
from workbench.rules.context import Context
from workbench.rules.rule import Example, Rule
from workbench.source.tokens import SourceFile


class RuntimeName(Rule):
    name = "runtime-name"
    title = "CUDA runtime names"
    mechanical = True
    order = 30
    symptom = (
        r"(?:undeclared identifier|type name|incomplete type) '(?:struct |enum )?(\w+)"
        r"|(\w+)\W (?:was not declared|does not name)"
    )
    explanation = (
        "HIP has CUDA's runtime calls, types and constants under names of its own.\n\nA dual port maps the "
        "name in hip_compat/cuda_to_hip.h, which only the AMD build reads. A converted one renames it in place."
    )
    examples = (
        Example(
            "Functions, types and constants, also in macros and in branches that are switched off",
            """
            #include <cuda_runtime.h>
            #define FAILED(call) ((call) != cudaSuccess) // <- here
            int memory_of(int device) {
              cudaDeviceProp properties; // <- here
            #ifdef PATIENT
              cudaDeviceSynchronize(); // <- here
            #endif
              if (FAILED(cudaGetDeviceProperties(&properties, device))) return 0; // <- here
              return properties.totalGlobalMem >> 20;
            }
            """,
            becomes="#define cudaDeviceProp hipDeviceProp_t",
            converted="  hipDeviceProp_t properties;",
        ),
        Example(
            "Comments, strings and the project's own names",
            """
            #include "pool.h"
            // cudaMemcpy is slow here
            const char *hint = "cudaMemcpy failed", *help = R"(say "cudaMemset")";
            void drain(Pool &pool, int cudaArray) {
              cudaFree(nullptr);
              pool.cudaMalloc(cudaArray);
              cudaHelper();
            }
            """,
            files={
                "pool.h": "inline void cudaFree(void *) {}\nvoid cudaHelper();\n"
                "struct Pool { void cudaMalloc(int); };\n"
            },
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        folder = context.compat_folder(source.path)
        for use in context.cuda_names(source):
            cuda, hip = use.name.cuda, use.name.hip
            if not hip or not context.has_name(hip):
                continue
            if context.renames_in_place(source):
                fix = Fix(f"Rename {cuda} to {hip}", Safety.SAFE, (source.edit(use.start, use.end, hip),))
            else:
                fix = _alias(folder, cuda, hip)
            yield self.finding(source.location(use.start), f"{cuda} → {hip}", fix, subject=cuda)

    def commit_subject(self, style: Style) -> str:
        return (
            "Use HIP's names for the CUDA runtime"
            if style is Style.CONVERT
            else "Map CUDA runtime names to HIP in the AMD build"
        )


@cache
def _alias(folder: str, cuda: str, hip: str) -> Fix:
    """One object for all uses of a name, which keeps thousands of findings small."""
    return Fix(f"Map {cuda} to {hip} in the AMD build", Safety.SAFE, supplies=(supplies.alias(folder, cuda, hip),))
