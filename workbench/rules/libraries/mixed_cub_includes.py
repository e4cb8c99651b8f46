import re
from collections.abc import Iterator

from workbench.catalog.headers import HIPCUB, install_advice, is_cub_header
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.cub import CUB_NAMESPACE, cub_includes, has_own_cub, is_half_renamed, is_mixed
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import replace_include
from workbench.rules.api.locating import sources_with
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage

_ABOUT_CUB = re.compile(r"'(?:hip)?cub(?:/[^']*' file not found|')|(?:hip)?cub/\S+(?:\"|: No such)")
_INSIDE_CUB = re.compile(r"/(?:hip)?cub/")
_FROM_TWO_COPIES = re.compile(r"is not a template|redefinition|already been|ambiguous")
_MIXED = """
    #include <hipcub/hipcub.hpp>
    #include <cub/device/device_scan.hpp> // <- here
    size_t room_for_scan(int *cells, int count) {
      size_t bytes = 0;
      return cub::DeviceScan::InclusiveSum(nullptr, bytes, cells, cells, count) == hipSuccess ? bytes : 0;
    }
"""
_MENDED = "#include <hipcub/hipcub.hpp>\nsize_t room_for_scan"


class MixedCubIncludes(Rule):
    name = "mixed-cub-includes"
    title = "CUB and hipCUB mixed"
    stage = Stage.HEADERS
    after = ("runtime-header", "library-header")
    keywords = ("cub/",)
    explanation = (
        "hipcub/hipcub.hpp brings in all of hipCUB, on AMD and on NVIDIA, in the namespace hipcub. CUB's own headers "
        "beside it, or names that are half renamed, are not found or declare the same things twice."
    )
    examples = (
        Failure("A half-renamed header beside the umbrella", _MIXED, becomes=_MENDED, needs=HIPCUB),
        Example(
            "A project's own switch between the two",
            """
            #ifdef USE_ROCM
            #include <hipcub/hipcub.hpp>
            namespace cub = hipcub;
            #else
            #include <cub/cub.cuh>
            #endif
            using Sum = cub::Sum;
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if is_mixed(source, context.preprocessor):
            yield self._mixed(source, context)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        frame = error.diagnostic.place
        is_inside = (
            error.is_in_library and frame and _INSIDE_CUB.search(frame.path) and _FROM_TWO_COPIES.search(error.message)
        )
        if not (is_inside or _ABOUT_CUB.search(error.message)):
            return None
        compiled = context.graph.closure([error.unit]) if error.unit else None
        mixed = [
            each
            for each in sources_with(context, "cub/", error)
            if is_mixed(each, context.preprocessor) and (not compiled or each.path in compiled)
        ]
        if not mixed:
            return (
                self.finding(error.location, "CUB and hipCUB headers conflict")
                if is_inside and not error.location
                else None
            )
        mixed.sort(key=lambda source: not error.location or source.path != error.location.path)
        others = (
            Related(each.location(cub_includes(each, context.preprocessor)[0].start), "mixed here too")
            for each in mixed[1:]
        )
        return self._mixed(mixed[0], context, *others)

    def _mixed(self, source: SourceFile, context: Context, *related: Related) -> Finding:
        includes = cub_includes(source, context.preprocessor)
        stray = [each for each in includes if is_cub_header(each.header) or is_half_renamed(each.header)]
        uses = [] if has_own_cub(source, context.preprocessor) else list(CUB_NAMESPACE.finditer(source.code))
        location = source.location(stray[0].start if stray else uses[0].start())
        message = (
            f"{stray[0].header} is mixed with hipCUB" if stray else "hipCUB is included, but the namespace is still cub"
        )
        sure = [each for each in includes if is_unconditional(source, each.start)]
        edits = [
            replace_include(source, each, HIPCUB, is_repeat=bool(sure) and each.start > sure[0].start)
            for each in includes
            if each.header != HIPCUB or each in sure[1:]
        ]
        edits += [
            source.edit(*use.span(), "hipcub")
            for use in uses
            if not context.preprocessor.is_nvidia_only(source, use.start())
        ]
        fix = Fix(
            "Use hipCUB through its one header",
            Safety.REVIEW,
            tuple(edits),
            look_at="This file then needs hipCUB on NVIDIA too.",
        )
        advice = "" if context.installed.has_header(HIPCUB) else install_advice("hipcub")
        return self.finding(location, message, fix, related=related, advice=advice)
