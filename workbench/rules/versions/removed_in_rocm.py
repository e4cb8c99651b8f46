import re
from dataclasses import dataclass

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.locating import match_in_frames, position_of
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
_OWN_SYNC_MACRO = re.compile(r"expanded from macro '(__\w+_sync|__syncwarp|__activemask)'")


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
            log="main.cu:2:51: error: no member named 'memoryType' in 'hipPointerAttribute_t'\n",
            becomes="return of.type;",
            hip="5.7",
        ),
        Failure(
            "A project's own *_sync macro, which rewrites HIP 7's header",
            """
            #define __any_sync(mask, vote) __any(vote) // <- here
            #include <hip/hip_runtime.h>
            __global__ void vote(int *cell) { *cell = __any_sync(~0ull, *cell); }
            """,
            log=(
                "In file included from main.cu:2:\n"
                "/opt/rocm/include/hip/amd_detail/amd_warp_sync_functions.h:160:5: error: redefinition of '__any'\n"
                "main.cu:1:32: note: expanded from macro '__any_sync'\n"
            ),
            becomes="#include <hip/hip_version.h>\n#if HIP_VERSION_MAJOR < 7\n#define __any_sync",
        ),
        Failure(
            "A 32-bit mask",
            "__global__ void pass(int *cell) { *cell = __shfl_sync(0xffffffff, *cell, 0); } // <- here\n",
            log=(
                "/opt/rocm/include/hip/amd_detail/amd_warp_sync_functions.h:270:7: error: "
                "static assertion failed due to "
                "requirement 'sizeof(unsigned int) == 8': The mask must be a 64-bit integer.\n"
                "main.cu:1:43: note: in instantiation of function template specialization "
                "'__shfl_sync<unsigned int, int>' requested here\n"
            ),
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
        for each in error.frames:
            macro, position = _OWN_SYNC_MACRO.match(each.frame.message), position_of(context, each.location)
            if macro and position and (directive := position.source.directive_at(position.offset)):
                opening = "#include <hip/hip_version.h>\n#if HIP_VERSION_MAJOR < 7"
                edits = guard_lines(position.source, directive.start, directive.end, opening)
                look_at = "HIP 7's own function demands a 64-bit mask that names every lane taking part."
                fix = Fix(f"Leave {macro[1]} to HIP 7", Safety.REVIEW, edits, look_at=look_at) if edits else None
                return self.finding(each.location, f"the macro {macro[1]} collides with HIP 7's function", fix)
        return None
