import re

from workbench.catalog.targets import feature_in
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.retargeting import retarget
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.textures import serve_from_plain_memory
from workbench.toolchain.features import targets_with

_LACKING = re.compile(
    r"'(\w+)' needs target feature|instruction not supported on this GPU|not supported on subtarget"
    r"|requires target feature|(?P<textures>image/texture API not supported)"
)
_HOST_INTRINSIC = re.compile(r"'(?:_mm\d*_|__builtin_(?:ia32|neon)_)")


class TargetFeature(Rule):
    name = "target-feature"
    title = "Instructions that a target lacks"
    explanation = (
        "Builtins and inline assembly name instructions that only some GPUs have. Guard them by target "
        "(`#if defined(__gfx90a__)`), and give the others plain code that computes the same: "
        "an empty #else is silently wrong."
    )
    examples = (
        Failure(
            "A matrix-core builtin, also compiled for RDNA",
            """
            #include <hip/hip_runtime.h>
            using Four = float __attribute__((ext_vector_type(4)));
            __global__ void multiply(Four *sum, float a, float b) {
              *sum = __builtin_amdgcn_mfma_f32_4x4x1f32(a, b, *sum, 0, 0, 0); // <- here
            }
            """,
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx90a --offload-arch=gfx1030 -c main.cu\n"},
            becomes="hipcc --offload-arch=gfx90a -c",
        ),
        Failure(
            "A texture on an MI300",
            """
            #include <hip/hip_runtime.h>
            __global__ void read(hipTextureObject_t map, float *cell) { *cell = tex2D<float>(map, 0, 0); } // <- here
            """,
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx90a --offload-arch=gfx942 -c main.cu\n"},
            becomes='#include "hip_compat/plain_textures.h"',
            hip="5.7",
        ),
        Failure(
            "An instruction that the host's processor is not built for",
            """
            #include <immintrin.h>
            void clear() { _mm256_zeroall(); }
            """,
            log=(
                "main.cu:2:16: error: always_inline function '_mm256_zeroall' requires target feature 'avx', but "
                "would be inlined into function 'clear' that is compiled without support for 'avx'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (lacking := _LACKING.search(error.message)) or _HOST_INTRINSIC.search(error.message):
            return None
        if lacking["textures"]:
            return self._without_textures(error, context)
        feature = feature_in(error.message + " ".join(frame.excerpt for frame in error.diagnostic.frames))
        having = targets_with(context.toolchain, feature[1]) if feature else ()
        failing = [target for target in error.targets if target not in having]
        message = f"{', '.join(failing) or 'the target'} lacks {lacking[1] or 'this instruction'}"
        advice = f"{', '.join(having)} have {feature[0]}." if feature and having else ""
        fix = retarget(context, error, failing[0], having) if failing else None
        return self.finding(error.location, message, fix, advice=advice)

    def _without_textures(self, error: BuildError, context: Context) -> Finding:
        failing = [target for target in error.targets if re.fullmatch("gfx9[45].", target)]
        fixes = [serve_from_plain_memory(context), retarget(context, error, failing[0], ()) if failing else None]
        advice = (
            "No flag turns them on. The port can serve texture objects from plain memory, unless the project also uses "
            "mipmaps, cubes, gathers, surfaces or texture references. Those need a person, or another target."
        )
        message = f"{', '.join(failing) or 'the target'} has no textures"
        return self.finding(error.location, message, advice=advice, alternatives=filter(None, fixes))
