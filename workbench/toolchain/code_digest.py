"""Tells whether two code objects hold the same code. clang orders relocatable template kernels anew in each build."""

import re
import struct
from collections.abc import Mapping
from itertools import pairwise

from workbench.text.file import digest

SECTIONS = (b".text", b".rodata", b".data", b".symtab", b".strtab")

_SYMBOL = struct.Struct("<IB3xQ8x")  # its name's offset, its type and its address
_FUNCTION = 2
_DESCRIPTOR = struct.Struct("<16sq40s")  # a kernel's. In the middle is the distance from there to its code
_PADDING = (b"\0\0\0\0", b"\0\0\x80\xbf", b"\0\0\x9f\xbf")  # also s_nop and s_code_end
# s_getpc_b64 of GFX9, 10 or 11, then s_add_u32 and s_addc_u32 with the two halves of a distance.
_RELATIVE_ADDRESS = re.compile(rb"(\x00[\x1c\x1f\x47].\xbe)(.\xff.\x80)(....)(.\xff.\x82)(....)", re.DOTALL)


def _hashed(value: object) -> str:
    return digest(repr(value))


def _unpadded(text: bytes, start: int, end: int) -> bytes:
    while text.endswith(_PADDING, start, end):
        end -= 4
    return text[start:end]


def digest_of(sections: Mapping[bytes, bytes], addresses: Mapping[bytes, int]) -> str:
    """Of instructions, kernel descriptors and constants. Names and debugging information differ in each build.

    `addresses` says where each section starts once it is loaded.
    """
    text, rodata, data, symbols, names = (sections.get(each, b"") for each in SECTIONS)
    text_at, rodata_at = addresses.get(b".text", 0), addresses.get(b".rodata", 0)
    starts, descriptors, constants = {0, len(text)}, {}, bytearray(rodata)
    for name_at, kind, address in _SYMBOL.iter_unpack(symbols):
        if kind & 0xF == _FUNCTION and 0 <= address - text_at < len(text):
            starts.add(address - text_at)
        elif names.endswith(b".kd", name_at, names.find(0, name_at)) and 0 <= (at := address - rodata_at) < len(rodata):
            sizes, distance, settings = _DESCRIPTOR.unpack_from(rodata, at)
            descriptors[address + distance] = sizes, settings
            _DESCRIPTOR.pack_into(constants, at, b"", 0, b"")
    functions = {text_at + start: _unpadded(text, start, end) for start, end in pairwise(sorted(starts))}
    bodies = {start: _hashed(_RELATIVE_ADDRESS.sub(rb"\1\2\4", code)) for start, code in functions.items()}

    def target(start: int, found: re.Match[bytes]) -> object:
        """A function by its instructions, and data by its place in a section."""
        address = start + found.end(1) + int.from_bytes(found[3] + found[5], "little", signed=True)
        return bodies.get(address) or min(
            ((address - at, name) for name, at in addresses.items() if at <= address), default=address
        )

    parts = (
        [bodies[start], descriptors.get(start), *(target(start, each) for each in _RELATIVE_ADDRESS.finditer(code))]
        for start, code in functions.items()
    )
    return _hashed([sorted(map(_hashed, parts)), constants, data])
