import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of, sources_with
from workbench.rules.api.parsing import parse
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.changes import Change
from workbench.toolchain.diagnostic import Step

_SYNTAX_ERROR = re.compile(r"expected |a type specifier|C\+\+ requires a type|variable has incomplete type")
_RESERVED = re.compile(r"\b_[A-Z_]\w+")
_KEYWORD = re.compile(r"__(?:attribute|asm|volatile|restrict|inline|typeof|const|extension|builtin|int128)|_Pragma")


class UndefinedMacro(Rule):
    name = "undefined-macro"
    title = "Macros that only NVIDIA's headers define"
    stage = Stage.FALLBACK
    cascades = True
    explanation = (
        "The compiler cannot read this line, because nothing in the AMD build defines the macro. Its name is of the "
        "kind that is reserved for a compiler's own headers. The file's later errors may all follow from it."
    )
    examples = (
        Failure(
            "One of libcu++'s private macros",
            """
            template <class T> union _ALIGNAS(16) Block { T cells[4]; }; // <- here
            Block<float> first;
            """,
        ),
        Failure(
            "A slip beside a macro that is defined", "#include <hip/hip_runtime.h>\n__device__ int twice(int 2);\n"
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.is_in_library or not (error.unit and _SYNTAX_ERROR.match(error.message)):
            return None
        lines = filter(None, (position_of(context, each.location) for each in error.steps(Step.HERE, Step.MACRO)))
        for source, offset in lines:
            for name in _RESERVED.finditer(source.code, source.line_span(source.location(offset).line)[0], offset + 1):
                whole = re.compile(r"\w+").match(source.code, name.start())
                if whole and _is_undefined(whole[0], error.unit, context):
                    advice = "Define it for the AMD build as NVIDIA's header does, or write what it stands for."
                    message = f"nothing defines the macro {whole[0]}"
                    return self.finding(source.location(name.start()), message, advice=advice, subject=whole[0])
        return None


def _is_undefined(name: str, path: str, context: Context) -> bool:
    def ask() -> bool:
        own = re.compile(rf"define\s+{name}\b|\b(?:struct|class|typedef|using)\b[^;(]*\b{name}\b(?!\s*\()")
        if _KEYWORD.match(name) or any(own.search(each.code) for each in sources_with(context, name)):
            return False
        text = context.tree.text_of(path) or ""
        unit = parse(path, context, changes=[Change(path, text, f"{text}\n#ifndef {name}\n#error no {name}\n#endif\n")])
        return unit is not None and any(each.spelling == f"no {name}" for each in unit.errors(unit.host))

    is_function = context.toolchain is not None and name in context.toolchain.names
    return not is_function and context.once(("undefined", name, path), ask)
