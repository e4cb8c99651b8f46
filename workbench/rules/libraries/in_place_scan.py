import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

# The arguments of CUB's forms with one array, without the optional stream.
_ARGUMENTS = {"InclusiveSum": 4, "ExclusiveSum": 4, "InclusiveScan": 5, "ExclusiveScan": 6}
_ARRAY = 2  # its place among them
_HAS_NO_EFFECT = re.compile(r"(?:[\w.\s&*\[\]]|->|\.(?:get|data|begin)\(\)|\+(?!\+)|-(?!-))+")
_CALL = "#include <hipcub/hipcub.hpp>\nvoid scan(void *work, size_t bytes, int *cells) {{\n  {}\n}}\n"
_LOG = "main.cu:3:3: error: no matching function for call to 'InclusiveSum'\n"


class InPlaceScan(Rule):
    name = "in-place-scan"
    title = "CUB's scans of one array"
    stage = Stage.SPECIFIC_ERRORS
    explanation = "Older hipCUB has only the scans from one array to another. Both libraries take the same array twice."
    examples = (
        Failure(
            "A sum in place",
            _CALL.format("(void)hipcub::DeviceScan::InclusiveSum(work, bytes, cells, 64); // <- here"),
            log=_LOG,
            becomes="(work, bytes, cells, cells, 64)",
            needs="hipcub/hipcub.hpp",
        ),
        Failure(
            "A call that lacks more",
            _CALL.format("(void)hipcub::DeviceScan::InclusiveSum(work, bytes, cells);"),
            log=_LOG,
            needs="hipcub/hipcub.hpp",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        name = "".join(re.findall(r"no matching function for call to '(\w+)'", error.message))
        found = name in _ARGUMENTS and match_in_frames(context, error, rf"DeviceScan\s*::\s*{name}\s*\(")
        if not found:
            return None
        source, call = found
        spans = source.arguments(call.end() - 1)
        if len(spans) - _ARGUMENTS[name] not in (0, 1):
            return None
        start, end = spans[_ARRAY]
        edit = source.edit(end, end, f", {source.text[start:end]}")
        look_at = "The call now names its array as the input and as the output."
        fix = Fix("Name the array twice in scans that work in place", Safety.REVIEW, (edit,), look_at=look_at)
        can_repeat = _HAS_NO_EFFECT.fullmatch(source.code, start, end)
        return self.finding(error.location, f"this hipCUB has no {name} in place", fix if can_repeat else None)
