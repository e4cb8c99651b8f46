import re

from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.execution_spaces import Head, declarations_of, for_both_sides
from workbench.rules.api.locating import definitions_of, position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolchain.diagnostic import Step, Tool

_TITLE = "Repeat a declaration's __host__ __device__"
_MISMATCH = re.compile(
    r"__ function '.*' cannot overload __(?!global)|out-of-line definition of '.*' does not match"
    r"|no function template matches function template specialization"
)
_THE_OTHER = re.compile(r"previous declaration is here|declaration nearly matches|target attributes do not match")


class OmittedQualifiers(Rule):
    name = "omitted-qualifiers"
    title = "A definition without its declaration's qualifiers"
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "Where a function's declarations differ in __host__ and __device__, nvcc compiles it for both sides. clang "
        "takes them for different functions, so each must say so."
    )
    examples = (
        Failure(
            "A plain function",
            """
            #include <hip/hip_runtime.h>
            __host__ __device__ int twice(int value);
            int twice(int value) { return 2 * value; } // <- here
            """,
            becomes="__host__ __device__ int twice(int value) {",
        ),
        Failure(
            "Members of a template, with the project's own macro",
            """
            #include <hip/hip_runtime.h>
            #define ANYWHERE __host__ __device__
            template <class T> struct Row { T size; ANYWHERE Row(T); ANYWHERE ~Row(); __device__ T operator()(); };
            template <class T> Row<T>::Row(T cells) : size(cells) {} // <- here
            template <class T> Row<T>::~Row() {}
            template <class T>
            inline T Row<T>::operator()() { return size; }
            __global__ void measure(int *size) { *size = Row<int>(3)(); }
            """,
            becomes="ANYWHERE Row<T>::Row(T cells) : size(cells) {}\ntemplate <class T> ANYWHERE Row<T>::~Row() {}\n"
            "template <class T>\n__host__ __device__ inline",
        ),
        Failure(
            "A declaration for the device, which clang takes for another function's",
            """
            #include <hip/hip_runtime.h>
            __device__ int twice(int);
            __global__ void grow(int *cell) { *cell = twice(*cell); }
            int twice(int value) { return 2 * value; } // <- here
            """,
            becomes="__host__ __device__ int twice(int value) {",
        ),
        Failure(
            "A definition with other parameters",
            "struct Row { int cell(int); };\nint Row::cell(long) { return 0; }\n",
            log=(
                "main.cu:2:10: error: out-of-line definition of 'cell' does not match any declaration in 'Row'\n"
                "main.cu:1:23: note: type of 1st parameter of member declaration does not match definition\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.diagnostic.tool is Tool.LINKER:
            return self._at_the_link(error, context) if "hidden symbol" in error.message else None
        notes = error.steps(Step.NOTE, Step.CANDIDATE) if _MISMATCH.search(error.message) else []
        others = [each.location for each in notes if each.location and _THE_OTHER.search(each.frame.message)][:1]
        positions = [position_of(context, each) for each in (error.location, *others)]
        heads = [Head.at(*each) for each in positions if each]
        if len(heads) != 2 or error.is_in_library or heads[0].spaces(context) == heads[1].spaces(context):
            return None
        if "specialization" in error.message and (heads[0].spaces(context) or len(heads[1].spaces(context)) < 2):
            return None  # nvcc lets these differ, and does not merge them
        is_written_out = not any(each.source.directive_at(each.name_at) for each in heads) and not error.steps(
            Step.MACRO
        )
        fix = Fix(_TITLE, Safety.SAFE, for_both_sides(heads, context)) if is_written_out else None
        related = [Related(others[0], "the earlier declaration")]
        return self.finding(error.location, error.message, fix, related=related, subject=str(heads[0].name_at))

    def _at_the_link(self, error: BuildError, context: Context) -> Finding | None:
        """No definition is for the device, though a declaration is."""
        defined = list(definitions_of(context, error.diagnostic.symbol, error))
        if len(defined) != 1 or "__device__" in (head := Head.at(defined[0][0], defined[0][1].name_at)).spaces(context):
            return None
        declared = [each for each in declarations_of(*defined[0], context) if "__device__" in each.spaces(context)]
        if not (declared and head.source.path.endswith((*GPU_SUFFIXES, ".cuh"))):
            return None
        fix = Fix(_TITLE, Safety.SAFE, for_both_sides([head, *declared], context))
        message = f"{defined[0][1].name} is declared for the device, and defined for the host alone"
        return self.finding(head.source.location(head.name_at), message, fix)
