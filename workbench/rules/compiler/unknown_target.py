from workbench.catalog.targets import COMMON_TARGETS, FIRST_RELEASE
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument, unported_makefile
from workbench.rules.api.retargeting import retarget
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNKNOWN_TARGET


class UnknownTarget(Rule):
    name = "unknown-target"
    title = "Targets that the compiler lacks"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "Each ROCm knows the GPUs of its time. For a newer GPU, use a newer ROCm: "
        "code for another target does not run on it.\n\n"
        "`hipwb doctor` lists the targets of the toolchain at hand."
    )
    examples = (
        Failure(
            "A GPU that is newer than the compiler",
            "#include <hip/hip_runtime.h>\n__global__ void nothing() {}\n",
            files={
                "Makefile": (
                    "GPUS = gfx90a gfx1999 # <- here\n\nmain.o:\n"
                    "\thipcc $(addprefix --offload-arch=,$(GPUS)) -c main.cu\n"
                )
            },
            becomes="GPUS = gfx90a\n",
        ),
        Failure(
            "A GPU that is too old for nvcc",
            "__global__ void nothing() {}\n",
            files={"Makefile": "main.o:\n\tnvcc -arch=sm_30 -c main.cu\n"},
            log="nvcc fatal   : Unsupported gpu architecture 'sm_30'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        unknown = UNKNOWN_TARGET.search(error.message)
        if unknown is None or error.is_from("nvcc") or unported_makefile(context, error):
            return None
        target = unknown[1]
        word = find_argument(context, error, target)
        advice = f"{target} needs ROCm {FIRST_RELEASE[target]} or later." if target in FIRST_RELEASE else ""
        if not target.startswith("gfx"):
            advice = f"{target} names no AMD GPU: give one such as gfx90a."
        fix = retarget(context, error, target, () if target.startswith("gfx") else COMMON_TARGETS)
        return self.finding(
            word.location if word else error.recipe, f"this compiler does not know {target}", fix, advice=advice
        )
