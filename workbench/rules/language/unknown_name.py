import difflib
import re

from workbench.catalog.libraries import library_of
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNDECLARED_NAME
from workbench.toolchain.diagnostic import Step

_ALIKE = 0.8


class UnknownName(Rule):
    name = "unknown-name"
    title = "Names of CUDA's that no rule knows"
    stage = Stage.FALLBACK
    after = ("missing-overload", "undefined-macro")
    explanation = "Neither the repository nor this HIP declares the name. Names that look alike may not do the same."
    examples = (
        Failure(
            "A private function of NVIDIA's headers",
            """
            #include <hip/hip_fp16.h>
            __device__ float low(__half2 pair) { return __internal_low2float(pair); } // <- here
            __device__ float twice(__half2 pair) { return 2 * __internal_low2float(pair); }
            """,
        ),
        Failure("A name of the project's own", "int area() { return __side() * 2; }\nint __side() { return 3; }\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        found = re.search(UNDECLARED_NAME, error.message)
        name = (found[1] or found[2]) if found else ""
        library = library_of(name)
        if name.startswith(("nvml", "NVML_")) and not any(definitions_of(context, name, error)):
            advice = "Only its common queries are supplied. Ask AMD SMI (amd_smi/amdsmi.h), or keep this for NVIDIA."
            return self.finding(error.location, f"the port has no {name} of NVML's", advice=advice, subject="NVML")
        if error.is_in_library or not (library or name.startswith("__")) or any(definitions_of(context, name, error)):
            return None
        origin = (
            f"By its spelling it belongs to {library.title}." if library else "It may be private to NVIDIA's headers."
        )
        known = context.toolchain.names if context.toolchain else frozenset()
        wanted = _in_hips_manner(name)
        nearest = difflib.get_close_matches(wanted, known, cutoff=_ALIKE)
        advice = origin + f" The nearest names in this HIP are {', '.join(nearest)}." * bool(nearest)
        advice += "".join(
            f" It comes from `{each.frame.excerpt}`." for each in error.steps(Step.MACRO)[-1:] if each.frame.excerpt
        )
        return self.finding(error.location, f"nothing declares {name}", advice=advice, subject=name)


def _in_hips_manner(name: str) -> str:
    plain = re.sub(r"internal_|_v2(?=_64|\Z)", "", name)
    return re.sub(r"\ACU(?:DA)?", "HIP", re.sub(r"\Acu(?:da)?", "hip", plain))
