import re

from workbench.buildsys.project import Phase, Setting
from workbench.cxx.symbols import bare_name
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of
from workbench.rules.api.projects import failed_command, find_argument, line_for
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Tool

_NO_DEVICE_LINK = re.compile(r"undefined (?:reference to|symbol:) \W?__hip_(?:fatbin|gpubin_handle)")
_ACROSS_FILES = re.compile(
    r"undefined (?:hidden|protected) symbol|nvlink: Undefined reference|Unresolved extern function"
)
_SOURCES = {
    "main.cu": (
        "#include <hip/hip_runtime.h>\n__device__ int one();\n__global__ void k(int *cell) { *cell = one(); }\n"
        "int main() {}\n"
    ),
    "one.cu": "#include <hip/hip_runtime.h>\n__device__ int one() { return 1; }\n",
}
_MAKEFILE = (
    "app: main.o one.o\n\thipcc --offload-arch=gfx90a -o $@ $^{}\n\n%.o: %.cu\n\thipcc --offload-arch=gfx90a {}\n"
)


class RelocatableDeviceCode(Rule):
    name = "relocatable-device-code"
    title = "Device code across files"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "By default each file's device code is linked by itself. To call a device function in another file, compile "
        "every file with -fgpu-rdc, and link with -fgpu-rdc --hip-link. nvcc's -dc does not turn that on."
    )
    examples = (
        Failure(
            "A call into another file",
            files={**_SOURCES, "Makefile": _MAKEFILE.format("", "-c $< # <- here")},
            becomes="hipcc -fgpu-rdc --hip-link --offload-arch",
        ),
        Failure(
            "Compiled for it, but not linked for it",
            files={**_SOURCES, "Makefile": _MAKEFILE.format(" # <- here", "-fgpu-rdc -c $<")},
            becomes="hipcc -fgpu-rdc --hip-link --offload-arch",
        ),
        Failure(
            "A host function that no file defines",
            """
            int one();
            int main() { return one(); }
            """,
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a -o app main.cu\n"},
            log=("/usr/bin/ld: main.o: in function `main':\nmain.cu:(.text+0x1): undefined reference to `one()'\n"),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        related = []
        if _NO_DEVICE_LINK.search(error.message):
            message = "the objects hold relocatable device code, but the link does not ask for it"
        elif error.diagnostic.tool is Tool.LINKER and _ACROSS_FILES.search(error.message):
            symbol = error.diagnostic.symbol or "".join(re.findall(r"'(\w+)'", error.message)[:1])
            related = [
                Related(source.location(each.name_at), "defined here")
                for source, each in definitions_of(context, symbol)
            ]
            message = f"the device symbol {bare_name(symbol)} is not in the file that uses it"
        else:
            return None
        command = failed_command(context, error)
        if command is None:
            ignored = find_argument(context, error, "CUDA_SEPARABLE_COMPILATION")
            location = ignored.location if ignored else line_for(context, error, Setting.COMPILE_FLAGS)
            advice = (
                "CMake ignores CUDA_SEPARABLE_COMPILATION for HIP: add the flags to the target's compile and "
                "link options."
            )
            return self.finding(location or error.location, message, advice=advice, related=related)
        edits = (
            *command.project.add_flags(["-fgpu-rdc"], Phase.COMPILE),
            *command.project.add_flags(["-fgpu-rdc", "--hip-link"], Phase.LINK),
        )
        look_at = "Device code is then optimised and generated while linking, which takes longer."
        fix = (
            Fix("Compile and link with relocatable device code", Safety.REVIEW, edits, look_at=look_at)
            if edits
            else None
        )
        return self.finding(error.recipe, message, fix, related=related)
