import re

from workbench.buildsys.project import Phase, Setting
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import failed_command, find_argument, line_for
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_MACRO = "-D__HIP_PLATFORM_AMD__"


class PlatformMacro(Rule):
    name = "platform-macro"
    title = "HIP's platform macro"
    stage = Stage.COMPILE_COMMAND
    cascades = True
    explanation = (
        "HIP's headers serve AMD and NVIDIA, and a macro tells them which. hipcc defines it; "
        "any other compiler must be "
        "given -D__HIP_PLATFORM_AMD__. ROCm 6 no longer knows its old name, __HIP_PLATFORM_HCC__."
    )
    examples = (
        Failure(
            "Host code compiled by g++",
            files={
                "count.cpp": (
                    "#include <hip/hip_runtime_api.h>\n"
                    "bool count(int *gpus) { return hipGetDeviceCount(gpus) == hipSuccess; }\n"
                ),
                "Makefile": "CXXFLAGS = -O2 # <- here\n\ncount.o:\n\tg++ $(CXXFLAGS) -c count.cpp\n",
            },
            becomes=f"CXXFLAGS = -O2 {_MACRO}",
        ),
        Failure(
            "A project's own choice of macros",
            files={
                "real.cpp": '#error "Must define exactly one of USE_FLOAT or USE_DOUBLE"\n',
                "Makefile": "real.o:\n\tg++ -c real.cpp\n",
            },
            log=('g++ -c real.cpp\nreal.cpp:1:2: error: #error "Must define exactly one of USE_FLOAT or USE_DOUBLE"\n'),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not re.search(r"[Mm]ust define exactly one of __HIP_PLATFORM", error.message):
            return None
        included = [Related(error.location, "HIP's header is included here")] if error.location else []
        if wrong := find_argument(context, error, r"-D__HIP_PLATFORM_(?:HCC|NVCC|NVIDIA)__=?1?"):
            fix = Fix(
                "Name AMD as HIP's platform",
                Safety.REVIEW,
                (wrong.replaced(_MACRO),),
                look_at="This build is then for AMD only.",
            )
            return self.finding(wrong.location, "the platform macro is not AMD's", fix, related=included)
        message = "HIP's header is compiled without the platform macro"
        command = failed_command(context, error)
        if command and (edits := command.project.add_flags([_MACRO], Phase.COMPILE, command)):
            fix = Fix("Tell the host compiler HIP's platform", Safety.SAFE, edits)
            return self.finding(command.project.file.location(edits[0].start), message, fix, related=included)
        location = line_for(context, error, Setting.MACROS) or error.location
        advice = "In CMake, link the target with hip::host, which defines it."
        return self.finding(location, message, advice=advice, related=included)
