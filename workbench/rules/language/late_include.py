import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_AMBIGUOUS = re.compile(r"reference to ['‘](\w+)['’] is ambiguous")


class LateInclude(Rule):
    name = "late-include"
    title = "ROCm's headers after `using namespace`"
    stage = Stage.SPECIFIC_ERRORS
    cascades = True
    explanation = (
        "Some of ROCm's headers declare common names, such as `detail`, outside any namespace. After a `using "
        "namespace` that brings the same name, they do not compile. So the file includes that header first."
    )
    examples = (
        Failure(
            "hipRAND's header",
            """
            #include <hip/hip_runtime.h>
            namespace vision { namespace detail {} }
            using namespace vision;
            #include <hiprand/hiprand_kernel.h> // <- here
            """,
            becomes="#include <hiprand/hiprand_kernel.h>\n#include <hip/hip_runtime.h>",
            needs="hiprand/hiprand_kernel.h",
            hip="5.7",
        ),
        Failure(
            "In the project's own code", "namespace a { int size; }\nint size;\nusing namespace a;\nint n = size;\n"
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        name = _AMBIGUOUS.search(error.message)
        if not (name and error.is_in_library and not error.steps(Step.INSTANTIATION)):
            return None
        line, unit = position_of(context, error.location), context.tree.get(error.unit or "")
        directive = line and line.source.directive_at(line.offset)
        include = next((each for each in line.source.includes if each.directive == directive), None) if line else None
        if include is None or unit is None:
            return None
        look_at = "The header now comes before any macro that this file defines for it."
        fix = Fix(
            f"Include {include.header} first", Safety.REVIEW, (add_include_at_top(unit, include.header),), (), look_at
        )
        return self.finding(error.location, f"a `using namespace` makes {name[1]} ambiguous in {include.header}", fix)
