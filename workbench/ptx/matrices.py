"""The instructions of tensor cores."""

import re

from workbench.ptx.memory import pointer
from workbench.ptx.registers import Registers
from workbench.ptx.syntax import Instruction, UntranslatableError, elements_of
from workbench.ptx.types import in_cpp

_PRODUCT = re.compile(
    r"mma\.sync\.aligned\.m(?P<rows>16|8)n8k\d+\.row\.col"
    r"\.(?P<sum>f16|f32|f64|s32)\.(?P<a>b?f16|tf32|f64|[su][48])\.(?P<b>b?f16|tf32|f64|[su][48])\.(?P=sum)"
)
_TRANSFER = {"sync", "aligned", "m8n8", "x1", "x2", "x4", "trans", "shared", "shared::cta", "b16"}


def _listed(operand: str, type: str, registers: Registers) -> str:
    return "{" + ", ".join(registers.read(each, type) for each in elements_of(operand)) + "}"


def product(instruction: Instruction, registers: Registers) -> list[str]:
    found = _PRODUCT.fullmatch(instruction.name)
    if not found or (found["rows"], found["a"]) == ("8", "f16"):  # Volta's, with four products in a warp
        raise UntranslatableError(instruction.name)
    results, a, b, c = instruction.operands
    type, word = found["sum"].replace("f16", "f16x2"), "f64" if found["a"] == "f64" else "u32"
    sums, kinds = registers.new_name("sums"), (f"hip_compat::{found[each].upper()}" for each in "ab")
    factors = f"{_listed(a, word, registers)}, {_listed(b, word, registers)}"
    return [
        f"{in_cpp(type)} {sums}[] = {_listed(c, type, registers)}",
        "__syncwarp()",
        f"hip_compat::mma{'_into_halves' * (type == 'f16x2')}<{', '.join(kinds)}>({sums}, {factors})",
        *(registers.write(each, f"{sums}[{index}]", type) for index, each in enumerate(elements_of(results))),
    ]


def transfer(instruction: Instruction, registers: Registers) -> list[str]:
    if set(instruction.modifiers) - _TRANSFER:
        raise UntranslatableError(instruction.name)
    is_load = instruction.opcode == "ldmatrix"
    data, address = instruction.operands if is_load else reversed(instruction.operands)
    row, function = (
        registers.new_name("row"),
        f"hip_compat::{instruction.opcode}{'_trans' * ('.trans' in instruction.name)}",
    )
    lines = [
        f"auto *{row} = {pointer(address, 'uint16_t', registers, is_shared='.shared' in instruction.name)}",
        "__syncwarp()",
    ]
    for index, each in enumerate(elements_of(data)):
        if is_load:
            lines.append(registers.write(each, f"{function}({row}, {index})", "u32"))
        else:
            lines.append(f"{function}({row}, {index}, {registers.read(each, 'u32')})")
    registers.has_written = True
    return [*lines, "__syncwarp()"]
