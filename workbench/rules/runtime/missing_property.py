import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import provide_everywhere
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import DEVICE_FEATURES
from workbench.toolkit.supplies import header_text

_MEMBER = re.compile(r"no member named ['‘](\w+)")
_PORTED = {
    "Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -Ihip_compat -c main.cu\n",
    "hip_compat/cuda_to_hip.h": """
        #pragma once
        #include <hip/hip_runtime_api.h>
        #define cudaDeviceProp hipDeviceProp_t
        #define cudaGetDeviceProperties hipGetDeviceProperties
    """,
    "hip_compat/cuda_runtime.h": '#include "cuda_to_hip.h"\n',
}


class MissingProperty(Rule):
    name = "missing-property"
    title = "Device properties that HIP lacks"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "Before ROCm 6, `hipDeviceProp_t` lacks most members that CUDA added after version 4. Where one value suits "
        "all AMD GPUs, the fix adds the member as a constant. For the others, in C, and in a converted port, "
        "ask `hipDeviceGetAttribute` or give the AMD build a constant."
    )
    examples = (
        Failure(
            "Whether copies overlap with kernels",
            """
            #include <cuda_runtime.h>
            #include <algorithm>
            int copy_streams() {
              struct cudaDeviceProp gpu = {};
              cudaGetDeviceProperties(&gpu, 0);
              const int deviceOverlap = gpu.deviceOverlap, concurrentKernels = gpu.concurrentKernels; // <- here
              return deviceOverlap && concurrentKernels ? std::max(gpu.asyncEngineCount, 1) : 1;
            }
            """,
            files=_PORTED,
            becomes='#include "device_features.h"',
            hip="5.7",
        ),
        Failure(
            "A member of another type",
            "struct Card {} card;\nint overlaps = card.deviceOverlap;\n",
            log="main.cu:2:21: error: no member named 'deviceOverlap' in 'Card'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        member = _MEMBER.search(error.message) if re.search("hipDeviceProp_t|_compat_prop", error.message) else None
        if not (member and error.location and (source := context.tree.get(error.location.path))):
            return None
        is_constant = f", {member[1]}, " in header_text(DEVICE_FEATURES.file) and not (error.unit or "").endswith(".c")
        fix = provide_everywhere(source, DEVICE_FEATURES, context) if is_constant else None
        return self.finding(error.location, f"this HIP's device properties lack {member[1]}", fix, subject=member[1])
