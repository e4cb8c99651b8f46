import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding, may_be_on_device
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.optional_parts import without
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import runtime_call_on_device


class DeviceLaunch(Rule):
    name = "device-launch"
    title = "Launches from device code"
    stage = Stage.UNSUPPORTED
    symptom = r"reference to (?:__global__ function .*|.*'__hipPushCallConfiguration') in __(?:global|device)__"
    keywords = ("<<<", "GGL")
    explanation = (
        "HIP has no dynamic parallelism. Launch the inner kernel from the host, with a list of the work that the outer "
        "one has found, or make it a __device__ function."
    )
    examples = (
        Example(
            "A kernel that launches itself",
            """
            __global__ void split(int depth) { if (depth) split<<<2, 1>>>(depth - 1); } // <- here
            void start() { split<<<1, 1>>>(3); }
            """,
        ),
        Failure(
            "In a template",
            """
            #include <hip/hip_runtime.h>
            template <class T> __global__ void leaf(T) {}
            template <class T> __global__ void root(T cell) { leaf<T><<<1, 1>>>(cell); } // <- here
            void start() { root<<<1, 1>>>(3); }
            """,
            log="main.cu:3:58: error: reference to __host__ function '__hipPushCallConfiguration' in __global__ "
            "function\n",
        ),
        Failure(
            "A call of the runtime",
            """
            #include <hip/hip_runtime.h>
            __global__ void clear(int *cell) { (void)hipMemsetAsync(cell, 0, 4); } // <- here
            """,
        ),
        Example(
            "From either side, by its pass",
            """
            __global__ void leaf() {}
            __host__ __device__ void start() {
            #ifndef __CUDA_ARCH__
              leaf<<<1, 1>>>();
            #endif
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        spellings = filter(source.has_any, ("<<<", "hipLaunchKernelGGL"))
        for launch in (found for each in spellings for found in re.finditer(each, source.statements)):
            function = function_holding(source, launch.start()) if may_be_on_device(source, launch.start()) else None
            words = set(re.findall(r"\w+", source.code[function.start : function.name_at])) if function else set()
            is_on_device = words & {"__global__", "__device__"} and "__host__" not in words
            if is_on_device and not context.preprocessor.is_dead_on_amd(source, launch.start()):
                fix, impact = without("launches from kernels", r"CDP|DYNAMIC_?PARALLEL\w*", source, context)
                message = "HIP cannot launch a kernel from a kernel"
                yield self.finding(source.location(launch.start()), message, fix, impact=impact)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """A launch is left to the scan's finding, which may have a fix."""
        if (name := runtime_call_on_device(error)) is None or name.startswith("__"):
            return None
        message = f"HIP's runtime has no calls for kernels, such as {name}"
        return self.finding(error.location, message, subject="the device runtime")
