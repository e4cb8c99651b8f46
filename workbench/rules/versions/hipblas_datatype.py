import re

from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import function_at, position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_WANTS_OWN = re.compile(r"from '(?:const )?hip(?:DataType|blasComputeType_t)'.* to 'hipblasDatatype_t'")
_OWN_IS_GONE = re.compile(r"(?:unknown type name|undeclared identifier) '(?:hipblasDatatype_t|HIPBLAS_[RC]_\d+[FBIU])'")
_RUNTIMES = re.compile(r"\bhipDataType\b|\bHIP_([RC])_(\d+)(BF|[FIU])\b")
_OWN = re.compile(r"\bhipblasDatatype_t\b|\bHIPBLAS_([RC])_(\d+)([FBIU])\b")
_NO_CAST = "The two enums have different values, so a cast would compile and compute something else."


class HipblasDatatype(Rule):
    name = "hipblas-datatype"
    title = "hipBLAS's data types"
    stage = Stage.ROCM_VERSION
    explanation = (
        "Up to ROCm 6, hipBLAS's Ex functions take its own hipblasDatatype_t (HIPBLAS_R_32F). ROCm 7 removed it, and "
        "takes the runtime's hipDataType (HIP_R_32F), with a hipblasComputeType_t for the arithmetic."
    )
    examples = (
        Failure(
            "The runtime's type on ROCm 5",
            """
            #include <hipblas/hipblas.h>
            #include <hip/library_types.h>
            const hipDataType kind = HIP_R_32F; // <- here
            hipblasStatus_t scale(hipblasHandle_t blas, float *by, float *cells) {
              return hipblasScalEx(blas, 8, by, kind, cells, kind, 1, kind);
            }
            """,
            becomes="const hipblasDatatype_t kind = HIPBLAS_R_32F;",
            hip="5.7",
            needs="hipblas/hipblas.h",
        ),
        Failure(
            "hipBLAS's own type on ROCm 7",
            "#include <hip/library_types.h>\nconst hipblasDatatype_t kind = HIPBLAS_R_16F; // <- here\n",
            becomes="const hipDataType kind = HIP_R_16F;",
        ),
        Failure(
            "The runtime's type, misspelt",
            """
            #include <hip/library_types.h>
            const hipDatatype kind = HIP_R_16F;
            """,
            log=(
                "main.cu:2:7: error: unknown type name 'hipDatatype'; did you mean 'hipDataType'?\n"
                "/usr/include/hip/library_types.h:37:3: note: 'hipDataType' declared here\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        wants_own = _WANTS_OWN.search(error.diagnostic.full_text) is not None
        position = position_of(context, error.location)
        if not (wants_own or _OWN_IS_GONE.search(error.message)):
            return None
        message = (
            "this hipBLAS takes hipblasDatatype_t, not hipDataType"
            if wants_own
            else "this ROCm has no hipblasDatatype_t"
        )
        uses = list((_RUNTIMES if wants_own else _OWN).finditer(position.source.code)) if position else []
        if position is None or not uses:
            return self.finding(error.location, message, advice=_NO_CAST)
        source, function = position.source, function_at(context, error.location)
        near = [use for use in uses if function and function[1].start <= use.start() < function[1].end] or uses
        edits = tuple(_other_spelling(source, use) for use in uses)
        look_at = "This suits the release that failed. " + (
            "" if wants_own else "A compute type is HIPBLAS_COMPUTE_32F there."
        )
        fix = Fix(
            f"Use {'hipblasDatatype_t' if wants_own else 'hipDataType'} with hipBLAS",
            Safety.REVIEW,
            edits,
            look_at=look_at.strip(),
        )
        call = [Related(error.location, "passed here")] if error.location and wants_own else []
        return self.finding(source.location(near[0].start()), message, fix, advice=_NO_CAST, related=call)


def _other_spelling(source: SourceFile, use: re.Match[str]) -> Edit:
    if use.re is _RUNTIMES:
        return source.edit(*use.span(), f"HIPBLAS_{use[1]}_{use[2]}{use[3][0]}" if use[1] else "hipblasDatatype_t")
    return source.edit(*use.span(), f"HIP_{use[1]}_{use[2]}{use[3].replace('B', 'BF')}" if use[1] else "hipDataType")
