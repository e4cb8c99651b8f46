import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import for_amd_beside, replace_include
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER

_IN_TOOLKIT = re.compile(r"(?i)(?:/|(?:\.\./)+)(?:[^/]+/)*cuda[\d._-]*/(?:targets/[^/]+/)?include/(?P<header>.+)")


class ToolkitPath(Rule):
    name = "toolkit-path"
    title = "CUDA's headers by their path"
    commit_title = "Include CUDA's headers by name in the AMD build"
    stage = Stage.MACROS  # before the rules that port the header
    symptom = MISSING_HEADER
    explanation = (
        "This line names the folder that CUDA is installed in, so the AMD build would read NVIDIA's header or none."
    )
    examples = (
        Example(
            "The runtime's header",
            """
            #include "/usr/local/cuda-11.2/targets/x86_64-linux/include/cuda_runtime.h" // <- here
            bool wait() { return cudaDeviceSynchronize() == cudaSuccess; }
            """,
            becomes="#ifdef __HIP_PLATFORM_AMD__\n#include <cuda_runtime.h>\n#else\n",
            only_hip=True,
        ),
        Example(
            "A folder of the project's own",
            files={"src/main.cu": '#include "../cuda/include/grid.h"\n', "cuda/include/grid.h": "struct Grid {};\n"},
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for include in context.preprocessor.outside_includes(source):
            if found := _IN_TOOLKIT.fullmatch(include.header):
                header, line = found["header"], include.directive
                edits: tuple[Edit, ...]
                if context.compat.has_stand_ins(source):
                    edits = for_amd_beside(source, line.start, line.end, f"#include <{header}>") or ()
                else:
                    edits = (replace_include(source, include, header, is_repeat=False),)
                fix = Fix(self.commit_title, Safety.SAFE, edits) if edits else None
                message = f"{header} is included by its path in the CUDA toolkit"
                yield self.finding(source.location(include.start), message, fix, subject=include.header)
