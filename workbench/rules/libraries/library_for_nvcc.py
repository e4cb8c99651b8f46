import re

from workbench.catalog.headers import PACKAGES
from workbench.model import Finding, Fix, Location, Safety, Supply
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import sources_served_by
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import join
from workbench.toolchain.diagnostic import Step

_HOST_ONLY = re.compile(r"call to __host__ function from __(?:device|global)__|reference to __host__ function")
_SHIM = """\
// This library gives its functions to the device only if nvcc compiles it.
#ifdef __HIP__
{standard}#pragma clang force_cuda_host_device begin
#include_next <{header}>
#pragma clang force_cuda_host_device end
#else
#include_next <{header}>
#endif
"""
_STANDARD = "".join(f"#include <{each}>\n" for each in ["cassert", "cmath", "cstdlib", "limits", "type_traits"])
_LIBRARY = """
    #ifdef __CUDACC__
    #define ANYWHERE __host__ __device__
    #else
    #define ANYWHERE
    #endif
    ANYWHERE inline float mixed(float low, float high) { return (low + high) / 2; }
"""


class LibraryForNvcc(Rule):
    name = "library-for-nvcc"
    title = "Libraries whose device functions are for nvcc alone"
    stage = Stage.ROCM_VERSION  # before host-only-call, which would edit the library
    cascades = True
    explanation = (
        "Older releases of GLM, Eigen and others mark their functions __device__ only where nvcc compiles them. A shim "
        "lets clang compile all of the library's functions for both sides, and leaves the library as it is."
    )
    examples = (
        Failure(
            "A vendored library",
            "#include <hip/hip_runtime.h>\n#include <shading/mix.h>\n"
            "__global__ void blend(float *cell) { *cell = mixed(*cell, 1); } // <- here\n",
            files={
                "external/shading/mix.h": _LIBRARY,
                "Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -Ihip_compat -Iexternal -c main.cu\n",
            },
            becomes="#pragma clang force_cuda_host_device begin\n#include_next <shading/mix.h>",
        ),
        Failure(
            "A function of the standard library",
            "#include <hip/hip_runtime.h>\n#include <sys/time.h>\n__global__ void now() { gettimeofday(0, 0); }\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not _HOST_ONLY.search(error.diagnostic.full_text) or error.unit is None:
            return None
        declared = (each for each in error.steps(Step.CANDIDATE, Step.NOTE) if _is_others(each.location, context))
        folders = {folder for each in declared for folder in each.frame.path.split("/")[:-1]}
        compat = context.compat.folder(error.unit)
        own = (each for each in sources_served_by(compat, context) if not context.policy.is_vendored(each.path))
        headers = sorted({each.header for source in own for each in source.includes if "/" in each.header})
        libraries = {each.partition("/")[0] for each in headers} & folders - {"..", ".", "sys", "bits", *PACKAGES}
        if not libraries:
            return None
        library = min(libraries)
        shims = tuple(
            Supply(join(compat, each), _SHIM.format(standard=_STANDARD, header=each))
            for each in headers
            if each.startswith(f"{library}/") and ".." not in each and join(compat, each) not in context.tree.paths
        )
        look_at = "Its branches for nvcc stay out, so kernels get the code that the host gets."
        title = f"Compile {library}'s functions for the device too"
        fix = Fix(title, Safety.REVIEW, (), shims, look_at) if shims else None
        advice = "" if fix else f"The AMD build must search {compat} before the library's folder."
        return self.finding(
            error.location, f"{library} keeps its device functions for nvcc", fix, advice=advice, subject=library
        )


def _is_others(location: Location | None, context: Context) -> bool:
    return location is None or context.policy.is_vendored(location.path)
