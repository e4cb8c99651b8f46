import re
from collections.abc import Iterator

from workbench.catalog.headers import INCLUDE_GUARDS
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_GUARD = re.compile(rf"\b(?:{'|'.join(INCLUDE_GUARDS)})\b")


class IncludeGuard(Rule):
    name = "include-guard"
    title = "Tests of NVIDIA's include guards"
    commit_title = "Let tests of NVIDIA's include guards see HIP's headers"
    stage = Stage.HIDDEN_NAMES
    explanation = (
        "This code asks whether a CUDA header has been included, by testing that header's guard. HIP's headers have "
        "other guards, so what depends on the test is silently left out. A dual port's shims define CUDA's."
    )
    examples = (
        Example(
            "A helper for those who use the runtime",
            """
            #include <hip/hip_runtime.h>
            #ifdef __DRIVER_TYPES_H__ // <- here
            inline bool went_well(hipError_t status) { return status == hipSuccess; }
            #endif
            bool finish() { return went_well(hipDeviceSynchronize()); }
            """,
            becomes="#ifdef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H\n",
            only_hip=True,
        ),
        Example(
            "A test that only NVIDIA's build reads, and the project's own guard",
            """
            #include <hip/hip_runtime.h>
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
        if context.is_torch or context.compat.has_stand_ins(source):
            return
        tests = (each for each in source.directives if "if" in each.keyword)
        for test in (found for each in tests for found in _GUARD.finditer(source.code, each.start, each.end)):
            is_own = re.search(rf"define\s+{test[0]}", source.code)
            if not (is_own or context.preprocessor.is_nvidia_only(source, test.start())):
                fix = Fix(self.commit_title, Safety.SAFE, (source.edit(*test.span(), INCLUDE_GUARDS[test[0]][2]),))
                message = f"HIP's headers do not define {test[0]}"
                yield self.finding(source.location(test.start()), message, fix, subject=test[0])
