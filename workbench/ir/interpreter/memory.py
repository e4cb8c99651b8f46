"""The interpreter's memory. Whatever is read from a buffer before it is written is made up, from its address."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from workbench.ir.interpreter.values import MADE_UP_SIZE, Value, from_bits, scrambled, to_bits
from workbench.ir.types import bits_of, is_float

REGION_BITS = 40
_START = 1 << REGION_BITS - 1  # of a region's object, so that a negative index stays in the region
_FIRST_MADE_UP_REGION = 2**12
_PRIVATE_BITS = 24  # each thread's part of a private region


class Space(Enum):
    BUFFER = auto()
    ARGUMENT = auto()  # a structure that the kernel is given
    SHARED = auto()
    PRIVATE = auto()


@dataclass(frozen=True)
class Region:
    space: Space
    size: int | None = None


_UNKNOWN_BUFFER = Region(Space.BUFFER)


def offset_of(address: int) -> int:
    return address % (1 << REGION_BITS) - _START


def made_up_pointer(seed: int) -> int:
    return (_FIRST_MADE_UP_REGION + scrambled(seed) % 65536 << REGION_BITS) + _START


@dataclass(frozen=True)
class Inputs:
    """By default they are positive and seldom equal."""

    landmarks: Sequence[float] = ()  # instead, runs of values around these, so that tests of them come out both ways
    has_extremes_high: bool = False  # the least and the greatest are in the upper 32 of each 64 elements

    def at(self, address: int, type: str) -> Value:
        if type.startswith("ptr"):
            return made_up_pointer(address)
        bits, draw = bits_of(type), scrambled(address)
        if self.has_extremes_high and address // max(bits // 8, 1) % 64 < 32:
            return (draw % 509 + 256) / 256 if is_float(type) else (draw % 61 + 32) % 2**bits
        if not self.landmarks:
            return (draw % 1021 + 1) / 256 if is_float(type) else draw % 127 % 2**bits
        if draw % 16:
            draw = scrambled(address // (4 * max(bits, 8)))
        value = self.landmarks[(draw >> 8) % len(self.landmarks)] + (draw >> 20) % 3 - 1
        return float(value) if is_float(type) else int(value) % 2**bits


class Memory:
    def __init__(self, inputs: Inputs, leftover: int) -> None:
        """`leftover` is what shared memory holds before it is written."""
        self._inputs = inputs
        self._leftover = leftover
        self._regions: list[Region] = [_UNKNOWN_BUFFER]
        self._words: dict[int, int] = {}

    def allocate(self, region: Region) -> int:
        self._regions.append(region)
        return (len(self._regions) - 1 << REGION_BITS) + _START

    def allocate_private(self, size: int, threads: int) -> list[int]:
        start = self.allocate(Region(Space.PRIVATE, size))
        return [start + (thread << _PRIVATE_BITS) for thread in range(threads)]

    def region_at(self, address: int) -> Region:
        number = address >> REGION_BITS
        return self._regions[number] if number < len(self._regions) else _UNKNOWN_BUFFER

    def is_outside(self, address: int) -> bool:
        region, offset = self.region_at(address), offset_of(address)
        if region.space is Space.PRIVATE:
            offset %= 2**_PRIVATE_BITS
        return region.size is not None and not 0 <= offset < region.size

    def is_written(self, address: int) -> bool:
        return address >> 2 in self._words

    def forget_shared(self) -> None:
        words = self._words.items()
        self._words = {word: bits for word, bits in words if self.region_at(word << 2).space is not Space.SHARED}

    def load(self, address: int, type: str) -> Value:
        """Of a scalar that is aligned."""
        if (word := self._words.get(address >> 2)) is None:
            return self._unwritten(address, type)
        if (bits := bits_of(type)) > 32:
            word |= self._words.get((address >> 2) + 1, 0) << 32
        return from_bits(type, (word >> 8 * (address & 3)) % (1 << bits))

    def _unwritten(self, address: int, type: str) -> Value:
        space = self.region_at(address).space
        if space is Space.BUFFER or type.startswith("ptr"):
            return self._inputs.at(address, type)
        value = MADE_UP_SIZE if space is Space.ARGUMENT else self._leftover
        return float(value) if is_float(type) else value % (1 << bits_of(type))

    def store(self, address: int, type: str, value: Value) -> None:
        index, bits, stored = address >> 2, max(bits_of(type), 8), to_bits(type, value)
        if bits < 32:
            shift = 8 * (address & 3)
            stored = self._words.get(index, 0) & ~((1 << bits) - 1 << shift) | stored << shift
        elif bits > 32:
            self._words[index + 1] = (stored >> 32) % 2**32
        self._words[index] = stored % 2**32
