import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Example, Rule

# CUDA has a template for each of these; HIP declares them only for `const void *`.
_KERNEL_ARGUMENT = {
    "FuncSetAttribute": 0,
    "FuncSetCacheConfig": 0,
    "FuncSetSharedMemConfig": 0,
    "FuncGetAttributes": 1,
    "LaunchKernel": 0,
    "GetFuncBySymbol": 1,
}
_CALL = re.compile(rf"(?:cuda|hip)({'|'.join(_KERNEL_ARGUMENT)})\s*\(")
_IS_CAST = re.compile(r"reinterpret_cast|\(\s*(const\s+)?void")
_REFUSED = re.compile(
    r"matching function for call to 'hip(?s:.*)(?:from '[^']*\([^']*'[^\n]*? to|matching) 'const void \*'"
)


class KernelPointer(Rule):
    name = "kernel-pointer"
    title = "Kernel passed as const void *"
    commit_title = "Cast kernels to const void * where HIP needs it"
    symptom = r"no matching function for call to 'hip"
    explanation = (
        "CUDA overloads such calls for any kernel type. HIP takes only `const void *`, and C++ does not convert a "
        "function to that by itself. The cast is the one that CUDA's overload makes, so both compilers accept it."
    )
    examples = (
        Example(
            "A kernel, a template's instance inside a macro, and a pointer to one",
            """
            #include <cuda_runtime.h>
            #define CHECK(call) if ((call) != cudaSuccess) return false
            __global__ void blur(float *) {}
            template <class T, int Radius> __global__ void sharpen(T *) {}
            bool tune() {
              auto chosen = blur;
              cudaFuncAttributes attributes;
              CHECK(cudaFuncGetAttributes(&attributes, blur)); // <- here
              CHECK(cudaFuncSetCacheConfig(sharpen<float, 3>, cudaFuncCachePreferL1)); // <- here
              return cudaFuncSetCacheConfig(chosen, cudaFuncCachePreferShared) == cudaSuccess; // <- here
            }
            """,
            becomes="SetCacheConfig(reinterpret_cast<const void *>(sharpen<float, 3>), ",
        ),
        Example(
            "A template parameter",
            """
            #include <cuda_runtime.h>
            __global__ void blur(float *) {}
            template <class Kernel> cudaError_t tune(Kernel kernel) {
              return cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferL1); // <- here
            }
            bool tuned = tune(blur) == cudaSuccess;
            """,
            becomes="reinterpret_cast<const void *>(kernel)",
        ),
        Example(
            "The same spelling, where the type is right already",
            """
            #include <cuda_runtime.h>
            cudaError_t tune(const void *blur) { return cudaFuncSetCacheConfig(blur, cudaFuncCachePreferL1); }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        wanted = {}
        for source in context.visible_from(unit.path):
            for call in _CALL.finditer(source.code):
                for start, end in source.arguments(call.end() - 1)[_KERNEL_ARGUMENT[call[1]] :][:1]:
                    wanted[source.path, start] = source, end, source.code[call.start() : call.end(1)]
        for (path, start), cursor in unit.expressions_at(wanted):
            source, end, function = wanted[path, start]
            if _is_function(cursor) and not _IS_CAST.match(source.code, start):
                yield self._uncast(source, start, end, function)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """libclang gives no type where another argument is unknown to it, or inside some macros."""
        found = match_in_frames(context, error, _CALL.pattern) if _REFUSED.search(error.diagnostic.full_text) else None
        if found is None:
            return None
        source, call = found
        spans = source.arguments(call.end() - 1)[_KERNEL_ARGUMENT[call[1]] :][:1]
        if not spans or _IS_CAST.match(source.code, spans[0][0]):
            return None
        return self._uncast(source, *spans[0], source.code[call.start() : call.end(1)])

    def _uncast(self, source: SourceFile, start: int, end: int, function: str) -> Finding:
        kernel = " ".join(source.text[start:end].split())
        fix = Fix(
            f"Cast the kernel for {function}", Safety.SAFE, wrap(source, (start, end), "reinterpret_cast<const void *>")
        )
        return self.finding(source.location(start), f"{kernel} needs a cast to const void *", fix, subject=kernel)


def _is_function(cursor: Cursor) -> bool:
    """Or may be one, in a template."""
    kind = cursor.type.get_canonical()
    if kind.kind.name == "POINTER":
        kind = kind.get_pointee().get_canonical()
    return kind.kind.name in ("FUNCTIONPROTO", "OVERLOAD", "DEPENDENT", "UNEXPOSED")
