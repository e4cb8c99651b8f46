"""Writes the CUDA programs that call the functions: one that is only compiled, and one that prints their results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.conformance.declarations import INCLUDES, Function
from tools.conformance.inputs import POSITIONS, Layout, layout_of, offset_of, table

_CALLS_IN_A_KERNEL = 150
_KERNELS_IN_A_FILE = 4
# They give no fixed result, or nvcc no longer compiles them for a GPU that could be asked.
_NOT_RUN = re.compile(r"clock|printf|nanf?\Z|__pm\d|__cluster|cuda|(?:__)?(?:any|all|ballot)\Z")
# Arguments that may not have just any value, by their positions.
_FIXED = {
    r"__shfl\w*_sync": {0: "0xffffffffu", 3: "16"},
    r"__\w+_sync": {0: "0xffffffffu"},
    r"[jy]nf?": {0: "each.number % 6"},
    r"r?normf?": {0: "3"},
    r"__fns": {1: "each.number % 32u"},
    r"__nv_cvt_\w+_to_e8m0(?:x2)?": {2: "each.number % 3 ? cudaRoundZero : cudaRoundPosInf"},
}
_NEVER_FUSED = re.compile(r"__[fdh](?:add|sub|mul)2?_rn")
_MAKEFILE = """\
app: $(patsubst %.cu,%.o,$(wildcard *.cu))
\tnvcc -arch=sm_90 -o $@ $^

%.o: %.cu
\tnvcc -arch=sm_90 -std=c++17 -w -c $<
"""


def expression(function: Function, arguments: Sequence[str]) -> str:
    sign = function.name.removeprefix("operator")
    if sign == function.name:
        return f"{function.name}({', '.join(arguments)})"
    if len(arguments) == 1:
        return f"{sign}{arguments[0]}"
    return f"{arguments[0]}{sign}" if sign in ("++", "--") else f"{arguments[0]} {sign} {arguments[1]}"


def compiled_calls(functions: Sequence[Function]) -> str:
    """After the includes, a line for each."""
    lines = []
    for number, function in enumerate(functions):
        names = [f"a{position}" for position in range(len(function.parameters))]
        parameters = ", ".join(map("{} {}".format, function.parameters, names))
        lines.append(f"__device__ void call_{number}({parameters}) {{ (void)({expression(function, names)}); }}\n")
    return INCLUDES + "".join(lines)


@dataclass(frozen=True)
class Call:
    function: Function
    pattern: str = ""  # an expression around it, of which f is the function

    def __str__(self) -> str:
        return f"{self.function} in {self.pattern}" if self.pattern else str(self.function)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.function.parameters + self.function.parameters[:1] * bool(self.pattern)

    @property
    def outputs(self) -> list[Layout]:
        """Its result, and then what it may have written."""
        written = (each for each in self.parameters if each.endswith(("*", "&")) and not each.startswith("const"))
        return [layout for each in (self.function.result, *written) if (layout := layout_of(each))]


def calls_of(functions: Sequence[Function]) -> Iterator[Call]:
    for function in functions:
        types = [*function.parameters, *[function.result] * (function.result != "void")]
        is_plain = all(map(layout_of, types)) and len(function.parameters) <= POSITIONS
        if is_plain and Call(function).outputs and not _NOT_RUN.match(function.name):
            yield Call(function)
        if _NEVER_FUSED.fullmatch(function.name):
            yield Call(function, "f(a, b) + c" if "mul" in function.name else "f(a * b, c)")


def _statements(call: Call) -> Iterator[str]:
    function, names = call.function, "abcd"[: len(call.parameters)]
    fixed = next((each for pattern, each in _FIXED.items() if re.fullmatch(pattern, function.name)), {})
    kept = []
    for position, type in enumerate(call.parameters):
        layout, name, plain = layout_of(type), names[position], type.removeprefix("const ").rstrip("*& ")
        assert layout is not None
        offset = offset_of(layout.kind, position)
        if type.startswith("const"):  # __ldg may not read what its kernel has written
            yield f"{type} {name} = &each.argument<{plain}>({offset});"
        elif type.endswith(("*", "&")):
            star = "*" * type.endswith("&")
            yield f"{type} {name} = {star}each.cell<{plain}>({position % 2}, {offset});"
            kept.append(f"{'*' * (not star)}{name}")
        else:
            yield f"const {type} {name} = {fixed.get(position, f'each.argument<{type}>({offset})')};"
    called = call.pattern.replace("f(", f"{function.name}(") or expression(function, list(names))
    yield f"{called};" if function.result == "void" else f"const {function.result.rstrip('& ')} result = {called};"
    for index, value in enumerate(["result"] * (function.result != "void") + kept):
        yield f"each.keep({index}, {value});"


def _part(number: int, calls: Sequence[Call]) -> str:
    cases = "".join(f"    case {at}: {{ {' '.join(_statements(call))} break; }}\n" for at, call in enumerate(calls))
    rows = "".join(f'    {{"{call}", {", ".join(str(each.size) for each in call.outputs)}}},\n' for call in calls)
    return (
        f"__global__ void kernel_{number}(const unsigned char *inputs, Slot *cells, unsigned char *records) {{\n"
        f"  const Case each = own_case(inputs, cells, records);\n  switch (blockIdx.y) {{\n{cases}  }}\n}}\n"
        f"bool part_{number}() {{\n  return run(kernel_{number}, {{\n{rows}  }});\n}}\n"
    )


def project(calls: Sequence[Call]) -> dict[str, bytes]:
    """Its files. `make && ./app` prints the results."""
    starts = range(0, len(calls), _CALLS_IN_A_KERNEL)
    parts = [_part(number, calls[start : start + _CALLS_IN_A_KERNEL]) for number, start in enumerate(starts)]
    texts = {
        f"calls_{start}.cu": f'{INCLUDES}#include "harness.cuh"\n{"".join(parts[start : start + _KERNELS_IN_A_FILE])}'
        for start in range(0, len(parts), _KERNELS_IN_A_FILE)
    }
    names = [f"part_{number}()" for number in range(len(parts))]
    texts["calls_0.cu"] += f"bool {', '.join(names)};\nint main() {{ return !({' && '.join(names)}); }}\n"
    texts |= {"Makefile": _MAKEFILE, "harness.cuh": Path(__file__).with_name("harness.cuh").read_text()}
    return {name: text.encode() for name, text in texts.items()} | {"inputs.bin": table()}
