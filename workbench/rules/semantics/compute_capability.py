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
_OF_THE_CODE = re.compile(r"(?:\.|->)\s*(ptxVersion|binaryVersion)\b(?!\s*=[^=])|\bcub::(PtxVersion)\b")
_ONLY_PRINTS = re.compile(r"printf\b|<<")
_HOST_AND_DEVICE = (
    "HIP gives 90 for gfx90a and 103 for gfx1030, whatever the device code takes __CUDA_ARCH__ to be. If the host "
    "picks a tile or a launch's shape by this number, and the kernel by that macro, the two disagree."
)


def _is_for_one_vendor(source: SourceFile, offset: int) -> bool:
    return any(MENTIONS_AMD.search(branch.condition) for branch in branches_around(source, offset))


class ComputeCapability(Rule):
    name = "compute-capability"
    title = "Decisions by compute capability"
    impact = Impact.WRONG_RESULT
    keywords = ("DeviceProp", "Capability", "CAPABILITY", "txVersion", "binaryVersion")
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
            "A tile that the host picks by the kernel's PTX",
            """
            #include <cuda_runtime.h>
            #include <cstdio>
            int tile_for(const cudaFuncAttributes &kernel) {
              printf("compiled for %d\\n", kernel.ptxVersion);
              return kernel.ptxVersion >= 80 ? 256 : 128; // <- here
            }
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
        for use in _OF_THE_CODE.finditer(source.statements) if source.has_any("Version") else ():
            statement = re.split(r"[;{}]", source.statements[max(use.start() - 400, 0) : use.start()])[-1]
            if not (_ONLY_PRINTS.search(statement) or _is_for_one_vendor(source, use.start())):
                message = f"{use[1] or use[2]} says nothing of the code that hipcc has compiled"
                yield self.finding(source.location(use.start()), message, advice=_HOST_AND_DEVICE)
        if not source.has_any("major", "Major", "MAJOR"):
            return
        variables = {name for pair in _QUERY.findall(source.code) for name in pair if name}
        lines = set()
        for decision in re.finditer(
            _DECISION.pattern.format(variables="|".join(variables) or "(?!)"), source.statements
        ):
            location = source.location(decision.start())
            if location.line in lines or _is_for_one_vendor(source, decision.start()):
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
