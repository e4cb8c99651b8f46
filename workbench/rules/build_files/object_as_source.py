from workbench.buildsys.project import Argument, Command
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import failed_command
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import UNIT_SUFFIXES

_BINARIES = (".o", ".a", ".so", ".obj")


class ObjectAsSource(Rule):
    name = "object-as-source"
    title = "Object files read as source"
    stage = Stage.COMPILE_COMMAND
    explanation = (
        "hipcc puts `-x hip` before a source file, and that applies to every file after it, objects and libraries too. "
        "Name those before the sources, or compile and link in separate steps."
    )
    examples = (
        Failure(
            "An object after a source",
            "#include <hip/hip_runtime.h>\nint helper();\n__global__ void k() {}\nint main() { return helper(); }\n",
            files={
                "helper.cpp": "int helper() { return 0; }\n",
                "Makefile": (
                    "app:\n\tg++ -c helper.cpp\n\thipcc --offload-arch=gfx90a -o app main.cu helper.o # <- here\n"
                ),
            },
            becomes="-o app helper.o main.cu",
        ),
        Failure(
            "An object that the linker reads, and finds wanting",
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a -o app helper.o main.cu\n"},
            log=(
                "/usr/bin/ld: helper.o: in function `helper()':\n"
                "helper.cpp:(.text+0x5): undefined reference to `offset()'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        frame = error.diagnostic.place
        if frame is None or not frame.path.endswith(_BINARIES) or not frame.column:
            return None
        command = failed_command(context, error)
        fix = _objects_first(command) if command else None
        return self.finding(error.recipe, f"{frame.path} is compiled as if it were source", fix, subject=frame.path)


def _objects_first(command: Command) -> Fix | None:
    inputs = [each for each in command.arguments[1:] if not each.follows("-o")]
    source = next((each for each in inputs if _ends(each, UNIT_SUFFIXES) or each.text == "$<"), None)
    late = [each for each in inputs if source and each.start > source.start and _ends(each, (".o", ".obj"))]
    if source is None or not late:
        return None
    edits = source.replaced(*(each.text for each in late), source.text), *(each.removed() for each in late)
    return Fix("Name the objects before the sources", Safety.SAFE, edits)


def _ends(argument: Argument, suffixes: tuple[str, ...]) -> bool:
    return bool(argument.values) and all(name.endswith(suffixes) for name in argument.values)
