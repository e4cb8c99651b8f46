from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

from workbench.catalog.libraries import RUNTIME, Library
from workbench.compat import supplies
from workbench.compat.contents import supplier_of
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.supplying import supply_header


class RuntimeName(Rule):
    name = "runtime-name"
    title = "CUDA runtime names"
    commit_title = "Map CUDA runtime names to HIP in the AMD build"
    converted_commit_title = "Use HIP's names for the CUDA runtime"
    mechanical = True
    skips_torch = True
    order = 30
    symptom = (
        r"(?:undeclared identifier|type name|incomplete type) '(?:struct |enum )?(\w+)"
        r"|(\w+)\W (?:was not declared|does not name)"
    )
    explanation = (
        "HIP has CUDA's runtime calls, types and constants under names of its own.\n\nA dual port maps the "
        "name in hip_compat/cuda_to_hip.h, which only the AMD build reads. A converted one renames it in place."
    )
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Functions, types and constants, also in macros and in branches that are switched off",
            """
            #include <cuda_runtime.h>
            #define FAILED(call) ((call) != cudaSuccess) // <- here
            int memory_of(int device) {
              cudaDeviceProp properties; // <- here
              auto box = make_cudaExtent(1, 2, 3); // <- here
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

    def covers(self, library: Library) -> bool:
        return library is RUNTIME

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        folder = context.compat_folder(source.path)
        for use in context.cuda_names(source):
            cuda, hip = use.name.cuda, use.name.hip
            if not (hip and self.covers(use.name.library) and context.can_use(use.name)):
                continue
            look_at = use.name.library.look_at
            if context.renames_in_place(source):
                edit = source.edit(use.start, use.end, hip)
                fix = Fix(f"Rename {cuda} to {hip}", Safety.of(look_at), (edit,), look_at=look_at)
            else:
                fix = _alias(folder, cuda, hip, look_at)
            if not context.has_name(hip) and (header := supplier_of(hip)):
                supply = supply_header(source, header, context)
                fix = replace(supply, edits=supply.edits + fix.edits, supplies=supply.supplies + fix.supplies)
            yield self.finding(source.location(use.start), f"{cuda} → {hip}", fix, subject=cuda)


@cache
def _alias(folder: str, cuda: str, hip: str, look_at: str) -> Fix:
    """One object for all uses of a name, which keeps thousands of findings small."""
    alias = supplies.alias(folder, cuda, hip)
    return Fix(f"Map {cuda} to {hip} in the AMD build", Safety.of(look_at), supplies=(alias,), look_at=look_at)
