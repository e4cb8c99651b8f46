import re
from collections.abc import Iterator

from workbench.catalog.by_hand import by_hand
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Related
from workbench.rules.api.context import Context
from workbench.rules.api.optional_parts import without
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER
from workbench.toolkit.supplies import LIBCU_HEADERS

_MAX_USES = 5


class NeedsAPerson(Rule):
    name = "needs-a-person"
    title = "What must be rewritten"
    stage = Stage.HEADERS
    symptom = MISSING_HEADER
    explanation = (
        "ROCm does this another way, so no rename or header can port it, and the workbench never stubs it. Rewrite it "
        "under `#ifdef __HIP_PLATFORM_AMD__`, or keep it out of the AMD build. Where the project has a switch for "
        "that, the fix turns it off."
    )
    examples = (
        Example(
            "CUTLASS, and libcu++'s semaphores",
            """
            #include <cutlass/gemm/device/gemm.h> // <- here
            #include <cuda/semaphore> // <- here
            """,
        ),
        Example("Kept for NVIDIA", "#ifndef __HIP_PLATFORM_AMD__\n#include <cudnn.h>\n#endif\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for include in context.preprocessor.outside_includes(source):
            kind = None if include.header in LIBCU_HEADERS else by_hand(include.header)
            if kind and not context.preprocessor.is_dead_on_amd(source, include.start):
                lines = {
                    source.location(use.start()).line: use
                    for use in re.finditer(rf"\b(?:{kind.names})", source.statements)
                }
                related = [
                    Related(source.location(use.start()), "used here") for use in list(lines.values())[:_MAX_USES]
                ]
                location, message = source.location(include.start), f"{include.header}: {kind.what} must be rewritten"
                fix, impact = without(kind.what, re.escape(kind.what), source, context)
                yield self.finding(
                    location, message, fix, advice=kind.advice, related=related, subject=include.header, impact=impact
                )
