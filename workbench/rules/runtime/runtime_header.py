from collections.abc import Iterator, Sequence
from typing import ClassVar

from workbench.catalog.headers import HIP_RUNTIME, PREAMBLES, RENAMED_BY_TORCH, RUNTIME_HEADERS, install_advice
from workbench.catalog.libraries import RUNTIME, library_with_header
from workbench.compat import supplies
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines, replace_include
from workbench.rules.api.rule import Example, Rule


class RuntimeHeader(Rule):
    name = "runtime-header"
    title = "CUDA runtime headers"
    commit_title = "Add stand-ins for CUDA's headers to the AMD build"
    converted_commit_title = "Include HIP's headers in place of CUDA's"
    mechanical = True
    order = 10
    symptom = r"'(.+)' file not found|(\S+): No such file"
    explanation = (
        "ROCm has none of CUDA's headers; HIP's own declare the same runtime.\n\nA dual port adds a header of "
        "CUDA's name that only the AMD build finds. A converted one includes HIP's header directly."
    )
    examples: ClassVar[Sequence[Example]] = (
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

    def counterpart(self, header: str) -> str | None:
        return RUNTIME_HEADERS.get(header)

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        included: set[str] = set()
        for include in context.outside_includes(source):
            if context.is_torch:
                yield from self._for_torch(source, include)
                continue
            if hip := self.counterpart(include.header):
                yield self._for_include(source, include, hip, context, is_repeat=hip in included)
            if context.is_unconditional(source, include.start):
                included.add(hip or include.header)

    def _for_torch(self, source: SourceFile, include: Include) -> Iterator[Finding]:
        """Torch renames the main headers, and includes the runtime's by itself."""
        if self.counterpart(include.header) == HIP_RUNTIME and include.header not in RENAMED_BY_TORCH:
            guard = guard_lines(source, include.directive.start, include.end, "#ifndef USE_ROCM")
            fix = Fix(f"Do without {include.header} in the AMD build", Safety.SAFE, guard) if guard else None
            message = f"torch does not rename {include.header}"
            yield self.finding(source.location(include.start), message, fix, subject=include.header)

    def _for_include(
        self, source: SourceFile, include: Include, hip: str, context: Context, *, is_repeat: bool
    ) -> Finding:
        place, header, library = (
            source.location(include.start),
            include.header,
            library_with_header(include.header) or RUNTIME,
        )
        if not context.has_header(hip):
            return self.finding(
                place,
                f"{header} needs {hip}, which is not installed",
                subject=header,
                advice=install_advice(library.package),
            )
        safety, look_at = Safety.of(library.look_at), library.look_at
        if context.renames_in_place(source):
            edits = [replace_include(source, include, hip, is_repeat=is_repeat)]
            has_runtime = any(
                self.counterpart(each.header) == HIP_RUNTIME and each.start < include.start for each in source.includes
            )
            if (preamble := PREAMBLES.get(hip)) and not is_repeat and not (has_runtime and HIP_RUNTIME in preamble):
                edits.append(source.insert_lines(include.directive.start, preamble))
            fix = Fix(f"Include {hip} in place of {header}", safety, tuple(edits), look_at=look_at)
        else:
            stand_in = supplies.stand_in(context.compat_folder(source.path), header, hip)
            fix = Fix(f"Add a stand-in for {header} to the AMD build", safety, supplies=stand_in, look_at=look_at)
        return self.finding(place, f"{header} → {hip}", fix, subject=header)
