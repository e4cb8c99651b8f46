import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.warps.uses import includes_wmma
from workbench.model import Finding, Impact, Related
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.supplies import header_text

_MAX_PLACES = 6
_PRODUCT = re.compile(r"\bmma_sync(?=\s*\()|hip_compat::mma")
_OF_PLAIN_TYPE = re.compile(
    r"\bfragment(?=\s*<[\w\s:]*matrix_a\b[^;<>]*\b(?:tf32|double)\b)|hip_compat::mma(?=<hip_compat::(?:TF32|F64|[SU]4))"
)


class PlainTensorCores(Rule):
    name = "plain-tensor-cores"
    title = "Matrix products without matrix cores"
    impact = Impact.PERFORMANCE
    stage = Stage.GENERAL
    keywords = ("mma_sync", "fragment", "::mma")
    explanation = (
        "The port's wmma and mma.sync use matrix cores for halves, bfloat16 and bytes, on gfx90a, gfx942, gfx950, "
        "gfx11 and gfx12. For other types and targets they give CUDA's results with one multiplication for each pair "
        "of elements, in ordinary lanes. That is many times slower, and takes more registers.\n\n"
        "Where the speed matters, call hipBLAS or hipBLASLt, or rewrite the kernel with rocWMMA, whose fragments span "
        "a whole wavefront: tile shapes and launches then change."
    )
    examples = (
        Example(
            "A product for a target without matrix cores",
            """
            #include <mma.h>
            using namespace nvcuda::wmma;
            template <class Sum, class A, class B> __device__ void step(Sum &sum, A &a, B &b) {
              mma_sync(sum, a, b, sum); // <- here
            }
            """,
            target="gfx1030",
        ),
        Example(
            "A product of doubles, beside one of halves",
            """
            #include <mma.h>
            using namespace nvcuda::wmma;
            template <class Sum, class A, class B> __device__ void add(Sum &c, A &a, B &b) { mma_sync(c, a, b, c); }
            using Halves = fragment<matrix_a, 16, 16, 16, __half, row_major>;
            using Doubles = fragment<matrix_a, 8, 8, 4, double, row_major>; // <- here
            """,
        ),
        Example(
            "rocWMMA's",
            """
            #include <rocwmma/rocwmma.hpp>
            template <class Sum, class A> __device__ void step(Sum &sum, A &a) { rocwmma::mma_sync(sum, a, a, sum); }
            """,
            target="gfx1030",
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        lacking = [each for each in context.targets if not _has_matrix_cores(each)]
        pattern = _PRODUCT if lacking else _OF_PLAIN_TYPE
        uses = [each for each in pattern.finditer(source.code) if _is_the_ports(source, each, context)]
        if places := [source.location(each.start()) for each in uses]:
            where = f"on {', '.join(lacking)}" if lacking else "for this type"
            related = [Related(each, "nor here") for each in places[1:_MAX_PLACES]]
            yield self.finding(places[0], f"the port's products use no matrix cores {where}", related=related)


def _has_matrix_cores(target: str) -> bool:
    return f"defined(__{target.partition(':')[0]}__)" in header_text("matrix_cores.h")


def _is_the_ports(source: SourceFile, use: re.Match[str], context: Context) -> bool:
    is_ours = "::" in use[0] or includes_wmma(source, context.preprocessor)
    return is_ours and not context.preprocessor.is_dead_on_amd(source, use.start())
