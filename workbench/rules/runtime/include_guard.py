import re
from collections.abc import Iterator

from workbench.catalog.headers import INCLUDE_GUARDS
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.text.changes import is_supplied
from workbench.toolkit import supplies

_GUARD = re.compile(rf"\b(?:{'|'.join(INCLUDE_GUARDS)})\b")
_TITLE = "Let tests of NVIDIA's include guards see HIP's headers"


class IncludeGuard(Rule):
    name = "include-guard"
    title = "Tests of NVIDIA's include guards"
    commit_title = _TITLE
    stage = Stage.HIDDEN_NAMES
    explanation = (
        "This code asks whether a CUDA header has been included, by testing that header's guard. HIP's headers have "
        "other guards, so what depends on the test is silently left out."
    )
    examples = (
        Example(
            "A helper for those who use the runtime",
            """
            #include <cuda_runtime.h>
            #ifdef __DRIVER_TYPES_H__ // <- here
            inline bool went_well(cudaError_t status) { return status == cudaSuccess; }
            #endif
            bool finish() { return went_well(cudaDeviceSynchronize()); }
            """,
            becomes="#define __DRIVER_TYPES_H__\n",
            converted="#ifdef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H\n",
        ),
        Example(
            "A test that only NVIDIA's build reads, and the project's own guard",
            """
            #include <cuda_runtime.h>
            #ifndef __HIP_PLATFORM_AMD__
            #ifdef __DRIVER_TYPES_H__
            inline bool went_well(cudaError_t status) { return status == cudaSuccess; }
            #endif
            #endif
            #ifdef MY__DRIVER_TYPES_H__
            int driver_count;
            #endif
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        tests = (each for each in source.directives if "if" in each.keyword)
        for test in (found for each in tests for found in _GUARD.finditer(source.code, each.start, each.end)):
            if not context.preprocessor.is_nvidia_only(source, test.start()) and (fix := _fix(source, test, context)):
                yield self.finding(
                    source.location(test.start()), f"HIP's headers do not define {test[0]}", fix, subject=test[0]
                )


def _fix(source: SourceFile, test: re.Match[str], context: Context) -> Fix | None:
    header, hip_header, hip_guard = INCLUDE_GUARDS[test[0]]
    if not context.compat.has_stand_ins(source):
        is_known = hip_guard and not context.is_torch and not re.search(rf"define\s+{test[0]}", source.code)
        return Fix(_TITLE, Safety.SAFE, (source.edit(*test.span(), hip_guard),)) if is_known else None
    folder, line = context.compat.folder(source.path), f"#define {test[0]}"
    if not header:
        return Fix(_TITLE, Safety.SAFE, supplies=(supplies.names_line(folder, line),))
    users = context.sources(context.graph.closure(context.graph.dependents([source.path])))
    supply = supplies.shim_line(folder, header, hip_header, line)
    is_used = any(include.header == header for user in users for include in user.includes)
    is_wanted = (
        is_used and context.installed.has_header(hip_header) and not is_supplied(supply, context.tree.get(supply.path))
    )
    return (
        Fix(_TITLE, Safety.SAFE, supplies=(supply, *supplies.shim(folder, header, hip_header))) if is_wanted else None
    )
