"""Values: an integer or a pointer is an unsigned int, a float is a float, and all else is a tuple of its members."""

import math
import struct
from collections.abc import Iterator
from typing import Any

from workbench.ir.types import Types, bits_of, elements_of, is_float, is_vector

Value = Any  # which it is follows from its type in the IR
MADE_UP_SIZE = 256  # for a count that is not known: it fills whole wavefronts and tiles, and is soon worked through

_FLOAT_FORMATS = {"half": struct.Struct("<e"), "float": struct.Struct("<f"), "double": struct.Struct("<d")}


class UnsupportedError(Exception):
    """The interpreter cannot go on."""


def signed(value: int, bits: int) -> int:
    return value - (1 << bits) if value >> (bits - 1) else value


def to_bits(type: str, value: Value) -> int:
    if is_vector(type):
        element = elements_of(type)[1]
        return sum(to_bits(element, each) << index * bits_of(element) for index, each in enumerate(value))
    if type == "bfloat":
        return to_bits("float", value) >> 16
    if not is_float(type):
        return int(value)
    try:
        return int.from_bytes(_FLOAT_FORMATS[type].pack(value), "little")
    except OverflowError:
        return to_bits(type, math.copysign(math.inf, value))


def from_bits(type: str, bits: int) -> Value:
    if is_vector(type):
        count, element = elements_of(type)
        size = bits_of(element)
        return tuple(from_bits(element, (bits >> index * size) % (1 << size)) for index in range(count))
    if type == "bfloat":
        return from_bits("float", bits << 16)
    return _FLOAT_FORMATS[type].unpack(bits.to_bytes(bits_of(type) // 8, "little"))[0] if is_float(type) else bits


def is_scalar(type: str, types: Types) -> bool:
    return not (is_vector(type) or types.is_aggregate(type))


def members_of(type: str, types: Types) -> Iterator[tuple[int, str]]:
    """Each one's offset and type."""
    if is_vector(type) or type[0] == "[":
        count, element = elements_of(type)
        return ((index * types.size_of(element), element) for index in range(count))
    return ((types.offset_of(type, index), field) for index, field in enumerate(types.fields_of(type)))


def zero_of(type: str, types: Types) -> Value:
    if is_scalar(type, types):
        return 0.0 if is_float(type) else 0
    return tuple(zero_of(member, types) for _, member in members_of(type, types))


def scrambled(number: int) -> int:
    """A hash of 32 bits that is the same in every process."""
    number = (number ^ number >> 31) * 0x9E3779B97F4A7C15 % 2**64
    return (number ^ number >> 29) * 0xBF58476D1CE4E5B9 % 2**64 >> 32
