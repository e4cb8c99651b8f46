"""Reads the device code out of programs, libraries and objects."""

import mmap
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgpack

from workbench.toolchain.bundles import is_binary
from workbench.toolchain.code_digest import SECTIONS, digest_of

_AMD_ELF = re.compile(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\x00", re.DOTALL)  # 64 bits, for HSA, on an AMD GPU
_SECTION = struct.Struct("<I12xQQQ")  # its name's offset, its address, its own offset, and its size
_NOTE = struct.Struct("<III")  # the sizes of its owner's name and of its content, and its type
_METADATA_NOTE = 32


@dataclass(frozen=True)
class CodeObject:
    """One ELF file for a GPU."""

    content: bytes
    sections: dict[bytes, bytes]
    addresses: dict[bytes, int]  # of each section that is loaded

    @property
    def digest(self) -> str:
        return digest_of(self.sections, self.addresses)

    @property
    def metadata(self) -> dict[str, Any]:
        """As LLVM's "User Guide for AMDGPU Backend" describes it."""
        notes, at = self.sections.get(b".note", b""), 0
        while at < len(notes):
            owner_size, size, kind = _NOTE.unpack_from(notes, at)
            start = at + _NOTE.size + owner_size + -owner_size % 4
            if kind == _METADATA_NOTE:
                return dict(msgpack.unpackb(notes[start : start + size], unicode_errors="surrogateescape"))
            at = start + size + -size % 4
        return {}


@dataclass
class DeviceCode:
    holders: dict[str, str] = field(default_factory=dict)  # by each code object's digest, a file that has it
    strings: set[bytes] = field(default_factory=set)

    def names_file(self, name: str) -> bool:
        """As an assertion does, which then holds its line's number too."""
        return any(each.endswith(name.encode()) for each in self.strings)


@contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        yield content


def _code_object_at(content: mmap.mmap, start: int) -> CodeObject:
    (table,) = struct.unpack_from("<Q", content, start + 40)
    size, count, names_index = struct.unpack_from("<HHH", content, start + 58)
    headers = [_SECTION.unpack_from(content, start + table + size * index) for index in range(count)]
    sections, addresses = {}, {}
    for name_at, address, offset, length in headers:
        first = start + headers[names_index][2] + name_at
        if (name := content[first : content.find(b"\0", first)]) in (*SECTIONS, b".note"):
            sections[name] = content[start + offset : start + offset + length]
        if address:
            addresses[name] = address
    return CodeObject(content[start : start + table + size * count], sections, addresses)  # linkers put that table last


def code_objects_in(path: Path) -> list[CodeObject]:
    """Relocatable code counts once it is linked, and compressed code not at all."""
    found = []
    if is_binary(path):
        with mapped(path) as content:
            for start in [each.start() for each in _AMD_ELF.finditer(content)]:
                with suppress(struct.error, IndexError):  # data that only looks like a header
                    found.append(_code_object_at(content, start))
    return [each for each in found if each.sections.get(b".text")]


def device_code_in(files: Iterable[tuple[str, Path]]) -> DeviceCode:
    """Each file comes with its name."""
    code = DeviceCode()
    for name, path in files:
        for each in code_objects_in(path):
            code.holders.setdefault(each.digest, name)
            code.strings.update(re.findall(rb"[ -~]{3,}", each.sections.get(b".rodata", b"")))
    return code
