import re
from collections import defaultdict
from collections.abc import Iterator

from workbench.cxx.functions import device_function_at
from workbench.cxx.unit import ParsedUnit
from workbench.model import Finding, Impact, Related
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_NAME = re.compile(r"[\w.]+")
_LONG_SHIFT = "NVIDIA's GPUs shift every bit out, and clang may give any result."
_BY_WARNING = {
    "-Wshift-count-overflow": _LONG_SHIFT,
    "-Wshift-count-negative": _LONG_SHIFT,
    "-Wuninitialized": "With nvcc it tends to be zero. Clang may assume any value, and drop the work that uses it.",
    "-Warray-bounds": "What lies there differs between the vendors, and clang may drop the access.",
}


class UndefinedInKernel(Rule):
    name = "undefined-in-kernel"
    title = "GPU code whose result is undefined"
    impact = Impact.WRONG_RESULT
    explanation = (
        "C++ defines no result here, and clang warns of it. A program may have come to count on what nvcc makes of "
        "such code, and hipcc makes something else of it."
    )
    examples = (
        Example(
            "A sum that starts from nothing, and a mask of all 32 bits",
            """
            #include <cuda_runtime.h>
            constexpr int kBits = 32;
            __global__ void add_up(unsigned *cells) {
              unsigned sum;
              for (int i = 0; i < 4; i++) sum += cells[i]; // <- here
              cells[0] = sum & ((1u << kBits) - 1); // <- here
            }
            """,
        ),
        Example(
            "Two arrays that are too small",
            """
            #include <cuda_runtime.h>
            __global__ void weigh(float *cells) {
              float weights[2] = {1, 2}, offsets[2] = {3, 4};
              cells[0] = weights[2] * weights[3]; // <- here
              cells[1] = weights[4];
              cells[2] = offsets[2]; // <- here
            }
            """,
        ),
        Example(
            "A long shift on the path that is not taken",
            """
            #include <cuda_runtime.h>
            constexpr int kBits = 32;
            __global__ void cut(unsigned *cells) { *cells &= kBits < 32 ? (1u << kBits) - 1 : ~0u; }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        for option, advice in _BY_WARNING.items():
            by_cause: dict[object, list[Related]] = defaultdict(list)
            for message, (source, offset) in unit.warnings(option):
                location = source.location(offset)
                function = device_function_at(source, location.line)
                # The host's pass may lack the lines that set a variable on the device.
                if function and not function.has_conditional_lines(source):
                    # An array that is too small is one cause, however often the function reads past it.
                    variable = _NAME.match(source.code, offset)
                    by_cause[source.path, function.start, variable[0] if variable else offset].append(
                        Related(location, message)
                    )
            for first, *others in by_cause.values():
                yield self.finding(first.location, first.message, advice=advice, related=others)
