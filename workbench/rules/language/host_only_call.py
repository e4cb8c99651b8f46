import re

from workbench.cxx.conditions import branches_around
from workbench.cxx.functions import Function
from workbench.cxx.macros import macros_of
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.execution_spaces import Head, declarations_of, for_both_sides, is_destructor
from workbench.rules.api.locating import definitions_of, function_at
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import HOST_FROM_DEVICE, runtime_call_on_device
from workbench.toolchain.diagnostic import Step

_HOST_FUNCTION = re.compile(r"reference to __host__ function '(.+?)' in|calling a __host__ function\W+([\w:]+)")
_ONLY_ON_DEVICE = "call to __device__ function from __host__ function"
_FOR_GPU_COMPILERS = "#if defined(__CUDACC__) || defined(__HIPCC__)\n"


class HostOnlyCall(Rule):
    name = "host-only-call"
    title = "Host functions called on the device, and the reverse"
    commit_title = "Compile functions for the side that calls them"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "A function without __device__ exists only on the host. nvcc lets some such calls pass with a warning, and "
        "hipcc defines neither __CUDACC__ nor __CUDA_ARCH__, on which macros for the attribute often depend."
    )
    examples = (
        Failure(
            "A plain function",
            """
            #include <hip/hip_runtime.h>
            inline int square(int side);
            inline int square(int side) { return side * side; } // <- here
            __global__ void areas(int *sides) { *sides = square(*sides); }
            """,
            becomes="__host__ __device__ inline int square(int side);\n__host__ __device__ inline",
        ),
        Failure(
            "One that g++ reads too",
            '#include <hip/hip_runtime.h>\n#include "square.h"\n__global__ void areas(int *n) { *n = square(*n); }\n',
            files={
                "square.h": "inline int square(int n) { return n * n; } // <- here\n",
                "a.cpp": '#include "square.h"\n',
            },
            becomes="#ifdef __HIP__\n__host__ __device__\n#endif\ninline int square",
        ),
        Failure(
            "An attribute macro that depends on nvcc",
            """
            #include <hip/hip_runtime.h>
            #ifdef __CUDA_ARCH__ // <- here
            #define BOTH __host__ __device__
            #else
            #define BOTH
            #endif
            BOTH inline int square(int side) { return side * side; }
            __global__ void areas(int *sides) { *sides = square(*sides); }
            """,
            becomes=_FOR_GPU_COMPILERS + "#define BOTH __host__",
        ),
        Failure(
            "The reverse: a constructor for the device, which a template calls on the host",
            """
            #include <hip/hip_runtime.h>
            struct Weight { float value; __device__ Weight(float given) : value(given) {} }; // <- here
            template <class T> T made(float value) { return T(value); }
            Weight one() { return made<Weight>(1); }
            """,
            becomes="__host__ __device__ Weight(float given)",
        ),
        Failure(
            "A call that fits on neither side",
            "#include <hip/hip_runtime.h>\nint square(int side);\n__device__ int area() { return square(); }\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if runtime_call_on_device(error):
            return None  # CUDA has it there, so the rule device-launch explains it
        named = _HOST_FUNCTION.search(error.message)
        rivals = [each for each in error.steps(Step.CANDIDATE) if HOST_FROM_DEVICE.search(each.frame.message)]
        if not (named or rivals):
            return self._device_only(error, context)
        name = (named[1] or named[2]) if named else "".join(re.findall(r"'(.+?)'", error.message)[:1])
        declared = [*rivals, *(each for each in error.steps(Step.NOTE) if "declared here" in each.frame.message)]
        message = f"{name} is a host function, called from device code"
        if declared and not any(each.location for each in declared):
            advice = (
                "It is a library's, so call its device counterpart (fminf for std::min), or pass in what it computes."
            )
            return self.finding(error.location, message, advice=advice, subject=name)
        location = next((each.location for each in declared if each.location), None)
        around = function_at(context, location)
        defined = [*([around] if around else []), *definitions_of(context, name, error)]
        found = next((each for each in defined if is_destructor(*each) == name.startswith("~")), None)
        call = [Related(error.location, "called here")] if error.location else []
        if found is None:
            return self.finding(location or error.location, message, related=call, subject=name)
        place, fix = _attribute_macro(context, *found) or _add_attributes(context, *found)
        return self.finding(place, message, fix, related=call, subject=name)

    def _device_only(self, error: BuildError, context: Context) -> Finding | None:
        """In a template, nvcc lets the host call a device function, such as a constructor that it inlines."""
        rivals = (each for each in error.steps(Step.CANDIDATE) if _ONLY_ON_DEVICE in each.frame.message)
        found = next(filter(None, (function_at(context, each.location) for each in rivals)), None)
        if found is None:
            return None
        place, fix = _add_attributes(context, *found, side="host")
        call = [Related(error.location, "called here")] if error.location else []
        return self.finding(place, f"{found[1].name} is a device function, called on the host", fix, related=call)


def _attribute_macro(context: Context, source: SourceFile, function: Function) -> tuple[Location, Fix] | None:
    words = set(re.findall(r"\w+", source.code[function.start : function.name_at]))
    for other in context.sources(context.graph.closure(context.graph.dependents([source.path]))):
        for directive, macro in macros_of(other):
            if "__device__" not in macro.body or macro.name not in words:
                continue
            for branch in branches_around(other, directive.start):
                tested = set(re.findall(r"\w+", branch.condition)) - {"defined"}
                if tested <= {"__CUDA_ARCH__", "__CUDACC__", "__NVCC__"} and "!" not in branch.condition:
                    edit = other.edit(branch.opening.start, branch.opening.end, _FOR_GPU_COMPILERS)
                    look_at = "Everything in this branch then applies to hipcc too, in both its passes."
                    fix = Fix(f"Define {macro.name} for hipcc too", Safety.REVIEW, (edit,), look_at=look_at)
                    return other.location(branch.opening.start), fix
    return None


def _add_attributes(
    context: Context, source: SourceFile, function: Function, side: str = "device"
) -> tuple[Location, Fix | None]:
    """clang wants the same attributes on every declaration."""
    edits = for_both_sides([Head.at(source, function.name_at), *declarations_of(source, function, context)], context)
    look_at = f"All that it calls must exist on the {side} too, and only GPU compilers may read these lines."
    name = "~" * is_destructor(source, function) + function.name
    fix = Fix(f"Compile {name} for the {side} too", Safety.REVIEW, edits, look_at=look_at) if edits else None
    return source.location(function.name_at), fix
