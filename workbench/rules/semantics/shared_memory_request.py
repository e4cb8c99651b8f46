import re
from collections.abc import Iterator

from workbench.cxx.launches import value_at
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

LIMIT = 64 * 1024
_BY_ATTRIBUTE = re.compile(r"MaxDynamicSharedMemorySize\s*,([^;]*?)\)+\s*;")
_LAUNCH = re.compile(r"<<<([^;]*?)>>>")


def _requests(source: SourceFile) -> Iterator[tuple[int, str]]:
    """Each with its offset, and the expression for its size."""
    if source.has_any("MaxDynamicShared"):
        yield from ((each.start(), each[1]) for each in _BY_ATTRIBUTE.finditer(source.code))
    for launch in _LAUNCH.finditer(source.code):
        yield from ((launch.start(), size) for size in re.split(r",(?![^()]*\))", launch[1])[2:3])


class SharedMemoryRequest(Rule):
    name = "shared-memory-request"
    title = "Over 64 KiB of shared memory at run time"
    impact = Impact.WRONG_RESULT
    keywords = ("<<<", "MaxDynamicShared")
    explanation = (
        "A block has at most 64 KiB of shared memory on AMD GPUs before gfx950, and no attribute raises that. The "
        "compiler cannot see a size that is asked for at launch. Use a smaller tile in the AMD build."
    )
    examples = (
        Example(
            "A tile of 96 KiB",
            """
            #include <cuda_runtime.h>
            constexpr int kRows = 192, kColumns = 128;
            __global__ void transpose() {}
            void start() {
              size_t bytes = kRows * kColumns * sizeof(float);
              transpose<<<1, 256, bytes>>>(); // <- here
              transpose<<<1, 256, bytes / 2>>>();
            }
            """,
        ),
        Example(
            "Exactly 64 KiB, and a large grid",
            """
            #include <cuda_runtime.h>
            __global__ void transpose() {}
            void start() {
              transpose<<<1, 256, 128 * 128 * sizeof(float)>>>();
              transpose<<<100000, 256>>>();
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for offset, given in _requests(source):
            size = value_at(source, offset, given, context.preprocessor.constants(source))
            if (
                size
                and size > LIMIT
                and not context.preprocessor.is_dead_on_amd(source, offset)
                and context.targets != ("gfx950",)
            ):
                advice = (
                    f"The launch fails on {context.targets[0]}. Unless that is checked, the output is never written."
                )
                message = f"{size:,} bytes of shared memory are asked for, and a block may have {LIMIT:,}"
                yield self.finding(source.location(offset), message, advice=advice)
