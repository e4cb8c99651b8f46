from workbench.cxx.conditions import branches_around
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import function_at
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage


class SpecializationTarget(Rule):
    name = "specialization-target"
    title = "Specializations for the device alone"
    commit_title = "Give specializations their template's __host__ __device__"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "To clang, __host__ and __device__ are part of a function's signature, so a specialization must have the "
        "same as its template. nvcc lets them differ."
    )
    examples = (
        Failure(
            "One that only nvcc's device pass reads",
            """
            #include <hip/hip_runtime.h>
            template <class T> __host__ __device__ float toward_zero(T value);
            #if defined(__CUDA_ARCH__) || defined(__HIPCC__)
            template <> inline __device__ float toward_zero(int value) { return __int2float_rz(value); } // <- here
            #endif
            __global__ void convert(float *cell) { *cell = toward_zero(3); }
            """,
            becomes="template <> inline __host__ __device__ float toward_zero(int",
        ),
        Failure(
            "One whose types fit no template",
            "template <class T> float halved(T *value);\ntemplate <> float halved(int value) { return 0; }\n",
            log=(
                "main.cu:2:19: error: no function template matches function template specialization 'halved'\n"
                "main.cu:1:26: note: candidate template ignored: could not match 'T *' against 'int'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if "template specialization" not in error.message or "target attributes" not in error.diagnostic.full_text:
            return None
        message = "the specialization's __host__ and __device__ are not its template's"
        return self.finding(error.location, message, self._fix(error, context))

    def _fix(self, error: BuildError, context: Context) -> Fix | None:
        if (found := function_at(context, error.location)) is None:
            return None
        source, function = found
        at = source.code.find("__device__", function.start, function.name_at)
        # Elsewhere nvcc would compile the body for the host too.
        is_for_device_pass = any("__CUDA_ARCH__" in each.condition for each in branches_around(source, function.start))
        if at < 0 or "__host__" in function.head(source) or not is_for_device_pass:
            return None
        look_at = "Host code that calls it for this type does not compile."
        return Fix(self.commit_title, Safety.REVIEW, (source.edit(at, at, "__host__ "),), look_at=look_at)
