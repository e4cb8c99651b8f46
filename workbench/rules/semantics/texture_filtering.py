import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.textures import serve_from_plain_memory
from workbench.toolkit.contents import PLAIN_TEXTURES

_REFUSING = "gfx90a"
_LINEAR = re.compile(r"(?<![=!]=)(?<![=!]= )(?<!case )\b(?:cuda|hip)FilterModeLinear\b(?!\s*[=!]=)")
_NORMALISED = re.compile(r"\b(?:cuda|hip)ReadModeNormalizedFloat\b")
_VOLUME = re.compile(r"\btex3D\b")


class TextureFiltering(Rule):
    name = "texture-filtering"
    title = "Linear filtering that an MI200 refuses"
    impact = Impact.WRONG_RESULT
    keywords = ("FilterModeLinear",)
    explanation = (
        "On gfx90a, HIP is reported to refuse a texture that filters floats, or anything in three dimensions, "
        "linearly. Unless the status is checked, kernels then read a texture that was never made."
    )
    examples = (
        Example(
            "Floats, interpolated",
            """
            #include <hip/hip_runtime.h>
            __global__ void read(hipTextureObject_t map, float *cell) { *cell = tex2D<float>(map, 0.3f, 0.7f); }
            void describe(hipTextureDesc &reading) {
              reading.readMode = hipReadModeElementType;
              reading.filterMode = hipFilterModeLinear; // <- here
            }
            """,
            becomes='#include "hip_compat/plain_textures.h"',
            only_hip=True,
        ),
        Example(
            "Integers that are read as fractions, and a test of the mode",
            """
            #include <hip/hip_runtime.h>
            void describe(hipTextureDesc &reading) {
              reading.readMode = hipReadModeNormalizedFloat;
              reading.filterMode = hipFilterModeLinear;
            }
            bool is_smooth(const hipTextureDesc &reading) { return reading.filterMode == hipFilterModeLinear; }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if _REFUSING not in context.targets or has_header(source, PLAIN_TEXTURES, context):
            return
        for mode in _LINEAR.finditer(source.code):
            function = function_holding(source, mode.start())
            around = source.code[function.start : function.end] if function else source.code
            is_allowed = _NORMALISED.search(around) and not _VOLUME.search(source.code)
            if not is_allowed and not context.preprocessor.is_dead_on_amd(source, mode.start()):
                fix = serve_from_plain_memory(context)
                advice = "" if fix else "Read with point filtering, and interpolate in the kernel."
                message = f"{_REFUSING} may refuse this linear filtering"
                yield self.finding(source.location(mode.start()), message, fix, advice=advice)
