from collections.abc import Iterator

from workbench.buildsys.torch.porting import port_setup_script
from workbench.buildsys.torch.project import NO_ROCM_TORCH, TorchProject
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage


class SetupPyFlags(Rule):
    name = "setup-py-flags"
    title = "nvcc's flags in setup.py"
    stage = Stage.BUILD_FILES
    explanation = "On ROCm, torch hands an extension's nvcc flags to hipcc as they are, and hipcc refuses nvcc's own."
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

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        if not (TorchProject.is_build_file(file.path) and TorchProject.is_one.search(file.text)):
            return
        try:
            rewrites, edits = port_setup_script(file)
        except SyntaxError as error:
            yield self.finding(Location(file.path, error.lineno or 1), f"this is no Python 3: {error.msg}")
            return
        look_at = " ".join(dict.fromkeys(note for rewrite in rewrites for note in rewrite.look_at))
        fix = Fix("Keep nvcc's flags from the ROCm build", Safety.of(look_at), edits, look_at=look_at)
        for rewrite in rewrites:
            flags = " ".join(flag.partition("$")[0] for flag in rewrite.flags)
            yield self.finding(file.location(rewrite.start), f"hipcc refuses {flags}", fix, subject=flags)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if NO_ROCM_TORCH.removeprefix("error: ") not in error.message:
            return None
        advice = "Install PyTorch's ROCm build for python3, or set the launcher to a container that has it."
        return Finding(self.name, self.impact, None, "a torch extension needs PyTorch for ROCm to build", advice)
