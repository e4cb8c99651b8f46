import re
from itertools import takewhile

from workbench.buildsys.project import Phase
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_near
from workbench.rules.api.projects import failed_command, projects_near
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_GROUP = re.compile(r"\[(?:-Werror,)?-W(?!error=)(?P<group>[\w+-]+)\]\Z")  # gcc writes [-Werror=group]
# With these, clang's code crashes or computes something else.
_MEAN_WRONG_CODE = frozenset(
    {
        *("non-pod-varargs", "return-type", "address-of-temporary", "return-stack-address", "undefined-internal"),
        *("shorten-64-to-32", "shift-count-overflow", "uninitialized", "sometimes-uninitialized", "array-bounds"),
        *("null-dereference", "unsequenced", "implicit-function-declaration", "int-conversion"),
        "atomic-alignment",  # the call that takes its place has nothing to link with on a GPU
    }
)
_ADVISED = r"initialize the variable '(\w+)'"
_DECLARED = r"variable '(\w+)' is declared here"
_MAKEFILE = "main.o:\n\thipcc -Wall -Werror --offload-arch=gfx90a -c main.cu\n"


class WarningAsError(Rule):
    name = "warning-as-error"
    title = "Warnings that stop clang"
    stage = Stage.FALLBACK
    after = ("stricter-clang", "clang-fix-it")
    explanation = (
        "clang warns of things that nvcc does not, and takes some warnings for errors unasked. The fix turns this one "
        "kind back into a warning, for hipcc alone. A kind that means wrong code gets no fix."
    )
    examples = (
        Failure(
            "A warning that only clang has, under -Werror",
            "class Grid { int spare = 0; }; // <- here\n",
            files={"Makefile": _MAKEFILE},
            becomes="-Wno-error=unused-private-field",
        ),
        Failure(
            "An error by default",
            "void grow() throw(int); // <- here\n",
            files={"Makefile": "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"},
            becomes="-Wno-error=dynamic-exception-spec",
        ),
        Failure(
            "A variable that one path leaves unset",
            "int first(int lane) {\n  int slot;\n  if (lane == 0) slot = 7; // <- here\n  return slot;\n}\n",
            files={"Makefile": _MAKEFILE},
            becomes="int slot = 0;",
        ),
        Failure(
            "The same in a macro",
            """
            #define SUM(name) int name(int n) { int i, sum; for (i = 0; i < n; i++) sum += i; return sum; }
            SUM(triangle) // <- here
            """,
            files={"Makefile": _MAKEFILE},
            becomes="int i, sum = 0;",
        ),
        Failure(
            "A path that returns nothing",
            "int sign(int value) { if (value) return 1; }\n",
            files={"Makefile": _MAKEFILE},
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        found = None if error.is_from_host_compiler else _GROUP.search(error.message)
        if found and (fix := _initialised(error, context)):
            return self.finding(error.location, error.message, fix)
        if found is None or found["group"] in _MEAN_WRONG_CODE:
            return None
        group, command = found["group"], failed_command(context, error)
        projects = [command.project] if command else projects_near(context, error)[:1]
        edits = tuple(
            edit for each in projects for edit in each.add_flags([f"-Wno-error={group}"], Phase.COMPILE, command)
        )
        look_at = "The warning stays in the log. If it is right, mend the source instead."
        fix = Fix(f"Let -W{group} be a warning for hipcc", Safety.REVIEW, edits, look_at=look_at) if edits else None
        return self.finding(error.location or error.recipe, error.message, fix, subject=group)


def _initialised(error: BuildError, context: Context) -> Fix | None:
    """As clang advises in a note. Inside a macro it gives no advice, and only shows the declaration."""
    for index, note in enumerate(error.frames):
        expansions = list(takewhile(lambda each: each.frame.step is Step.MACRO, error.frames[index + 1 :]))
        advised = re.match(_DECLARED if expansions else _ADVISED, note.frame.message)
        place = [note, *expansions][-1].location
        if advised and (found := match_near(context, place, rf"\b{advised[1]}(?=\s*[;,])")):
            source, name = found
            look_at = "If a path reads it before it is set, zero may not be what was meant."
            edit = source.edit(name.end(), name.end(), " = 0")
            return Fix(f"Initialise {advised[1]}", Safety.REVIEW, (edit,), look_at=look_at)
    return None
