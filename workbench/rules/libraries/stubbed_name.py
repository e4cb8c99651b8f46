import re

from workbench.compat import supplies
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNDECLARED_NAME

_MAKEFILE = "main.o: main.cu\n\thipcc --offload-arch=gfx90a -Ihip_compat -DWITH_BLAS -c main.cu\n"


class StubbedName(Rule):
    name = "stubbed-name"
    title = "Library names that the project stubs"
    stage = Stage.MACROS  # before the rules that would include the header once more
    explanation = (
        "The project defines this name itself, for builds without the library, so the port left it alone. This build "
        "has the library. The name is mapped in the stand-in for its header, which only such a build includes."
    )
    examples = (
        Failure(
            "A handle that is an int without the library",
            """
            #ifdef WITH_BLAS
            #include <cublas_v2.h>
            #else
            #define cublasHandle_t int
            #endif
            cublasHandle_t handle; // <- here
            """,
            files={
                "Makefile": _MAKEFILE,
                "hip_compat/cublas_v2.h": supplies.stand_in_text("cublas_v2.h", "hipblas/hipblas.h"),
                "hip_compat/cuda_to_hip.h": supplies.header_text(supplies.NAMES_HEADER),
            },
            becomes="#define cublasHandle_t hipblasHandle_t",
            needs="hipblas/hipblas.h",
        ),
        Failure("A name that nobody stubs", "#include <hip/hip_runtime.h>\nCUmodule kernels;\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        match = re.search(UNDECLARED_NAME, error.message)
        name = context.cuda.catalog.get(match[1] or match[2]) if match else None
        if not (name and name.hip and error.location and context.installed.can_use(name)):
            return None
        seen = context.visible_from(error.unit or error.location.path)
        defines = (each.argument for file in seen for each in file.directives if each.keyword == "define")
        included = {each.header for file in seen for each in file.includes}
        folder, line = context.compat.folder(error.location.path), supplies.alias_line(name.cuda, name.hip)
        lines = (supplies.stand_in_line(folder, *pair, line) for pair in name.library.headers.items())
        wanted = tuple(
            each for each in lines if each.path in context.tree.paths and each.path[len(folder) + 1 :] in included
        )
        if not (wanted and any(re.match(rf"\s*{name.cuda}\b", each) for each in defines)):
            return None
        look_at = name.library.look_at
        fix = Fix(f"Map {name.cuda} where its library is used", Safety.of(look_at), supplies=wanted, look_at=look_at)
        return self.finding(error.location, f"the project's own {name.cuda} is not in this build", fix)
