import re
from collections.abc import Iterator

from workbench.catalog.headers import HIP_RUNTIME, RUNTIME_HEADERS
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import HOST_LAYOUTS

_ATTRIBUTE = r"\b__align__\b"
_NEEDING = {
    ".c": re.compile(rf"{_ATTRIBUTE}|\b(?:u?(?:char|short|int|long|longlong)|float|double)[24]\b"),
    **dict.fromkeys((".cc", ".cpp", ".cxx"), re.compile(_ATTRIBUTE)),
}


class HostAlignment(Rule):
    name = "host-alignment"
    title = "Alignments in host code"
    commit_title = "Give host code the alignments that kernels have"
    impact = Impact.WRONG_RESULT
    stage = Stage.NAMES
    skips_torch = True
    explanation = (
        "CUDA aligns float4 and the other vectors alike for every compiler, and gives each one __align__. In C, HIP "
        "aligns a vector only like its members, so a .c file and a .cu file disagree about a structure that holds one."
    )
    examples = (
        Example(
            "A structure that C code fills",
            "int main() {}\n",
            files={
                "Makefile": "app: main.cu lamp.c\n\tnvcc -o app main.cu lamp.c\n",
                "lamp.c": """
                    #include <vector_types.h> // <- here
                    struct Lamp { int number; float4 colour; };
                    _Static_assert(sizeof(struct Lamp) == 32, "as in a kernel");
                """,
            },
            becomes='#include "host_layouts.h"',
        ),
        Example(
            "A .cu file has them already", "#include <vector_types.h>\nstruct __align__(16) Lamp { float4 colour; };\n"
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        needing = _NEEDING.get(source.path[source.path.rfind(".") :])
        if not needing or has_header(source, HOST_LAYOUTS, context):
            return
        visible = context.visible_from(source.path)
        headers = {include.header for each in visible for include in context.preprocessor.outside_includes(each)}
        if headers.intersection([*RUNTIME_HEADERS, HIP_RUNTIME]) and any(
            needing.search(each.vocabulary) and needing.search(each.code) for each in visible
        ):
            location = source.location(source.includes[0].start)
            fix = provide_header(source, HOST_LAYOUTS, context)
            yield self.finding(location, "HIP gives this host file other alignments than a kernel", fix)
