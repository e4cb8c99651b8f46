"""Reads the device code out of programs, libraries and objects."""

import hashlib
import mmap
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.toolchain.bundles import is_binary

_AMD_ELF = re.compile(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\x00", re.DOTALL)  # 64 bits, for HSA, on an AMD GPU
_SECTION = struct.Struct("<I20xQQ")  # its name's offset, its own, and its size
_COMPARED = (b".text", b".rodata", b".data")


@dataclass
class DeviceCode:
    """Instructions, kernel descriptors and constants. Symbols and debugging information differ with every command."""

    holders: dict[str, str] = field(default_factory=dict)  # by each code object's digest, a file that has it
    strings: set[bytes] = field(default_factory=set)

    def names_file(self, name: str) -> bool:
        """As an assertion does, which then holds its line's number too."""
        return any(each.endswith(name.encode()) for each in self.strings)


def _sections(content: mmap.mmap, start: int) -> Iterator[tuple[bytes, bytes]]:
    (table,) = struct.unpack_from("<Q", content, start + 40)
    size, count, names_index = struct.unpack_from("<HHH", content, start + 58)
    headers = [_SECTION.unpack_from(content, start + table + size * index) for index in range(count)]
    for name_at, offset, length in headers:
        first = start + headers[names_index][1] + name_at
        if (name := content[first : content.find(b"\0", first)]) in _COMPARED:
            yield name, content[start + offset : start + offset + length]


def device_code_in(files: Iterable[tuple[str, Path]]) -> DeviceCode:
    """Each file comes with its name. Relocatable code counts once it is linked, and compressed code not at all."""
    code = DeviceCode()
    for name, path in (each for each in files if is_binary(each[1])):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            for start in [found.start() for found in _AMD_ELF.finditer(content)]:
                try:
                    sections = dict(_sections(content, start))
                except (struct.error, IndexError):  # data that only looks like a header
                    continue
                if sections.get(b".text"):
                    code.holders.setdefault(hashlib.sha256(repr(sorted(sections.items())).encode()).hexdigest(), name)
                    code.strings.update(re.findall(rb"[ -~]{3,}", sections.get(b".rodata", b"")))
    return code
