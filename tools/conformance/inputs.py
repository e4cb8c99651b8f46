"""The arguments that functions are called with: edge cases, ordinary values and random bits, alike on every machine."""

import hashlib
import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
CASES = 512
POSITIONS = 4  # of arguments
ELEMENTS = 4  # of a vector
SLOT_BYTES = 32

_PAIRED, _SINGLE, _ORDINARY = 16, 96, 96  # edge cases that meet each other, and those that do not; the rest is random
_FLOAT_FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}  # bits of exponent and fraction
_CHOICES = {"bool": 2, "of2": 2, "of4": 4}
_SCALARS = {
    "f16": "__half __half_raw",
    "bf16": "__nv_bfloat16 __nv_bfloat16_raw",
    "f32": "float",
    "f64": "double",
    "i8": "char signed_char",
    "u8": "uchar unsigned_char __nv_fp8_storage_t __nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8_e8m0",
    "i16": "short",
    "u16": "ushort unsigned_short",
    "i32": "int",
    "u32": "uint unsigned_int",
    "i64": "long longlong long_long",
    "u64": "ulong ulonglong unsigned_long unsigned_long_long",
    "bool": "bool",
    "of2": "__nv_saturation_t __nv_fp8_interpretation_t",
    "of4": "cudaRoundMode",
}
KINDS = list(_SCALARS)
_KIND_OF = {name: kind for kind, names in _SCALARS.items() for name in names.split()}
_COMPLEX = {"cuComplex": "float2", "cuFloatComplex": "float2", "cuDoubleComplex": "double2"}


class Layout(NamedTuple):
    kind: str
    elements: int

    @property
    def size(self) -> int:
        return self.elements * bytes_of(self.kind)


def bytes_of(kind: str) -> int:
    return {"bool": 1, "of2": 4, "of4": 4}.get(kind) or int(kind.lstrip("bfiu")) // 8


def is_float(kind: str) -> bool:
    return kind in _FLOAT_FORMATS


def layout_of(type: str) -> Layout | None:
    """Of a number or a vector, or of what a pointer or a reference leads to."""
    name = type.removeprefix("const ").rstrip("*& ").replace(" ", "_")
    name = _COMPLEX.get(name, name)
    if name in _KIND_OF:
        return Layout(_KIND_OF[name], 1)
    vector = re.fullmatch(r"(\w+?)x?([1-4])(_raw|_storage_t|_e\dm\d|)(?:_\d\da)?", name)
    kind = vector and _KIND_OF.get(vector[1] + vector[3])
    return Layout(kind, int(vector[2])) if vector and kind else None


def as_numbers(bits: Values, kind: str) -> Values:
    if kind == "bf16":
        return np.asarray(bits.astype("<u4") << 16).view("<f4")
    return np.asarray(bits.view(f"<{kind[0] if kind[0] in 'fi' else 'u'}{bytes_of(kind)}"))


def _random(seed: str) -> Values:
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * CASES), "<u8")


def _float_bits(values: Values, kind: str) -> Values:
    with np.errstate(over="ignore"):
        if kind == "bf16":
            return np.asarray(values.astype("<f4").view("<u4") >> 16)
        return values.astype(f"<f{bytes_of(kind)}").view(f"<u{bytes_of(kind)}")


def _floats(kind: str, noise: Values) -> list[Values]:
    exponent, fraction = _FLOAT_FORMATS[kind]
    least, largest = 2.0 ** (2 - 2 ** (exponent - 1)), (2 - 2.0**-fraction) * 2.0 ** (2 ** (exponent - 1) - 1)
    paired = [0, -0.0, 1, -1, 0.5, 2.5, -1.5, 3, 0.1, least, -least / 2**fraction, largest, -largest, np.inf, -np.inf]
    # Ties and limits of each narrower type.
    single = [0.25, 0.49999997, 0.75, 3.5, 127, 128, 255.5, 256, 448, 464, 480, 2049, 32767, 32768, 57344, 61440]
    single += [65504, 65519, 65520, 65536, 2**24 + 1, 2**31, 2**32, 2**53, 2**63, 2**64, 3.4028235677973366e38, 1e39]
    single += [1 + 2**-4, 1 + 2**-8, 1 + 2**-11, 1 + 2**-24, 1 + 2**-8 + 2**-40, 1 + 2**-11 + 2**-40, 2**-10, 2**-17]
    single += [2**-25, 3 * 2**-25, 2**-127, 2**-134, 2**-150, 1e-5, 1e-20, 1e20, 88.5, 100, np.pi, least / 2]
    share = (noise[:_ORDINARY] >> 11) * 2.0**-53
    ordinary = np.ldexp(2 * share - 1, (noise[:_ORDINARY] % 10).astype(int) - 3)
    groups = [*paired, np.nan], [*single, *(-each for each in single)], ordinary
    return [_float_bits(np.array(each, float), kind) for each in groups]


def _integers(kind: str, noise: Values) -> list[Values]:
    half = 2 ** (8 * bytes_of(kind) - 1)
    paired = [0, 1, 2, 3, 7, 31, 32, 33, 100, 200, -1, -2, -100, half - 1, half, half + 1]
    single = [2**power + step for power in (7, 8, 11, 15, 16, 23, 24, 25, 31, 32, 53, 54) for step in (-1, 0, 1, 3)]
    single[1::12] = [65519, 65520, 2**40 + 2**32 + 1, 2**62 + 2**54 + 1]  # they go wrong when rounded twice
    groups = paired, [*single, *(-each for each in single)], [int(each % 600) - 200 for each in noise[:_ORDINARY]]
    return [np.array([each % (2 * half) for each in group], "<u8") for group in groups]


@cache
def arguments(kind: str, position: int) -> Values:
    """The bits of each case's elements."""
    noise, cases = _random(f"{kind} {position}"), np.arange(_PAIRED**2)
    if kind in _CHOICES:
        column = noise % _CHOICES[kind]
    else:
        paired, single, ordinary = (_floats if is_float(kind) else _integers)(kind, noise)
        assert (len(paired), len(single)) == (_PAIRED, _SINGLE)
        first, second = cases % _PAIRED, cases // _PAIRED
        order = (first, second, 3 * first + 5 * second, first + 7 * second + 1)[position] % _PAIRED
        parts = paired[order], np.roll(single, 7 * position), ordinary, noise[_ORDINARY:]
        column = np.concatenate([each.astype("<u8") for each in parts])[:CASES]
    column = column.astype(f"<u{bytes_of(kind)}")
    # Each element stays among cases of its sort.
    rows = np.arange(CASES)
    return np.stack([column[rows ^ (5 * element)] for element in range(ELEMENTS)], axis=1)


def offset_of(kind: str, position: int) -> int:
    return (KINDS.index(kind) * POSITIONS + position) * CASES * SLOT_BYTES


def table() -> bytes:
    slots = (row.tobytes() for kind in KINDS for position in range(POSITIONS) for row in arguments(kind, position))
    return b"".join(slot.ljust(SLOT_BYTES, b"\0") for slot in slots)
