import re
from collections.abc import Iterator

from workbench.catalog.headers import HIPCUB, RUNTIME_HEADERS, is_cub_header
from workbench.catalog.libraries import library_with_header
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety, Style, Supply
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER, UNDECLARED_NAME
from workbench.text.changes import is_supplied
from workbench.text.paths import join
from workbench.toolkit import supplies

_TITLE = "Map what generated and fetched sources use of CUDA"
_MAKEFILE = (
    "main.o:\n\tprintf '#include <cuda_runtime.h>\\nint wait() {{ return {}(); }}\\n' > made.cu\n"
    "\thipcc --offload-arch=gfx90a -Ihip_compat -c main.cu\n"
)


class OutsideSource(Rule):
    name = "outside-source"
    title = "CUDA in files that are not the repository's"
    commit_title = _TITLE
    stage = Stage.HEADERS
    skips_torch = True
    explanation = (
        "The build generates or fetches this file, or it belongs to an installed library, so no scan has read it. Its "
        "headers and names are mapped from outside, as the compiler meets them. It is not searched for hazards."
    )
    examples = (
        Failure(
            "A generated source",
            '#include "made.cu" // <- here\n',
            files={"Makefile": _MAKEFILE.format("cudaDeviceSynchronize")},
            becomes="#define cudaDeviceSynchronize hipDeviceSynchronize",
        ),
        Failure("A file of the repository", "#include <cuda_runtime.h>\n"),
    )

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        """CMake files hold small programs that ask the GPU. Their errors reach no log, so the names are read here."""
        if not ("main" in file.text and context.style is Style.DUAL):
            return
        folder = context.compat.folder(file.path)
        if context.tree.paths.isdisjoint(join(folder, f"cmake/{part}.cmake") for part in ("custom_commands", "checks")):
            return  # the port does not compile them
        for program in context.build_files.project_of(file.path).embedded_programs():
            for name in sorted(set(re.findall(r"\w+(?:\.h\b)?", program.text))):
                wanted, look_at = _supplies_for(name, folder, context)
                if not all(is_supplied(each, context.tree.get(each.path)) for each in wanted):
                    fix = Fix(_TITLE, Safety.of(look_at), (), wanted, look_at)
                    message = f"a program that CMake writes uses {name}"
                    yield self.finding(file.location(program.start), message, fix, subject=name)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        found = re.search(f"{MISSING_HEADER}|{UNDECLARED_NAME}", error.message)
        if not (found and error.is_in_library and context.style is Style.DUAL):
            return None
        name = next(filter(None, found.groups()))
        wanted, look_at = _supplies_for(name, context.compat.folder(error.unit or join(context.scope, "-")), context)
        if all(is_supplied(each, context.tree.get(each.path)) for each in wanted):
            return None
        fix = Fix(_TITLE, Safety.of(look_at), (), wanted, look_at)
        return self.finding(error.location or error.recipe, f"{error.frames[0].shown} uses {name}", fix, subject=name)


def _supplies_for(name: str, folder: str, context: Context) -> tuple[tuple[Supply, ...], str]:
    """And what to look at."""
    if (known := context.cuda.catalog.get(name)) and known.hip and context.installed.can_use(known):
        return (supplies.alias(folder, name, known.hip),), known.library.look_at
    library = library_with_header(name)
    header = library.headers[name] if library else HIPCUB if is_cub_header(name) else RUNTIME_HEADERS.get(name)
    if header and context.installed.has_header(header):
        return supplies.shim(folder, name, header), library.look_at if library else ""
    return (), ""
