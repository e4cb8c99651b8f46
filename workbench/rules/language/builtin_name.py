import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import renaming_for_amd
from workbench.rules.api.execution_spaces import Head
from workbench.rules.api.locating import match_near
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_CLASH = re.compile(
    r"(?:definition of builtin function|cannot redeclare builtin function|static declaration of|conflicting types for)"
    r" '(\w+)'"
)


class BuiltinName(Rule):
    name = "builtin-name"
    title = "Functions named like clang's builtins"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "clang has builtins that g++ and nvcc do not, and refuses a function of such a name. In the AMD build, a "
        "macro gives the project's function another name, so that its calls still reach it."
    )
    examples = (
        Failure(
            "A counter of the project's own",
            """
            #include <hip/hip_runtime.h>
            static inline unsigned long long __rdtsc() { return 0; } // <- here
            long now() { return __rdtsc(); }
            """,
            becomes="#ifdef __HIP_PLATFORM_AMD__\n#define __rdtsc own_rdtsc\n#endif\nstatic",
        ),
        Failure("A name that the project declares twice", "int now();\nstatic int now() { return 0; }\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        clash = _CLASH.search(error.message)
        # clang declares a builtin where it is first named, so that is where its note points.
        if clash is None or any(each.shown != error.frames[0].shown for each in error.steps(Step.NOTE)):
            return None
        name, fix = clash[1], None
        if found := match_near(context, error.location, rf"\b{name}\b"):
            source = found[0]
            first = source.line_span(source.location(Head.at(source, found[1].start()).start).line)[0]
            look_at = "A system header that is included later and defines this name would now define the other."
            edits = (source.insert_lines(first, renaming_for_amd(name)),)
            fix = Fix(f"Rename the project's {name} in the AMD build", Safety.REVIEW, edits, look_at=look_at)
        return self.finding(error.location, f"{name} is a builtin of clang's", fix, subject=name)
