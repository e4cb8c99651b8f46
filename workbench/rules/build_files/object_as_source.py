from itertools import pairwise

from workbench.buildsys.make.syntax import Makefile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_lines import failed_recipe
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.file import Word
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
        recipe, fix = failed_recipe(context, error), None
        if recipe:
            makefile, words = recipe[0], recipe[1].words
            inputs = [word for before, word in pairwise(words) if before.text != "-o"]
            first_source = next(
                (word for word in inputs if _ends(makefile, word, UNIT_SUFFIXES) or word.text == "$<"), None
            )
            late = [
                word
                for word in inputs
                if first_source and word.start > first_source.start and _ends(makefile, word, (".o", ".obj"))
            ]
            if first_source and late:
                moved = makefile.file.edit(
                    first_source.start, first_source.start, "".join(f"{word.text} " for word in late)
                )
                removals = (makefile.file.edit(word.start - 1, word.end, "") for word in late)
                fix = Fix("Name the objects before the sources", Safety.SAFE, (moved, *removals))
        return self.finding(error.recipe, f"{frame.path} is compiled as if it were source", fix, subject=frame.path)


def _ends(makefile: Makefile, word: Word, suffixes: tuple[str, ...]) -> bool:
    names = makefile.expand(word.text).split()
    return bool(names) and all(name.endswith(suffixes) for name in names)
