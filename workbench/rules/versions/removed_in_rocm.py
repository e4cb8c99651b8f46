import re
from dataclasses import dataclass

from workbench.catalog.warps import WARP_FUNCTION
from workbench.cxx.macros import macros_of
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage


@dataclass(frozen=True)
class _Change:
    error: str  # a pattern for the error with its notes
    message: str
    advice: str
    old: str = ""  # a pattern for the text to replace, where there is one sound way
    new: str = ""


_CHANGES = (
    _Change(
        r"no member named ['‘]gcnArch['’]",
        "ROCm 6 removed gcnArch",
        'Use gcnArchName, which is text such as "gfx90a:xnack-": a number cannot name gfx90a.',
    ),
    _Change(
        r"no member named 'memoryType' in '[^']*(?:hip|cuda)PointerAttribute",
        "ROCm 6 renamed memoryType to type",
        "ROCm 5.5 and later know both.",
        r"\bmemoryType\b",
        "type",
    ),
    _Change(
        r"undeclared identifier '__AMDGCN_WAVEFRONT_SIZE_*'",
        "this clang has no __AMDGCN_WAVEFRONT_SIZE",
        "Use warpSize at run time. For a constant, take 64 under `defined(__GFX9__)` and else 32, in device code only.",
    ),
    _Change(
        r"(?:constant expression|variable length array|cannot have variable length)(?s:.*)(?:warpSize|'operator int')",
        "in HIP 7, warpSize is no constant",
        "Size arrays for the widest wavefront, 64, or give the code a constant width of its own, and pass it "
        "to every shuffle.",
    ),
    _Change(
        r"mask must be a 64-bit integer",
        "HIP 7's *_sync functions demand a 64-bit mask",
        "Do not just add ULL: 0xffffffffULL compiles, and leaves out half of a 64-lane wavefront. Name every lane that "
        "takes part (~0ull for all), and pass a width of 32 to keep CUDA's groups.",
    ),
    _Change(
        r"'hip/hip_hcc\.h' file not found", "ROCm 6 removed hip_hcc.h", "", r"<[^>]*>|\"[^\"]*\"", "<hip/hip_ext.h>"
    ),
    _Change(
        r"'(?:hip/)?hcc_detail/.*' file not found",
        "ROCm 6 removed the hcc_detail folder",
        "Include the public header, such as hip/hip_runtime.h, in place of its parts.",
    ),
    _Change(
        r"undeclared identifier '(?:hipblasSetInt8Datatype|hipblasGetInt8Datatype|rocblas_gemm_flags_pack_int8x4)'",
        "ROCm 6 removed the packed int8 layout",
        "Remove the call: int8 matrices are always in the plain layout.",
    ),
)
_SYNC_HEADER = "amd_warp_sync_functions.h"
_BEFORE_HIP_7 = "#if HIP_VERSION_MAJOR < 7"


class RemovedInRocm(Rule):
    name = "removed-in-rocm"
    title = "What ROCm 6 and 7 changed"
    stage = Stage.ROCM_VERSION
    explanation = "The code was written for an earlier ROCm. Each major release removes and changes parts of HIP."
    examples = (
        Failure(
            "A renamed member",
            "#include <hip/hip_runtime.h>\n"
            "int kind_of(hipPointerAttribute_t of) { return of.memoryType; } // <- here\n",
            becomes="return of.type;",
            hip="6.2",
        ),
        Failure(
            "A project's own *_sync macro, which rewrites HIP 7's header",
            """
            #define __any_sync(mask, vote) __any(vote) // <- here
            #include <hip/hip_runtime.h>
            __global__ void vote(int *cell) { *cell = __any_sync(~0ull, *cell); }
            """,
            hip="7.1",
            becomes="#include <hip/hip_version.h>\n#if HIP_VERSION_MAJOR < 7\n#define __any_sync",
        ),
        Failure(
            "A 32-bit mask",
            """
            #include <hip/hip_runtime.h>
            __global__ void pass(int *cell, unsigned lanes) { *cell = __shfl_sync(lanes, *cell, 0); } // <- here
            """,
            hip="7.1",
        ),
        Failure(
            "A member of the project's own class",
            """
            struct Buffer { int kind; };
            int kind_of(Buffer of) { return of.memoryType; }
            """,
            log="main.cu:2:36: error: no member named 'memoryType' in 'Buffer'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        quoted = error.diagnostic.place.excerpt if error.diagnostic.place else ""
        for change in _CHANGES:
            if re.search(change.error, f"{error.diagnostic.full_text}\n{quoted}"):
                found = match_in_frames(context, error, change.old) if change.old else None
                edits = (found[0].edit(*found[1].span(), change.new),) if found else ()
                fix = (
                    Fix(f"Use {change.new}: {change.message}", Safety.REVIEW, edits, look_at=change.advice)
                    if edits
                    else None
                )
                return self.finding(error.location, change.message, fix, advice=change.advice)
        return self._own_macro(error, context) if error.is_in_library else None

    def _own_macro(self, error: BuildError, context: Context) -> Finding | None:
        """The errors are in HIP's header, and need not name the macro."""
        in_header = any(each.frame.path.endswith(_SYNC_HEADER) for each in error.frames)
        including = (each.location.path for each in error.frames if each.location)
        for source in context.sources(context.graph.closure(including)) if in_header else ():
            for directive, macro in (each for each in macros_of(source) if re.fullmatch(WARP_FUNCTION, each[1].name)):
                if not source.code.endswith(f"{_BEFORE_HIP_7}{source.newline}", 0, directive.start):
                    edits = guard_lines(
                        source, directive.start, directive.end, f"#include <hip/hip_version.h>\n{_BEFORE_HIP_7}"
                    )
                    look_at = "HIP 7's own function demands a 64-bit mask that names every lane taking part."
                    fix = Fix(f"Leave {macro.name} to HIP 7", Safety.REVIEW, edits, look_at=look_at) if edits else None
                    message = f"the macro {macro.name} collides with HIP 7's function"
                    return self.finding(source.location(directive.start), message, fix)
        return None
