from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding
from workbench.rules.api.build_file_rule import BuildFileRule
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example

_PROGRAM = "#include <cuda_runtime.h>\n__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n"


class ToolkitBuild(BuildFileRule):
    name = "toolkit-build"
    title = "nvcc in other build systems"
    commit_title = "Add hip_compat/with-hip, which builds for AMD GPUs"
    kinds = ("meson", "autotools", "setuptools", "script")
    explanation = (
        "This build system knows only nvcc. `hip_compat/with-hip COMMAND` runs its commands with a CUDA toolkit whose "
        "nvcc translates for ROCm, so there is one build for both vendors."
    )
    examples = (
        Example(
            "A script that names nvcc by its folder",
            _PROGRAM,
            files={"build.sh": "/usr/local/cuda/bin/nvcc -O2 -o idle main.cu # <- here\n"},
            becomes="${HIP_NVCC:-/usr/local/cuda/bin/nvcc} -O2",
            only_hip=True,
        ),
        Example(
            "A script beside the project's build", _PROGRAM, files={"Makefile": "a: main.cu\n", "make.sh": "nvcc -V\n"}
        ),
    )

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        if file.path in context.build_files.chosen:
            yield from super().in_build_file(file, context)
