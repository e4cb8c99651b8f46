import re
from collections.abc import Iterator

from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_lines import build_word, failed_recipe
from workbench.rules.api.context import Context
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
        recipe = failed_recipe(context, error)
        edits = tuple(_without_standard(recipe[0])) if recipe else ()
        fix = Fix(self.commit_subject(context.style), Safety.SAFE, edits) if edits else None
        word = None if recipe else build_word(context, error, _STANDARD.pattern)
        return self.finding(word.location if word else error.recipe, "a C file is compiled with a C++ standard", fix)


def _without_standard(makefile: Makefile) -> Iterator[Edit]:
    """In every recipe that compiles C files and nothing else."""
    rule = ""
    for statement in makefile.statements:
        rule = statement.value if statement.kind is Kind.RULE else rule
        if statement.kind is not Kind.RECIPE or "-c" not in makefile.expand(statement.value).split():
            continue
        named = makefile.expand(statement.value.replace("$<", rule).replace("$^", rule))
        if set(re.findall(r"\.(c|cu|cc|cpp|cxx|hip)\b", named)) != {"c"}:
            continue
        for word in statement.words:
            if _STANDARD.fullmatch(word.text):
                yield makefile.file.edit(word.start - 1, word.end, "")
            elif REFERENCE.fullmatch(word.text) and (standard := _STANDARD.search(makefile.expand(word.text))):
                yield makefile.file.edit(word.start, word.end, f"$(filter-out -std={standard[1]}++%,{word.text})")
