import re
from collections.abc import Iterator

from workbench.cxx.conditions import MENTIONS_AMD, branches_around
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_DECISION = re.compile(
    r"\b(?P<what>\w+(?:\[\w+\]|\(\))?(?:\.|->)major|{variables})\b(?P<scale>\s*\*\s*10+\s*\+\s*[\w.>-]+\s*\)?)?"
    r"\s*(?:(?P<sign>[<>]=?|[=!]=)\s*(?P<number>\d+)|\)\s*\{{\s*case)"
)
_QUERY = re.compile(
    r"&\s*(\w+)\s*,\s*(?:\w+ComputeCapabilityMajor|\w+CAPABILITY_MAJOR)|\b(\w+)\s*=[^;=]*(?:\.|->)major\b[^;<>=]*;"
)
_ONLY_REFUSES = re.compile(r"[^;{}]*\)\s*(?:\{[^{}]*|[^;{}]*)\b(?:exit|abort|return|throw|continue|\w*printf)\b")


class ComputeCapability(Rule):
    name = "compute-capability"
    title = "Decisions by compute capability"
    impact = Impact.WRONG_RESULT
    keywords = ("DeviceProp", "Capability", "CAPABILITY")
    explanation = (
        "On AMD GPUs, `major` is the first part of the gfx number: 9 for every Instinct card from gfx900 to gfx950, "
        "and 10 to 12 for Radeon. It says nothing of the NVIDIA features that go with those numbers. Ask for the "
        "feature itself, or test gcnArchName under `#ifdef __HIP_PLATFORM_AMD__`."
    )
    examples = (
        Example(
            "A feature of Ampere",
            """
            #include <cuda_runtime.h>
            int shared_kib(const cudaDeviceProp &gpu) { return gpu.major >= 8 ? 160 : 48; } // <- here
            """,
        ),
        Example(
            "A lower limit that every AMD GPU passes",
            """
            #include <cuda_runtime.h>
            bool start(const cudaDeviceProp &gpu) {
              if (gpu.major < 7) return false;
              return true;
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if not source.has_any("major", "Major", "MAJOR"):
            return
        variables = {name for pair in _QUERY.findall(source.code) for name in pair if name}
        lines = set()
        for decision in re.finditer(
            _DECISION.pattern.format(variables="|".join(variables) or "(?!)"), source.statements
        ):
            location = source.location(decision.start())
            around = branches_around(source, decision.start())
            if location.line in lines or any(MENTIONS_AMD.search(branch.condition) for branch in around):
                continue
            lines.add(location.line)
            if advice := _consequence(decision):
                message = f"{decision['what']} is the gfx generation on AMD, not a compute capability"
                yield self.finding(location, message, advice=advice)


def _consequence(decision: re.Match[str]) -> str:
    """Nothing, where AMD's GPUs are only let through."""
    digits, sign = decision["number"] or "0", decision["sign"] or "=="
    major = int(digits) // 10 ** (len(digits) - 1) if int(digits) > 12 or decision["scale"] else int(digits)
    if digits.startswith("999") or (decision["sign"] and major < 7):
        return ""
    if sign in ("==", "!=") and decision["sign"] and major < 9:  # no AMD GPU that ROCm supports reports that
        return ""
    if sign[0] == "<" and major <= 9 and _ONLY_REFUSES.match(decision.string, decision.end()):
        return ""
    return (
        "gfx900, from 2017, reports 9 like an H100, and gfx1030 reports 10: both take the path for those NVIDIA GPUs."
    )
