"""Each block has shared memory of its own, so the addresses of its variables are computed, and are no constants."""

import re
from collections.abc import Iterable, Iterator

from workbench.emulator.retarget.abi import CALLER_PARAMETERS, SHARED_SPACE
from workbench.ir.instruction import Instruction
from workbench.ir.module import Blocks, Module
from workbench.ir.syntax import end_of_brackets, globals_in, operand_of, split_list, unquoted
from workbench.ir.types import aligned

_BASE = "%hipwb.shared"
_DYNAMIC_ALIGNMENT = 16
_CONSTANT_EXPRESSION = re.compile(
    r"\b(getelementptr|addrspacecast|bitcast|ptrtoint|inttoptr|trunc|[sz]ext|add|sub|mul|shl|lshr|ashr|and|or|xor"
    r"|icmp \w+|select)(?: (?:inbounds|nusw|nuw|nsw|exact))* \("
)
_VECTOR = re.compile(r"<((?:ptr|i\d+) [^<>]*)>")
_BINARY = re.compile(r"(\w+) (.*), \1 (.*)")


class SharedLayout:
    def __init__(self, module: Module, reached: Iterable[str]) -> None:
        variables = [module.variables[name] for name in reached if name in module.variables]
        shared = [each for each in variables if each.address_space == SHARED_SPACE]
        self.offsets: dict[str, int] = {}
        end = 0
        for variable in (each for each in shared if each.initializer):
            self.offsets[variable.name] = aligned(end, variable.alignment)
            end = self.offsets[variable.name] + module.types.size_of(variable.type)
        dynamic = [each for each in shared if not each.initializer]
        self.static_bytes = aligned(end, _DYNAMIC_ALIGNMENT) if dynamic else end
        self.offsets |= {each.name: self.static_bytes for each in dynamic}


class _Addresses:
    def __init__(self, layout: SharedLayout) -> None:
        self._offsets = layout.offsets
        self.values: dict[str, str] = {}  # by the text of the instruction that computes each

    def _value(self, text: str) -> str:
        return self.values.setdefault(text, f"{_BASE}.{len(self.values)}")

    def rewritten(self, text: str) -> str:
        """From the inside out."""
        if "@" not in text or not (names := [name for name in globals_in(text) if name in self._offsets]):
            return text
        for name in names:
            address = self._value(f"getelementptr i8, ptr {_BASE}, i32 {self._offsets[name]}")
            text = re.sub(rf"{re.escape(name)}(?![-\w$.])", address, text)
        for opening in reversed(list(_CONSTANT_EXPRESSION.finditer(text))):
            end = end_of_brackets(text, opening.end() - 1)
            if _BASE in (operands := text[opening.end() : end - 1]):
                if opening[1] not in ("getelementptr", "select") and (binary := _BINARY.fullmatch(operands)):
                    operands = f"{binary[1]} {binary[2]}, {binary[3]}"
                text = text[: opening.start()] + self._value(f"{opening[1]} {operands}") + text[end:]
        return _VECTOR.sub(lambda vector: self._vector(vector[1]) if _BASE in vector[1] else vector[0], text)

    def _vector(self, listed: str) -> str:
        """The optimiser makes one of a small array of pointers."""
        elements, vector = split_list(listed), "poison"
        type = f"<{len(elements)} x {operand_of(elements[0]).type}>"
        for index, element in enumerate(elements):
            vector = self._value(f"insertelement {type} {vector}, {element}, i32 {index}")
        return vector


def _from_number(instruction: Instruction) -> Iterator[Instruction]:
    """A GPU's address in shared memory has 32 bits. Here those are the lower half of the host's."""
    name, number = instruction.result, instruction.source
    cut = "bitcast" if number.type == "i32" else "trunc"
    suffix = f"{_BASE}.of.{unquoted(str(name))}"
    yield Instruction(f"{suffix}.low", f"{cut} {number.type} {number.value} to i32")
    yield Instruction(f"{suffix}.base", f"ptrtoint ptr {_BASE} to i32")
    yield Instruction(f"{suffix}.offset", f"sub i32 {suffix}.low, {suffix}.base")
    yield Instruction(name, f"getelementptr i8, ptr {_BASE}, i32 {suffix}.offset")


def _is_from_number(instruction: Instruction) -> bool:
    return instruction.opcode == "inttoptr" and f"to ptr addrspace({SHARED_SPACE})" in instruction.text


def with_shared_addresses(blocks: Blocks, layout: SharedLayout) -> Blocks:
    addresses = _Addresses(layout)
    rewritten = {
        label: [
            each if (text := addresses.rewritten(each.text)) is each.text else Instruction(each.result, text)
            for each in block
        ]
        for label, block in blocks.items()
    }
    has_numbers = any(_is_from_number(each) for block in rewritten.values() for each in block)
    for block in rewritten.values() if has_numbers else ():
        block[:] = [step for each in block for step in (_from_number(each) if _is_from_number(each) else [each])]
    if addresses.values or has_numbers:
        base = Instruction(_BASE, f"call ptr @hipwb_shared({CALLER_PARAMETERS})")
        rewritten[next(iter(blocks))][:0] = [
            base,
            *(Instruction(name, text) for text, name in addresses.values.items()),
        ]
    return rewritten
