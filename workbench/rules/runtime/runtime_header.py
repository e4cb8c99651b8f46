from collections.abc import Iterator

from workbench.catalog.headers import RUNTIME_HEADERS
from workbench.compat import supplies
from workbench.model import Finding, Fix, Safety, Style
from workbench.rules.context import Context
from workbench.rules.editing import replace_include
from workbench.rules.rule import Example, Rule
from workbench.source.tokens import SourceFile


class RuntimeHeader(Rule):
    name = "runtime-header"
    title = "CUDA runtime headers"
    mechanical = True
    order = 10
    symptom = r"'(.+)' file not found|(\S+): No such file"
    explanation = (
        "ROCm has none of CUDA's headers; HIP's own declare the same runtime.\n\nA dual port adds a header of "
        "CUDA's name that only the AMD build finds. A converted one includes HIP's header directly."
    )
    examples = (
        Example(
            "The runtime's header",
            """
            #include <cuda_runtime.h> // <- here
            #include "device_launch_parameters.h" // <- here
            __global__ void clear(int *cells) { cells[threadIdx.x] = 0; }
            """,
            becomes="// Stands in for <device_launch_parameters.h> in the AMD build.",
            converted="#include <hip/hip_runtime.h>\n__global__",
        ),
        Example(
            "A header of the project's own, a comment, and a branch for NVIDIA alone",
            """
            #include "vector_types.h"
            // #include <cuda.h>
            #ifndef __HIPCC__
            #include <cuda_runtime.h>
            #endif
            """,
            files={"vector_types.h": "struct Point { float x, y; };\n"},
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        included: set[str] = set()
        for include in context.outside_includes(source):
            hip = RUNTIME_HEADERS.get(include.header)
            if hip and context.has_header(hip):
                if context.renames_in_place(source):
                    edit = replace_include(source, include, hip, is_repeat=hip in included)
                    fix = Fix(f"Include {hip} in place of {include.header}", Safety.SAFE, (edit,))
                else:
                    stand_in = supplies.stand_in(context.compat_folder(source.path), include.header, hip)
                    fix = Fix(f"Add a stand-in for {include.header} to the AMD build", Safety.SAFE, supplies=stand_in)
                yield self.finding(
                    source.location(include.start), f"{include.header} → {hip}", fix, subject=include.header
                )
            if context.is_unconditional(source, include.start):
                included.add(hip or include.header)

    def commit_subject(self, style: Style) -> str:
        return (
            "Include HIP's headers in place of CUDA's"
            if style is Style.CONVERT
            else "Add stand-ins for CUDA's headers to the AMD build"
        )
