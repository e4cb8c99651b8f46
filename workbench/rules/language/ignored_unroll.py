import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule

_REFUSED = re.compile(r"(?P<count>invalid value '.*'; must be positive)|loop to follow '#pragma unroll'")
_NO_COUNT = re.compile(r"\s*unroll\s*\(?\s*(?:0|-\s*\d+)\s*\)?\s*")
_KERNEL = "#include <hip/hip_runtime.h>\n__global__ void clear(int *cells) {{\n{}\n}}\n"
_LOOP = "  for (int at = 0; at < 4; at++) cells[at] = 0;"


class IgnoredUnroll(Rule):
    name = "ignored-unroll"
    title = "#pragma unroll that nvcc ignores"
    explanation = "nvcc ignores the pragma where its count is not positive or no loop follows it. clang refuses both."
    examples = (
        Failure("A count of zero", _KERNEL.format(f"#pragma unroll 0 // <- here\n{_LOOP}"), becomes="{\n  for"),
        Failure("No loop", _KERNEL.format("#pragma unroll // <- here\n  *cells = 0;"), becomes="{\n  *cells"),
        Failure("A count that may be right elsewhere", _KERNEL.format(f"#pragma unroll sizeof(int) / 8\n{_LOOP}")),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        refused = _REFUSED.search(error.message)
        if not (refused and (position := position_of(context, error.location))):
            return None
        source, offset = position
        pragma = next((each for each in reversed(source.directives) if each.start <= offset), None)
        if pragma is None or pragma.keyword != "pragma" or source.code[pragma.end : offset].strip():
            return None
        if not (_NO_COUNT.fullmatch(pragma.argument) if refused["count"] else "unroll" in pragma.argument):
            return None
        location = source.location(pragma.start)
        edit = source.edit(source.line_span(location.line)[0], pragma.end, "")
        return self.finding(
            location,
            "clang refuses this #pragma unroll",
            Fix("Remove unroll pragmas that nvcc ignores", Safety.SAFE, (edit,)),
        )
