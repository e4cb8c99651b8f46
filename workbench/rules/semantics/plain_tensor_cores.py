import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.warps.uses import includes_wmma
from workbench.model import Finding, Impact, Related
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_MAX_PLACES = 6
_PRODUCT = re.compile(r"\bmma_sync(?=\s*\()|hip_compat::mma")


class PlainTensorCores(Rule):
    name = "plain-tensor-cores"
    title = "Matrix products without matrix cores"
    impact = Impact.PERFORMANCE
    stage = Stage.GENERAL
    keywords = ("mma",)
    explanation = (
        "The port's wmma and mma.sync give CUDA's results with one multiplication for each pair of elements, in "
        "ordinary lanes. That is many times slower than matrix cores, and takes more registers.\n\n"
        "Where the speed matters, call hipBLAS or hipBLASLt, or rewrite the kernel with rocWMMA, whose fragments span "
        "a whole wavefront: tile shapes and launches then change."
    )
    examples = (
        Example(
            "A product of two tiles",
            """
            #include <mma.h>
            using namespace nvcuda::wmma;
            template <class Sum, class A, class B> __device__ void step(Sum &sum, A &a, B &b) {
              mma_sync(sum, a, b, sum); // <- here
            }
            """,
        ),
        Example(
            "rocWMMA's",
            """
            #include <rocwmma/rocwmma.hpp>
            template <class Sum, class A> __device__ void step(Sum &sum, A &a) { rocwmma::mma_sync(sum, a, a, sum); }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        uses = [each for each in _PRODUCT.finditer(source.code) if _is_plain(source, each, context)]
        if places := [source.location(each.start()) for each in uses]:
            related = [Related(each, "nor does this") for each in places[1:_MAX_PLACES]]
            yield self.finding(places[0], "this product does not use AMD's matrix cores", related=related)


def _is_plain(source: SourceFile, use: re.Match[str], context: Context) -> bool:
    is_ours = "::" in use[0] or includes_wmma(source, context.preprocessor)
    return is_ours and not context.preprocessor.is_dead_on_amd(source, use.start())
