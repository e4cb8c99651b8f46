"""One instruction. Its text is taken apart only as far as someone asks."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from workbench.ir.syntax import (
    LOCAL,
    NAME,
    Operand,
    end_of_brackets,
    first_type,
    operand_of,
    split_list,
    unquoted,
)
from workbench.ir.types import Types, elements_of, with_element

CASTS = frozenset(
    [
        "trunc",
        "zext",
        "sext",
        "fptrunc",
        "fpext",
        "fptoui",
        "fptosi",
        "uitofp",
        "sitofp",
        "ptrtoint",
        "inttoptr",
        "bitcast",
        "addrspacecast",
    ]
)

_LINE = re.compile(rf"\s*(?:(%{NAME}) = )?(?:(?:must|no)?tail )?(.*?)((?:, ![\w.]+ !\d+)*)")
_CALLEE = re.compile(rf'(?:\([^()]*(?:\([^()]*\)[^()]*)*\) )?(?:([@%]{NAME})|asm [a-z ]*"([^"]*)", "([^"]*)")\(')
_LABEL = re.compile(rf"label %({NAME})")
_ORDERING = re.compile(r'( syncscope\("[^"]*"\))?( (?:unordered|monotonic|acquire|release|acq_rel|seq_cst))+$')


class Call(NamedTuple):
    type: str
    callee: str  # with its sigil. Empty for inline assembly.
    arguments: list[Operand]
    assembly: str = ""
    constraints: str = ""

    @property
    def name(self) -> str:
        """Empty unless the call is direct."""
        return unquoted(self.callee) if self.callee.startswith("@") else ""


class Access(NamedTuple):
    pointer: Operand
    type: str
    reads: bool
    writes: bool
    is_atomic: bool
    is_volatile: bool


@dataclass(eq=False)
class Instruction:
    result: str | None
    text: str  # from the opcode on, without metadata
    location: str | None = None  # the number of its DILocation

    @classmethod
    def parse(cls, line: str) -> "Instruction":
        parts = _LINE.fullmatch(line)
        assert parts
        location = re.search(r"!dbg !(\d+)", parts[3])
        return cls(parts[1], parts[2], location[1] if location else None)

    def __str__(self) -> str:
        return f"{self.result} = {self.text}" if self.result else self.text

    @cached_property
    def opcode(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def _rest(self) -> str:
        return self.text.partition(" ")[2]

    @cached_property
    def items(self) -> list[str]:
        return split_list(self._rest)

    @cached_property
    def locals(self) -> list[str]:
        """The values that it uses, among the names of types and blocks."""
        return LOCAL.findall(self.text)

    @cached_property
    def successors(self) -> list[str]:
        return _LABEL.findall(self.text)

    @cached_property
    def incoming(self) -> list[tuple[str, str]]:
        """Of a phi: each value, and the block that it comes from."""
        pairs = (split_list(item[1:-1]) for item in split_list(first_type(self._rest)[1]))
        return [(value, block[1:]) for value, block in pairs]

    @cached_property
    def call(self) -> Call | None:
        if self.opcode != "call":
            return None
        type, rest = first_type(self._rest)
        if not (callee := _CALLEE.match(rest)):  # a constant, such as null
            return Call(type, "", [], rest)
        inside = rest[callee.end() : end_of_brackets(rest, callee.end() - 1) - 1]
        arguments = list(map(operand_of, split_list(inside)))
        return Call(type, callee[1] or "", arguments, callee[2] or "", callee[3] or "")

    @cached_property
    def access(self) -> Access | None:
        if self.opcode not in ("load", "store", "atomicrmw", "cmpxchg"):
            return None
        first, second = (operand_of(_ORDERING.sub("", item)) for item in self.items[:2])
        pointer, value = (second, first) if self.opcode in ("load", "store") else (first, second)
        flags = self.text.partition(first.type)[0].split()
        is_atomic = "atomic" in flags or self.opcode in ("atomicrmw", "cmpxchg")
        return Access(
            pointer, value.type, self.opcode != "store", self.opcode != "load", is_atomic, "volatile" in flags
        )

    @property
    def atomic_operands(self) -> list[Operand]:
        """The values of an atomicrmw or a cmpxchg."""
        return [operand_of(_ORDERING.sub("", item)) for item in self.items[1:] if not item.startswith("align ")]

    @property
    def source(self) -> Operand:
        """What a cast converts, or a getelementptr starts from."""
        return operand_of(self.items[1] if self.opcode == "getelementptr" else self._rest.rpartition(" to ")[0])

    def type(self, types: Types) -> str:
        """Of its result."""
        if self.opcode in CASTS:
            return self.text.rpartition(" to ")[2]
        if self.access:
            return f"{{ {self.access.type}, i1 }}" if self.opcode == "cmpxchg" else self.access.type
        first = first_type(self._rest)[0]
        match self.opcode:
            case "alloca":
                return "ptr"
            case "icmp" | "fcmp":
                return with_element(first, "i1")
            case "select" | "getelementptr":
                return first_type(self.items[1])[0]
            case "extractelement":
                return elements_of(first)[1]
            case "shufflevector":
                return with_element(first_type(self.items[2])[0], elements_of(first)[1])
            case "extractvalue":
                for index in self.items[1:]:
                    first = types.member_of(first, int(index))
        return first


def phi(result: str | None, type: str, incoming: list[tuple[str, str]]) -> Instruction:
    return Instruction(result, f"phi {type} " + ", ".join(f"[ {value}, %{block} ]" for value, block in incoming))
