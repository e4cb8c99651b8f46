import posixpath
import re

from workbench.buildsys.project import Argument
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import failed_command, find_argument, find_arguments, unported_makefile
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_COMPILER

_CLANG_FLAG = re.compile(
    r"unrecognized command.line option ['‘](--offload-arch|--cuda-|--hip-|-fgpu-|-mllvm)|language hip not recognized"
)
_KERNEL_SYNTAX = re.compile(
    r"['‘](?:threadIdx|blockIdx|blockDim|__global__|__device__|__syncthreads|hipLaunchKernelGGL)['’]"
    r"|before ['‘]<['’] token"
)


class WrongCompiler(Rule):
    name = "wrong-compiler"
    title = "The wrong compiler for a file"
    stage = Stage.COMPILE_COMMAND
    cascades = True
    explanation = (
        "Kernels, and the flags for GPU targets, need hipcc or clang in HIP mode. g++ can compile only host code that "
        "calls the runtime; in CMake such code links hip::host, because hip::device adds clang's flags."
    )
    examples = (
        Failure(
            "A kernel given to g++",
            files={
                "fill.cpp": (
                    "#include <hip/hip_runtime.h>\n__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }\n"
                ),
                "Makefile": "fill.o:\n\tg++ -D__HIP_PLATFORM_AMD__ -c fill.cpp # <- here\n",
            },
            becomes="\thipcc --offload-arch=gfx90a -D__HIP",
        ),
        Failure(
            "hip::device with g++",
            files={
                "CMakeLists.txt": (
                    "find_package(hip)\nadd_executable(info info.cpp)\n"
                    "target_link_libraries(info hip::device) # <- here\n"
                )
            },
            log="c++: error: unrecognized command-line option '--offload-arch=gfx90a'\n",
            becomes="(info hip::host)",
        ),
        Failure(
            "The right compiler, without the runtime's header",
            "__attribute__((global)) void fill(int *cells) { cells[threadIdx.x] = 1; }\n",
            log=(
                "hipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"
                "main.cu:1:55: error: use of undeclared identifier 'threadIdx'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if missing := MISSING_COMPILER.fullmatch(error.message):
            return self._not_found(missing[1], error, context)
        program = posixpath.basename(error.words[0]) if error.words else ""
        if flag := _CLANG_FLAG.search(error.message):
            if word := find_argument(context, error, "hip::device"):
                look_at = (
                    "This is right for files that only call the runtime. Files with kernels need the HIP language."
                )
                fix = Fix(
                    "Link hip::host in place of hip::device",
                    Safety.REVIEW,
                    (word.replaced("hip::host"),),
                    look_at=look_at,
                )
                return self.finding(word.location, "hip::device passes clang's flags to g++", fix)
            word = find_argument(context, error, rf"{flag[1]}\S*") if flag[1] else _language_flag(error, context)
            where = [Related(word.location, "the flag")] if word else []
            return self._use_hipcc(f"g++ is given clang's flag {flag[1] or '-x hip'}", error, context, where)
        if error.is_from_host_compiler and _KERNEL_SYNTAX.search(error.message):
            where = [Related(error.location, "device code")] if error.location else []
            return self._use_hipcc(
                f"{error.unit or 'a file'} has device code, but {program or 'g++'} compiles it", error, context, where
            )
        return None

    def _use_hipcc(self, message: str, error: BuildError, context: Context, related: list[Related]) -> Finding:
        command = failed_command(context, error)
        if command is None:
            advice = "In CMake, give the file the property LANGUAGE HIP."
            return self.finding(related[0].location if related else None, message, advice=advice)
        targets = [] if error.targets else [f"--offload-arch={target}" for target in context.targets]
        edit = command.program.replaced(command.project.hipcc, *targets)
        fix = Fix(
            "Compile device code with hipcc",
            Safety.REVIEW,
            (edit,),
            look_at="Every file of this rule then goes to hipcc, in every build.",
        )
        return self.finding(error.recipe, message, fix, related=related)

    def _not_found(self, program: str, error: BuildError, context: Context) -> Finding | None:
        if program.endswith("hipcc"):
            word = find_argument(context, error, re.escape(program))
            advice = "Install hipcc, or put ROCm's bin folder (/opt/rocm/bin) on the PATH."
            return self.finding(word.location if word else error.recipe, f"{program} was not found", advice=advice)
        return None if unported_makefile(context, error) else self.finding(error.recipe, "the build still calls nvcc")


def _language_flag(error: BuildError, context: Context) -> Argument | None:
    found = find_arguments(context, error, "-xhip|hip")
    return next((each for each in found if each.text == "-xhip" or each.follows("-x")), None)
