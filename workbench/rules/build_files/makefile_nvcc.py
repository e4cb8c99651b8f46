from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_file_rule import BuildFileRule
from workbench.rules.api.context import Context
from workbench.rules.api.projects import unported_makefile
from workbench.rules.api.rule import Example, Failure

_KERNEL = """
    #include <cuda_runtime.h>
    __device__ int offset();
    __global__ void shift(int *cell) { *cell += offset(); }
    int main() { shift<<<1, 1>>>(nullptr); }
"""
_OFFSET = "#include <cuda_runtime.h>\n__device__ int offset() { return 7; }\n"
_WHOLE = _KERNEL.replace("offset();", "offset() { return 7; }", 1)


class MakefileNvcc(BuildFileRule):
    name = "makefile-nvcc"
    title = "nvcc in Makefiles"
    commit_title = "Build with hipcc when USE_HIP=1"
    converted_commit_title = "Build with hipcc in place of nvcc"
    kinds = ("make",)
    skips_torch = True
    explanation = (
        "hipcc is clang, and refuses nvcc's own flags: targets are named by --offload-arch, host flags need no "
        "-Xcompiler, and the tuning flags of NVIDIA's tools do not apply.\n\nWith USE_HIP=1, a small driver "
        "in hip_compat/ takes the place of the compilers and translates each command as it runs, so there is one list "
        "of flags for both builds. Once that builds, `hipwb port` or the key P puts a few plain variables in its place."
    )
    examples = (
        Example(
            "The compiler and its flags in variables",
            _WHOLE,
            files={
                "Makefile": """
                    NVCC ?= nvcc # <- here
                    FLAGS = -O2 -std=c++17 -arch=sm_75 -Xcompiler -Wall,-fPIC # <- here
                    FLAGS += --expt-relaxed-constexpr -Xptxas -v # <- here

                    shift: main.cu
                    \t$(NVCC) $(FLAGS) -o $@ main.cu
                """
            },
            becomes="hip_compat/hip.mk\nendif\n\nNVCC ?= nvcc\n",
            converted="NVCC = $(HIPCC) $(HIPCC_FLAGS)\nFLAGS = -O2 -std=c++17 -Wall -fPIC\n\nshift:",
        ),
        Example(
            "Separate compilation, with nvcc named in the recipes",
            _KERNEL,
            files={
                "offset.cu": _OFFSET,
                "Makefile": """
                    shift: main.o offset.o
                    \tnvcc -gencode arch=compute_80,code=sm_80 -o $@ $^ # <- here

                    %.o: %.cu
                    \t@echo nvcc -dc $<
                    \t@nvcc -gencode arch=compute_80,code=sm_80 -dc -o $@ $< # <- here
                """,
            },
            becomes="ifeq ($(USE_HIP),1)\ninclude",
            converted="\t@$(HIPCC) $(HIPCC_FLAGS) -c -o $@ $<\n",
        ),
        Failure(
            "A build that still runs nvcc",
            _WHOLE,
            files={"Makefile": "ARCH = sm_30\n\nshift:\n\tnvcc -arch=$(ARCH) -o $@ main.cu # <- here\n"},
            log="nvcc fatal   : Unsupported gpu architecture 'sm_30'\n",
            becomes="ifeq ($(USE_HIP),1)\n",
        ),
        Example(
            "A Makefile that has an AMD build already",
            files={
                "Makefile": """
                    ifeq ($(GPU),amd)
                    CXX = hipcc
                    else
                    CXX = nvcc -arch=sm_80
                    endif
                    # nvcc -G for debugging
                    TARFLAGS = -x -t 4
                """
            },
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if (unported := unported_makefile(context, error)) is None:
            return None
        project, location = unported
        return next((each for each in self.in_build_file(project.file, context) if each.location == location), None)
