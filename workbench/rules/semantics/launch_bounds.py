import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact, Style
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import LAUNCH_BOUNDS


class LaunchBounds(Rule):
    name = "launch-bounds"
    title = "The second launch bound"
    impact = Impact.PERFORMANCE
    stage = Stage.MACROS
    keywords = ("__launch_bounds__",)
    explanation = (
        "CUDA reads __launch_bounds__'s second argument as blocks on a multiprocessor, and HIP as wavefronts on one "
        "execution unit. Results are the same, but the kernel gets more or fewer registers than it was tuned for. "
        "A header in hip_compat/ converts the number."
    )
    examples = (
        Example(
            "Two blocks of 512 threads",
            """
            #include <cuda_runtime.h>
            __global__ void __launch_bounds__(512, 2) grow(int *cells) { *cells *= 2; } // <- here
            __global__ void __launch_bounds__(512) shrink(int *cells) { *cells /= 2; }
            """,
            becomes='#include "launch_bounds.h"',
            converted='#include "hip_compat/launch_bounds.h"',
        ),
        Example(
            "Two blocks of 256 threads, which are two wavefronts a unit",
            """
            #include <cuda_runtime.h>
            constexpr int kThreads = 256;
            __global__ void __launch_bounds__(kThreads, 2) grow(int *cells) { *cells *= 2; }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for bounds in re.finditer(r"__launch_bounds__\s*\(", source.code):
            given = [source.code[slice(*span)] for span in source.arguments(bounds.end() - 1)]
            if (
                len(given) < 2
                or context.preprocessor.is_nvidia_only(source, bounds.start())
                or has_header(source, LAUNCH_BOUNDS, context)
            ):
                continue
            is_hip = context.compat.renames_in_place(source) and context.style is Style.DUAL
            threads, blocks = (context.preprocessor.constants(source).value(each) for each in given[:2])
            wanted = -(-threads * blocks // 256) if threads and blocks else None
            if (is_hip and not re.search(r"(?i)block|cta", given[1])) or (wanted is not None and wanted == blocks):
                continue
            advice = "The port's own header settles this."
            if wanted:
                advice = (
                    f"{blocks} blocks of {threads} threads are {wanted} wavefronts a unit on gfx90a, not "
                    f"{blocks}. {advice}"
                )
            fix = provide_header(source, LAUNCH_BOUNDS, context)
            yield self.finding(
                source.location(bounds.start()), f"HIP reads {given[1]} as wavefronts, not blocks", fix, advice=advice
            )
