import re
from collections.abc import Iterator

from workbench.catalog.headers import is_cub_header
from workbench.cxx.cub import cub_includes
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import for_amd_beside
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_OPENING = re.compile(r"(?m)^[ \t]*namespace[ \t]+cub\b(?=\s*\{)[ \t{\r]*\n")


class CubSpecialization(Rule):
    name = "cub-specialization"
    title = "Additions to CUB's namespace"
    stage = Stage.NAMES
    skips_torch = True
    keywords = ("namespace cub",)
    explanation = "In the AMD build, cub is only another name for hipcub, and a namespace is not opened by such a name."
    examples = (
        Example(
            "Traits for a key",
            """
            #include <cub/cub.cuh>
            struct Key { int bits; };
            namespace cub { // <- here
            template <> struct NumericTraits<Key> : NumericTraits<int> {};
            }
            """,
            becomes="namespace hipcub {",
            needs="hipcub/hipcub.hpp",
        ),
        Example(
            "The project's own name for hipCUB",
            "#include <hipcub/hipcub.hpp>\nnamespace cub {\nusing namespace hipcub;\n}\n",
        ),
        Example("A namespace of the project's own", "namespace cub {\nint volume(int side);\n}\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        preprocessor = context.preprocessor
        includes = [each for other in context.visible_from(source.path) for each in cub_includes(other, preprocessor)]
        if not includes or not all(is_cub_header(each.header) for each in includes):
            return  # a project that includes hipCUB has its own way
        for opening in _OPENING.finditer(source.code):
            if not (source.directive_at(opening.start()) or preprocessor.is_nvidia_only(source, opening.start())):
                text = source.text[opening.start() : opening.end()].replace("cub", "hipcub", 1)
                in_place = (source.edit(*opening.span(), text),) if context.compat.renames_in_place(source) else None
                edits = in_place or for_amd_beside(source, *opening.span(), text)
                fix = Fix("Add to hipcub where the CUDA build adds to cub", Safety.SAFE, edits) if edits else None
                yield self.finding(source.location(opening.start()), "hipCUB's namespace is hipcub", fix)
