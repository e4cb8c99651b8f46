import re

from workbench.buildsys.project import Setting
from workbench.catalog.headers import PACKAGES
from workbench.cxx.symbols import bare_name, demangle
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of
from workbench.rules.api.projects import failed_command, line_for, projects_near
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_HAVE_NO_LIBRARY = ("hip", "hipcub", "rocprim", "thrust")  # of their own name
_NAMED_OTHERWISE = {
    "nccl": "rccl",
    "roctx": "roctx64",
    "amdsmi_": "amd_smi",
    "__kmpc_": "omp",
    "(?:__)?hip[A-Z]": "amdhip64",
}


def _library_of(name: str) -> str | None:
    """Longest first: hipblasLtCreate is not hipBLAS's."""
    for package in sorted(PACKAGES, key=len, reverse=True):
        if re.match(rf"(?i:{package})[A-Z_]", name) and package not in _HAVE_NO_LIBRARY:
            return "MIOpen" if package == "miopen" else package
    return next((library for start, library in _NAMED_OTHERWISE.items() if re.match(start, name)), None)


class UndefinedSymbol(Rule):
    name = "undefined-symbol"
    title = "Symbols that the linker lacks"
    stage = Stage.UNSUPPORTED
    explanation = (
        "The link step is not given the library or object that defines this symbol. "
        "hipcc adds HIP's runtime by itself, "
        "but g++ does not, and nobody adds ROCm's other libraries."
    )
    examples = (
        Failure(
            "HIP's runtime, linked by g++",
            "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n",
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a -c main.cu\n\tg++ -o app main.o # <- here\n"},
            becomes="g++ -o app main.o -lamdhip64",
        ),
        Failure(
            "A name that only begins like a library's",
            """
            void thruster_fire();
            int main() { thruster_fire(); }
            """,
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a -o app main.cu\n"},
            log=(
                "/usr/bin/ld: main.o: in function `main':\n"
                "main.cu:(.text+0x2): undefined reference to `thruster_fire()'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (symbol := error.undefined_symbol):
            return None
        location = error.recipe or line_for(context, error, Setting.LIBRARIES) or error.location
        if library := _library_of(bare_name(symbol)):
            command = failed_command(context, error)
            projects = [command.project] if command else projects_near(context, error)[:1]
            edits = tuple(edit for each in projects for edit in each.add_library(library, command))
            look_at = "The linker may also need -L with ROCm's lib folder."
            fix = Fix(f"Link with {library}", Safety.REVIEW, edits, look_at=look_at) if edits else None
            return self.finding(location, f"the link lacks -l{library}", fix, subject=library)
        defined = [
            Related(source.location(each.name_at), "defined here") for source, each in definitions_of(context, symbol)
        ]
        advice = "Link the file that defines it, and check that both agree on its signature." if defined else ""
        return (
            self.finding(
                location,
                f"nothing in the link defines {demangle(symbol)}",
                related=defined,
                advice=advice,
                subject=defined[0].location.path,  # a file that the link lacks is one cause
            )
            if defined
            else None
        )
