import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import provide_everywhere
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import FFT_PLANS

_INTEGER = re.compile(r"['‘](?:const |unsigned |long )*(?:int|long)\b")


class IntegerPlan(Rule):
    name = "integer-plan"
    title = "FFT plans that are used as numbers"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "`cufftHandle` is an `int`, so programs store it as one, or set it to -1. hipFFT's handle is a pointer, which "
        "no `int` can hold. The fix gives the whole AMD build numbers again, and keeps the pointers in a table. "
        "A converted port has no such fix: there, give each variable that holds a plan the type `hipfftHandle`."
    )
    examples = (
        Failure(
            "A plan that is kept in an int",
            """
            #include <cufft.h>
            int kept = -1;
            void prepare() { cufftPlan1d(&kept, 64, CUFFT_C2C, 1); } // <- here
            void finish() { cufftDestroy(kept); }
            auto *const make_plan = &cufftPlan1d;
            """,
            files={
                "Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -Ihip_compat -c main.cu\n",
                "hip_compat/cuda_to_hip.h": "#pragma once\n",
                "hip_compat/cufft.h": """
                    #include "cuda_to_hip.h"
                    #include <hipfft/hipfft.h>
                    #define cufftPlan1d hipfftPlan1d
                    #define cufftDestroy hipfftDestroy
                    #define CUFFT_C2C HIPFFT_C2C
                """,
            },
            becomes='#include "fft_plans.h"',
            needs="hipfft/hipfft.h",
        ),
        Failure(
            "Another pointer that is given a number",
            "float *cells = 1;\n",
            log="main.cu:1:8: error: cannot initialize a variable of type 'float *' with an rvalue of type 'int'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        said = [error.message, *(each.frame.message for each in error.frames[:3])]
        source = context.tree.get(error.location.path) if error.location else None
        if source is None or not any("hipfftHandle" in each and _INTEGER.search(each) for each in said):
            return None
        fix = provide_everywhere(source, FFT_PLANS, context)
        return self.finding(error.location, "cuFFT's plan is an int, and hipFFT's is a pointer", fix)
