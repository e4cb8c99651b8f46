"""Changes to a HIP program: some may break it at one width, and the others only spell it otherwise.

No change adds or removes a line. Nothing here knows which are harmless: `hipwb verify` says so.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

HELPERS_FILE = "helpers.h"
# Each is defined only where a mutant names it, in this order.
_HELPERS = {
    "GROUP": "#define GROUP 32",
    "GROUP_BITS": "#define GROUP_BITS 5",
    "kTeam": "constexpr int kTeam = 32;",
    "Sizes": "struct Sizes { enum { kRow = 32 }; static constexpr unsigned kFull = 8 * sizeof(int); };",
    "Power": "template <int N> struct Power { static constexpr int value = 2 * Power<N - 1>::value; };\n"
    "template <> struct Power<0> { static constexpr int value = 1; };",
    "team_size": "__host__ __device__ inline int team_size() { return 4 * 8; }",
    "NATIVE": "#define NATIVE warpSize",
    "native_size": "__device__ inline int native_size() { return warpSize; }",
    "Machine": "struct Machine { int size; __device__ Machine() : size(warpSize) {} };",
    "own_number": "__device__ inline unsigned own_number() { return threadIdx.x; }",
    "TID": "#define TID threadIdx.x",
    "Place": "struct Place { unsigned x = threadIdx.x; __device__ unsigned index() const { return x; } };",
    "Word": "typedef unsigned Word;",
    "Bits": "template <class T> struct Bits { T all; __device__ Bits(T given) : all(given) {} };",
    "low_word": "__device__ inline unsigned low_word(unsigned long long bits) { return bits; }",
    "Halves": "struct Halves {\n  int step;\n  __device__ Halves begin() const { return *this; }\n"
    "  __device__ Halves end() const { return {0}; }\n  __device__ int operator*() const { return step; }\n"
    "  __device__ void operator++() { step /= 2; }\n"
    "  __device__ bool operator!=(Halves other) const { return step != other.step; }\n};",
    **{
        spelled: definition
        for name in ("shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all")
        for spelled, definition in {
            name.upper(): f"#define {name.upper()}(...) __{name}(__VA_ARGS__)",
            f"via_{name}": f"template <class... T> __device__ auto via_{name}(T... a) {{ return __{name}(a...); }}",
            f"Op_{name}": f"struct Op_{name} {{\n"
            f"  template <class... T> __device__ auto operator()(T... a) const {{ return __{name}(a...); }}\n}};",
        }.items()
    },
}
_THIRTY_TWO = ("32", "GROUP", "(1 << GROUP_BITS)", "kTeam", "Sizes::kRow", "Sizes::kFull", "Power<5>::value")
_CALLED_THIRTY_TWO = (*_THIRTY_TWO, "team_size()")
_WIDTH = ("warpSize", "NATIVE", "native_size()", "Machine().size")
_DEVICE_WIDTH = r"(?<![.\w])warpSize\b"
_NUMBER_32 = r"(?<![\w.\[])32\b(?![.\]])"
_ARGUMENTS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"


@dataclass(frozen=True)
class _Change:
    name: str
    pattern: str
    replacements: Sequence[str]
    is_for_the_host: bool = False


_FAULTS = (
    _Change("32 for warpSize", _DEVICE_WIDTH, _CALLED_THIRTY_TWO),
    _Change("a mask for % warpSize", r"([\w.]+) ?% ?warpSize\b", (r"(\1 & 31)", r"(\1 & 0x1f)", r"(\1 & (GROUP - 1))")),
    _Change("a shift for / warpSize", r"([\w.]+\.x|\btid) ?/ ?warpSize\b", (r"(\1 >> 5)", r"(\1 >> GROUP_BITS)")),
    _Change("16 for half of warpSize", r"\bwarpSize ?/ ?2\b", ("16", "Power<4>::value", "(kTeam >> 1)")),
    _Change("31 for the last lane", r"\bwarpSize ?- ?1\b", ("31", "0x1f")),
    _Change("warpSize for 32", _NUMBER_32, _WIDTH),
    _Change("no width", rf"(__shfl\w*\({_ARGUMENTS}), 32\)", (r"\1)",)),
    _Change("a width", r"(__shfl\w*\([^,()]+,[^,()]+)\)", (r"\1, 32)", r"\1, kTeam)")),
    _Change(
        "a narrow ballot",
        rf"__ballot\({_ARGUMENTS}\)",
        (r"Word(\g<0>)", r"Bits<Word>(\g<0>).all", r"low_word(\g<0>)", r"(\g<0> & 0xffffffffu)"),
    ),
    _Change("32 bits counted", r"\b(__popc|__ffs|__clz)ll\b", (r"\1",)),
    _Change("a narrow 1", r"\b1[uU][lL]{1,2}(?= <<)", ("1u", "Word(1)")),
    _Change("32 on the host", r"\b\w+\.warpSize\b", _CALLED_THIRTY_TWO, is_for_the_host=True),
)
_HALVING = r"for \(int (\w+) = ([^;]+); \1 > 0; \1 (?:/= 2|>>= 1)\)"
_RESPELLINGS = (
    _Change("32", _NUMBER_32, _CALLED_THIRTY_TWO[1:]),
    _Change("the width", _DEVICE_WIDTH, _WIDTH[1:]),
    _Change("the thread", r"\bthreadIdx\.x\b", ("own_number()", "TID", "Place().index()")),
    _Change("a remainder", r"([\w.]+) ?% ?(warpSize|32)\b", (r"(\1 & (\2 - 1))", r"(\1 - \1 / \2 * \2)")),
    _Change(
        "a loop",
        _HALVING,
        (
            r"for (int \1 = (\2) * 2; \1 >>= 1;)",
            r"for (int parts = 1, \1; (\1 = (\2) / parts); parts += parts)",
            r"for (int \1 : Halves{int(\2)})",
        ),
    ),
    *(
        _Change(name, rf"\b__{name}(?=\()", (name.upper(), f"via_{name}", f"Op_{name}()"))
        for name in ("shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all")
    ),
)
_FAULT_COUNTS = (0, 1, 1, 1, 2)
_SHARE_RESPELLED = 0.4


@dataclass(frozen=True)
class Mutant:
    source: str
    helpers: str
    faults: list[str]
    fault_lines: list[int]


def _sites(change: _Change, source: str) -> list[re.Match[str]]:
    host = source.index("int main(")
    return [each for each in re.finditer(change.pattern, source) if (each.start() > host) == change.is_for_the_host]


def _changed(source: str, sites: Sequence[re.Match[str]], replacement: str) -> str:
    for site in reversed(sites):
        source = source[: site.start()] + site.expand(replacement) + source[site.end() :]
    return source


def mutant_of(seed: str, random: Random) -> Mutant:
    """The seed has its device code before `main`."""
    source, faults, lines = f'#include "{HELPERS_FILE}"\n{seed}', [], []
    for _ in range(random.choice(_FAULT_COUNTS)):
        if possible := [each for each in _FAULTS if _sites(each, source)]:
            fault = random.choice(possible)
            sites = _sites(fault, source)
            sites = sites if random.random() < 0.2 else [random.choice(sites)]
            faults.append(fault.name)
            lines += [source.count("\n", 0, each.start()) + 1 for each in sites]
            source = _changed(source, sites, random.choice(fault.replacements))
    for change in _RESPELLINGS:
        if random.random() < _SHARE_RESPELLED:
            source = _changed(source, _sites(change, source), random.choice(change.replacements))
    used = [text for name, text in _HELPERS.items() if re.search(rf"\b{name}\b", source)]
    return Mutant(source, "\n".join(["#pragma once", "#include <hip/hip_runtime.h>", *used, ""]), faults, lines)
