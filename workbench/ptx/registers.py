"""The operands of asm statements and their own registers, as C++ reads and writes them."""

import re
from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from workbench.catalog.ptx import SPECIAL_REGISTERS
from workbench.cxx.assembly import Operand
from workbench.ptx.syntax import UntranslatableError
from workbench.ptx.types import OF_CONSTRAINT, PREDICATE, bracketed, cast, converted, in_cpp, is_float, literal

_MAY_ACT = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|(?<!sizeof)(?<!int)(?<!unsigned)(?<=[\w>])\s*\(")
_CONSTANT = re.compile(r"-?\d\w*")
_READ = re.compile(r"\0(\d+)\0")
_COPIES_ON_A_LINE = 4
_KEYWORDS = (
    "and",
    "or",
    "not",
    "xor",
    "int",
    "long",
    "short",
    "signed",
    "char",
    "bool",
    "float",
    "double",
    "new",
    "if",
)


@dataclass(frozen=True)
class _Read:
    operand: int
    type: str
    is_late: bool  # something may have changed what its expression reads


class Registers:
    """PTX has all inputs in registers before it starts. So one that is read late, or twice with effects, is copied."""

    def __init__(self, words: Iterable[str]) -> None:
        """`words` are those of the C++ around, which no new name may hide."""
        self._taken = {*words, *_KEYWORDS}
        self._scopes: ChainMap[str, tuple[str, str]] = ChainMap()  # each register's name in C++, and its type
        self._operands: Sequence[Operand] = ()
        self._reads: list[_Read] = []
        self._references: dict[int, str] = {}
        self.has_written = False
        self.has_locals = False

    def new_name(self, wanted: str) -> str:
        wanted = wanted.lstrip("%").replace("$", "_")
        name = next(each for each in (wanted + f"_{n}" * (n > 1) for n in count(1)) if each not in self._taken)
        self._taken.add(name)
        self.has_locals = True
        return name

    def open_scope(self) -> None:
        self._scopes = self._scopes.new_child()

    def close_scope(self) -> None:
        if len(self._scopes.maps) == 1:
            raise UntranslatableError("a brace that another statement opens")
        self._scopes = self._scopes.parents

    @property
    def has_open_scope(self) -> bool:
        return len(self._scopes.maps) > 1

    def declare(self, name: str, type: str) -> str:
        self._scopes[name] = self.new_name(name), type
        return self._scopes[name][0]

    def begin(self, operands: Sequence[Operand]) -> None:
        self._operands, self._reads, self._references, self.has_written = operands, [], {}, False

    def _index(self, text: str) -> int | None:
        index = int(text[1:]) if re.fullmatch(r"%\d{1,3}", text) else None
        if index is not None and not (index < len(self._operands) and self._type_of(index)):
            raise UntranslatableError(f"the operand {text}")
        return index

    def _type_of(self, index: int) -> str:
        return OF_CONSTRAINT.get(self._operands[index].constraint.lstrip("=+&"), "")

    def _is_output(self, index: int) -> bool:
        return self._operands[index].constraint.startswith(("=", "+"))

    def _output(self, index: int) -> str:
        """Its place is fixed before anything is written."""
        expression = self._operands[index].expression
        others = (each.expression for at, each in enumerate(self._operands) if at != index and self._is_output(at))
        is_moved = any(re.search(rf"(?<![\w.>]){re.escape(each)}(?![\w.\[])", expression) for each in others)
        if (is_moved or _MAY_ACT.search(expression)) and index not in self._references:
            self._references[index] = self.new_name(f"out{index}")
        return self._references.get(index, expression)

    def is_float(self, text: str) -> bool:
        index = self._index(text)
        return (self._scopes.get(text, ("", ""))[1] if index is None else self._type_of(index)) == "f32"

    def is_predicate(self, text: str) -> bool:
        return self._scopes.get(text.lstrip("!"), ("", ""))[1] == PREDICATE

    def read(self, text: str, type: str) -> str:
        """An expression that needs no brackets. Without a type, it is the register's own."""
        if text.startswith("!"):
            return f"!{self.read(text[1:], PREDICATE)}"
        if text in self._scopes:
            name, own = self._scopes[text]
            return converted(name, own, type) if type else name
        if (index := self._index(text)) is not None:
            if self._is_output(index):
                return converted(self._output(index), self._type_of(index), type or "u64")
            self._reads.append(_Read(index, type, self.has_written))
            return f"\0{len(self._reads) - 1}\0"
        if special := SPECIAL_REGISTERS.get(text.lstrip("%")):
            return converted(special, "x32", type or "u32")
        if (number := literal(text, type or "u32")) is None:
            raise UntranslatableError(f"the operand {text}")
        return number

    def write(self, text: str, value: str, type: str, *, may_be_pointer: bool = False) -> str:
        if text == "_":
            return f"(void)({value})"
        if text in self._scopes:
            name, own = self._scopes[text]
        elif (index := self._index(text)) is not None and self._is_output(index):
            name, own, self.has_written = self._output(index), self._type_of(index), True
        else:
            raise UntranslatableError(f"the operand {text}")
        if own != type and (is_float(own) or is_float(type)):
            value = converted(cast(value, type), type, own)
        return f"{name} = (__typeof__({name}))({value})" if own == "x64" and may_be_pointer else f"{name} = {value}"

    def _must_be_copied(self, index: int) -> bool:
        constraint, expression = self._operands[index]
        reads = [each for each in self._reads if each.operand == index]
        if constraint == "n" or _CONSTANT.fullmatch(expression):
            return False
        return any(each.is_late for each in reads) or (len(reads) > 1 and bool(_MAY_ACT.search(expression)))

    def finish(self, lines: list[str], *, is_branched: bool) -> list[str]:
        """The lines of one asm statement, after the copies that they need."""
        read = sorted({each.operand for each in self._reads})
        is_acting = {each: bool(re.search(r"\+\+|--", self._operands[each].expression)) for each in read}
        wanted = (each for each in read if self._must_be_copied(each) or (is_branched and is_acting[each]))
        copies = {index: self.new_name(f"in{index}") for index in wanted}
        by_type: dict[str, list[str]] = {}
        for index, name in copies.items():
            expression, type = self._operands[index].expression, self._type_of(index)
            by_type.setdefault(type, []).append(
                f"{name} = {f'uint64_t({expression})' if type == 'x64' else expression}"
            )

        def value(marker: re.Match[str]) -> str:
            each = self._reads[int(marker[1])]
            own, expression = self._type_of(each.operand), self._operands[each.operand].expression
            if each.operand in copies:
                own, expression = own.replace("x", "u"), copies[each.operand]
            return converted(expression, own, each.type) if each.type else bracketed(expression)

        return [
            *(f"auto &{name} = {self._operands[index].expression};" for index, name in self._references.items()),
            *(
                f"const {in_cpp(type)} {', '.join(group[at : at + _COPIES_ON_A_LINE])};"
                for type, group in by_type.items()
                for at in range(0, len(group), _COPIES_ON_A_LINE)
            ),
            *(_READ.sub(value, line) for line in lines),
        ]
