from collections.abc import Iterator

from workbench.compat.contents import RUNTIME_COMPILATION
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.supplying import has_header, supply_header

_CALLS = ("nvrtcCreateProgram", "nvrtcCompileProgram")


class RuntimeCompilation(Rule):
    name = "runtime-compilation"
    title = "Source that is compiled at run time"
    commit_title = "Translate NVRTC's options for hipRTC"
    stage = Stage.HEADERS  # before a rename hides that these calls were NVRTC's
    keywords = _CALLS
    explanation = (
        "hipRTC has NVRTC's calls, but clang's options, and none of CUDA's headers. A renamed program builds, and "
        "then fails at `--gpu-architecture=sm_80`. A header in hip_compat/ translates when the program runs."
    )
    examples = (
        Example(
            "Options for an NVIDIA GPU",
            """
            #include <nvrtc.h>
            bool compile(nvrtcProgram program) {
              const char *options[] = {"--gpu-architecture=compute_80", "--fmad=false"};
              return nvrtcCompileProgram(program, 2, options) == NVRTC_SUCCESS; // <- here
            }
            """,
            becomes='#include "runtime_compilation.h"',
            converted='#include "hip_compat/runtime_compilation.h"',
            needs="hip/hiprtc.h",
        ),
        Example(
            "hipRTC's own call, and a branch for NVIDIA alone",
            """
            #ifdef __HIP_PLATFORM_AMD__
            #define COMPILE hiprtcCompileProgram
            #else
            #define COMPILE nvrtcCompileProgram
            #endif
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        use = next((each for each in context.cuda.uses(source) if each.name.cuda in _CALLS), None)
        if use and not has_header(source, RUNTIME_COMPILATION, context):
            fix = supply_header(source, RUNTIME_COMPILATION, context)
            yield self.finding(source.location(use.start), "hipRTC takes other options and headers than NVRTC", fix)
