"""A module's functions, variables and types. Every value and block must have a name, as `instnamer` sees to."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from workbench.ir.instruction import Instruction
from workbench.ir.lines import Lines
from workbench.ir.syntax import NAME, Operand, end_of_brackets, first_type, globals_in, operand_of, split_list
from workbench.ir.types import Types

Blocks = dict[str, list[Instruction]]  # by label, the entry first

_DEFINITION = re.compile(r"^define (.*) \{\n((?:.*\n)*?)\}$", re.MULTILINE)
_VARIABLE = re.compile(rf"^(@{NAME}) = ((?:[\w()]+ )*?)(global|constant) (.*)", re.MULTILINE)
_LABEL = re.compile(rf"({NAME}):")


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    initializer: str  # empty for a declaration
    address_space: int
    alignment: int
    is_constant: bool
    is_set_by_host: bool


class Function:
    def __init__(self, header: str, body: str = "") -> None:
        self.header = header
        self.body = body
        name = re.search(rf"(@{NAME})\(", header)
        assert name
        self.name = name[1]
        self._name_span = name.span(1)

    @property
    def is_kernel(self) -> bool:
        return "amdgpu_kernel " in self.header[: self._name_span[0]]

    @property
    def type(self) -> str:
        """Of its result."""
        return first_type(self.header[: self._name_span[0]])[0]

    @property
    def signature(self) -> str:
        """Its header, up to the end of its parameters."""
        return self.header[: end_of_brackets(self.header, self._name_span[1])]

    @cached_property
    def parameters(self) -> list[Operand]:
        items = split_list(self.signature[self._name_span[1] + 1 : -1])
        return [operand_of(item) for item in items if item != "..."]

    @property
    def subprogram(self) -> str | None:
        found = re.search(r"!dbg !(\d+)", self.header)
        return found[1] if found else None

    @cached_property
    def references(self) -> list[str]:
        return list(dict.fromkeys(globals_in(self.body)))

    @cached_property
    def blocks(self) -> Blocks:
        blocks: Blocks = {}
        current: list[Instruction] = []
        # A switch has a line for each case.
        for line in re.sub(r"\n(?:    |  (?=\]))", " ", self.body).splitlines():
            if label := _LABEL.match(line):
                current = blocks[label[1]] = []
            elif line and not line.lstrip().startswith(("#dbg_", ";")):
                current.append(Instruction.parse(line))
        return blocks

    def instructions(self) -> Iterator[Instruction]:
        return (instruction for block in self.blocks.values() for instruction in block)

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        return {each.result: each for each in self.instructions() if each.result}


def _variable(name: str, qualifiers: str, kind: str, rest: str) -> Variable:
    typed, *properties = split_list(rest)
    type, initializer = first_type(typed)
    space = re.search(r"addrspace\((\d+)\)", qualifiers)
    alignment = next((int(each.split()[1]) for each in properties if each.startswith("align ")), 1)
    is_set_by_host = "externally_initialized" in qualifiers
    return Variable(
        name, type, initializer, int(space[1]) if space else 0, alignment, kind == "constant", is_set_by_host
    )


class Module:
    def __init__(self, text: str) -> None:
        self.text = text
        self.types = Types(dict(re.findall(rf"^(%{NAME}) = type (.*)", text, re.MULTILINE)))
        self.variables = {found[0]: _variable(*found) for found in _VARIABLE.findall(text)}
        self.functions = {each.name: each for each in (Function(*found) for found in _DEFINITION.findall(text))}
        declared = map(Function, re.findall(r"^declare (?:!\w+ !\d+ )*(.*)", text, re.MULTILINE))
        self.declarations = {each.name: each for each in declared}
        self.aliases = dict(re.findall(rf"^(@{NAME}) = .*\balias .*(@{NAME})$", text, re.MULTILINE))
        self.lines = Lines(text)

    def with_definitions_replaced(self, text_of: Callable[[Function], str | None]) -> str:
        """Its text. Those for which there is none stay."""
        functions = iter(self.functions.values())
        return _DEFINITION.sub(lambda found: text_of(next(functions)) or found[0], self.text)

    @cached_property
    def _attribute_groups(self) -> dict[str, str]:
        return dict(re.findall(r"^attributes (#\d+) = (.*)", self.text, re.MULTILINE))

    def attribute(self, function: Function, name: str) -> str | None:
        groups = " ".join(self._attribute_groups.get(word, "") for word in function.header.split())
        found = re.search(rf'"{re.escape(name)}"="([^"]*)"', groups)
        return found[1] if found else None

    def reached_from(self, names: Iterable[str]) -> list[str]:
        """Those globals, and all that their bodies and initializers lead to."""
        reached = dict.fromkeys(names)
        pending = list(reached)
        for name in pending:
            for other in self._references(name):
                if other not in reached:
                    reached[other] = None
                    pending.append(other)
        return pending

    def _references(self, name: str) -> list[str]:
        if name in self.functions:
            return self.functions[name].references
        if name in self.variables:
            return globals_in(self.variables[name].initializer)
        return [self.aliases[name]] if name in self.aliases else []
