import re
from collections.abc import Iterator

from workbench.buildsys.project import Command, Phase
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import (
    failed_command,
    find_argument,
)
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_STANDARD = re.compile(r"-std=(c|gnu)\+\+\w+")


class CFileStandard(Rule):
    name = "c-file-standard"
    title = "A C++ standard for a C file"
    commit_title = "Keep the C++ standard from C files"
    stage = Stage.SPECIFIC_ERRORS
    explanation = "nvcc ignores -std=c++… when it compiles a C file, and hipcc refuses it. Neither needs it there."
    examples = (
        Failure(
            "One set of flags for C and CUDA",
            files={
                "table.c": "int table[4];\n",
                "Makefile": "FLAGS = -O2 -std=c++17\n\ntable.o: table.c\n\thipcc $(FLAGS) -c $< # <- here\n",
            },
            becomes="hipcc $(filter-out -std=c++%,$(FLAGS)) -c $<",
        ),
        Failure(
            "The reverse: a C standard for a kernel",
            """
            #include <hip/hip_runtime.h>
            __global__ void nothing() {}
            """,
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -std=c11 -c main.cu\n"},
            log="error: invalid argument '-std=c11' not allowed with 'HIP'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not re.search(r"invalid argument '-std=\S+' not allowed with 'C'", error.message):
            return None
        failed = failed_command(context, error)
        edits = tuple(edit for each in failed.project.commands() for edit in _without_standard(each)) if failed else ()
        fix = Fix(self.commit_subject(context.style), Safety.SAFE, edits) if edits else None
        flag = None if failed else find_argument(context, error, _STANDARD.pattern)
        return self.finding(flag.location if flag else error.recipe, "a C file is compiled with a C++ standard", fix)


def _without_standard(command: Command) -> Iterator[Edit]:
    """Where it compiles C files and nothing else."""
    if command.phase is not Phase.COMPILE or command.source_suffixes != {".c"}:
        return
    for argument in command.arguments:
        standard = _STANDARD.search(" ".join(argument.values))
        if _STANDARD.fullmatch(argument.text):
            yield argument.removed()
        elif standard and (edit := command.project.filter_out(argument, f"-std={standard[1]}++")):
            yield edit
