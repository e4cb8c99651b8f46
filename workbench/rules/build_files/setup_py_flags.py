from workbench.buildsys.project import NO_ROCM_TORCH
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_file_rule import BuildFileRule
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example


class SetupPyFlags(BuildFileRule):
    name = "setup-py-flags"
    title = "nvcc's flags and CUDA_HOME in setup.py"
    kinds = ("torch",)
    explanation = (
        "On ROCm, torch hands an extension's nvcc flags to hipcc as they are, and hipcc refuses nvcc's own. Its "
        "CUDA_HOME is None there, so a script that tests it leaves the kernels out."
    )
    examples = (
        Example(
            "In a list, and appended",
            files={
                "setup.py": """
                    from setuptools import setup
                    from torch.utils.cpp_extension import CUDAExtension

                    flags = ["-O3", "--expt-relaxed-constexpr", "-Xcompiler", "-Wall"] # <- here
                    flags.append("-gencode") # <- here
                    flags.append("arch=compute_80,code=sm_80")
                    setup(ext_modules=[CUDAExtension("ops", ["ops.cu"], extra_compile_args={"nvcc": flags})])
                """
            },
            becomes='(["-O3", "-Wall"] if torch.version.hip else ["-O3", "--expt-relaxed-constexpr", "-Xcompiler", '
            '"-Wall"])\nif not torch.version.hip:\n    flags.append("-gencode")\n    flags.append("arch',
        ),
        Example(
            "Kernels only where there is a CUDA_HOME",
            files={
                "setup.py": """
                    import torch
                    from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension

                    has_gpu = torch.cuda.is_available() and CUDA_HOME is not None # <- here
                    extensions = [CUDAExtension("ops", ["ops.cu"])] if has_gpu else []
                """
            },
            becomes="(CUDA_HOME or torch.version.hip) is not None",
        ),
        Example(
            "A script that keeps them from ROCm already",
            files={
                "setup.py": """
                    import torch
                    from torch.utils.cpp_extension import CUDAExtension

                    flags = ["-O3", "-std=c++17"]
                    if not torch.version.hip:
                        flags += ["--expt-relaxed-constexpr"]
                    ops = CUDAExtension("ops", ["ops.cu"], extra_compile_args={"nvcc": flags})
                """
            },
        ),
    )

    def fix_title(self, context: Context) -> str:
        return "Let setup.py build for ROCm too"

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if NO_ROCM_TORCH.removeprefix("error: ") not in error.message:
            return None
        advice = (
            "Install PyTorch's ROCm build for python3, or set the launcher to a container that has it. With any other "
            "PyTorch, even one for the CPU, the kernels are compiled, and nothing is linked."
        )
        return Finding(self.name, self.impact, None, "a torch extension needs PyTorch for ROCm to build", advice)
