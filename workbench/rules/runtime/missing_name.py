import re
from collections.abc import Iterator

from workbench.catalog.by_hand import by_hand
from workbench.catalog.names import spare_values
from workbench.cxx.cuda_names import NameUse
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNDECLARED_NAME
from workbench.toolkit import supplies
from workbench.toolkit.contents import provider_of

_CASE_BODY = re.compile(
    r"\s*(?P<colon>:)(?P<body>\s*(?:return\b[^;{}]*;|(?:(?!case\b|default\b)[^;{}:]*;\s*){0,3}?break\s*;))?"
)


class MissingName(Rule):
    name = "missing-name"
    title = "Names that HIP lacks"
    commit_title = "Leave the cases that HIP lacks out of the AMD build"
    stage = Stage.NAMES
    symptom = UNDECLARED_NAME
    explanation = "The installed HIP headers do not declare a counterpart of this name, so no rename can port it."
    examples = (
        Example(
            "An attribute that only NVIDIA GPUs have",
            """
            #include <cuda_runtime.h>
            int memory_domains() {
              int answer = 0;
              cudaDeviceGetAttribute(&answer, cudaDevAttrMemSyncDomainCount, 0); // <- here
              return answer;
            }
            """,
        ),
        Example(
            "An error that HIP never returns",
            """
            #include <cuda_runtime.h>
            const char *advice(cudaError_t status) {
              switch (status) {
                case cudaErrorStubLibrary: // <- here
                  return "install the driver";
                default:
                  return "try again";
              }
            }
            """,
            becomes=(
                "#ifndef __HIP_PLATFORM_AMD__\n    case cudaErrorStubLibrary:\n"
                '      return "install the driver";\n#endif'
            ),
        ),
        Example(
            "A test for such an error",
            "#include <cuda_runtime.h>\nbool stub(int code) { return code == cudaErrorStubLibrary; } // <- here\n",
            becomes="#define cudaErrorStubLibrary ((hipError_t)",
        ),
        Example(
            "The same, kept for NVIDIA",
            """
            #if !defined(__HIP_PLATFORM_AMD__) && CUDART_VERSION >= 12000
            const int attribute = cudaDevAttrMemSyncDomainCount;
            #endif
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for use in context.cuda.uses(source):
            if context.installed.can_use(name := use.name):
                continue
            directive = source.directive_at(use.start)
            # One finding at its #include speaks for a missing library, and an #if may test any name.
            if (
                not context.installed.has_library(name.library)
                or by_hand(name.cuda)
                or provider_of(name.cuda)
                or (directive and directive.keyword != "define")
            ):
                continue
            if name.hip is None:
                message, advice = f"{name.cuda} has no HIP counterpart", name.advice
            elif context.toolchain:
                message = f"{name.cuda} needs {name.hip}, which {context.toolchain.label} lacks"
                advice = f"A later ROCm has {name.hip} ({name.seen_in} does): port with that."
            else:
                continue
            fix = _without_case(source, use) or _with_spare_value(source, use, context)
            yield self.finding(source.location(use.start), message, fix, subject=name.cuda, advice=advice)


def _with_spare_value(source: SourceFile, use: NameUse, context: Context) -> Fix | None:
    if use.name.hip or not ((value := spare_values().get(use.name.cuda)) and context.compat.has_stand_ins(source)):
        return None
    alias = supplies.alias(context.compat.folder(source.path), use.name.cuda, value)
    look_at = "No call returns that value, so code that handles this error never runs on AMD GPUs."
    return Fix(f"Give {use.name.cuda} a spare value in the AMD build", Safety.REVIEW, (), (alias,), look_at)


def _without_case(source: SourceFile, use: NameUse) -> Fix | None:
    """A value that HIP does not have can never reach a switch."""
    label = re.search(r"\bcase\s+\Z", source.code[max(use.start - 20, 0) : use.start])
    rest = _CASE_BODY.match(source.code, use.end)
    if not (label and rest) or source.directive_at(use.start):
        return None
    start = use.start - len(label[0])
    is_reached_from_above = not re.search(
        r"(?:\{|\bbreak\s*;|\breturn\b[^;]*;)\s*\Z", source.statements[max(start - 300, 0) : start]
    )
    end = rest.end("colon") if is_reached_from_above or not rest["body"] else rest.end("body")
    edits = guard_lines(source, start, end, "#ifndef __HIP_PLATFORM_AMD__")
    look_at = "A later ROCm may have this value, which then goes to the default."
    return edits and Fix("Leave a case that HIP lacks out of the AMD build", Safety.REVIEW, edits, look_at=look_at)
