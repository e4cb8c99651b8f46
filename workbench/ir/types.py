"""The parts, sizes and alignments of types. Every pointer counts as 64 bits."""

import re
from collections.abc import Mapping

from workbench.ir.syntax import split_list

_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128}
_SEQUENCE = re.compile(r"[<\[](\d+) x (.*)[>\]]")


def is_vector(type: str) -> bool:
    return type[0] == "<" and type[1] != "{"


def is_float(type: str) -> bool:
    return type in _FLOAT_BITS


def elements_of(type: str) -> tuple[int, str]:
    """Of a vector or an array. Anything else is one of itself."""
    sequence = _SEQUENCE.fullmatch(type)
    return (int(sequence[1]), sequence[2]) if sequence else (1, type)


def with_element(type: str, element: str) -> str:
    return f"<{elements_of(type)[0]} x {element}>" if is_vector(type) else element


def bits_of(type: str) -> int:
    """Of a scalar or a vector."""
    count, element = elements_of(type)
    return count * (64 if element.startswith("ptr") else _FLOAT_BITS.get(element) or int(element[1:]))


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Types:
    def __init__(self, named: Mapping[str, str]) -> None:
        self.named = named
        self._layouts: dict[str, tuple[int, int]] = {}

    def is_aggregate(self, type: str) -> bool:
        return type[0] in "%{[" or type.startswith("<{")

    def fields_of(self, type: str) -> list[str]:
        return split_list(self.named.get(type, type).removeprefix("<").removesuffix(">")[1:-1])

    def member_of(self, type: str, index: int) -> str:
        return elements_of(type)[1] if type[0] == "[" else self.fields_of(type)[index]

    def size_of(self, type: str) -> int:
        """With the padding that an array of it has."""
        return self._layout(type)[0]

    def stored_size_of(self, type: str) -> int:
        """What a load or a store touches."""
        return self.size_of(type) if self.is_aggregate(type) else aligned(bits_of(type), 8) // 8

    def offset_of(self, type: str, index: int) -> int:
        """Of a structure's field."""
        end = start = 0
        for field in self.fields_of(type)[: index + 1]:
            start = end if self.named.get(type, type)[0] == "<" else aligned(end, self.alignment_of(field))
            end = start + self.size_of(field)
        return start

    def alignment_of(self, type: str) -> int:
        return self._layout(type)[1]

    def _layout(self, type: str) -> tuple[int, int]:
        if type not in self._layouts:
            self._layouts[type] = self._lay_out(self.named.get(type, type))
        return self._layouts[type]

    def _lay_out(self, type: str) -> tuple[int, int]:
        if type[0] == "[":
            count, element = elements_of(type)
            return count * self.size_of(element), self.alignment_of(element)
        if not self.is_aggregate(type):
            size = 1 << (self.stored_size_of(type) - 1).bit_length()
            return size, size
        end, alignment = 0, 1
        for field in self.fields_of(type):
            own = 1 if type[0] == "<" else self.alignment_of(field)
            end, alignment = aligned(end, own) + self.size_of(field), max(alignment, own)
        return aligned(end, alignment), alignment
