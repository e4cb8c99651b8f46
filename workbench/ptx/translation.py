"""Writes asm statements that follow each other in C++, an instruction to a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.cxx.assembly import Assembly
from workbench.ptx import matrices, memory, operations
from workbench.ptx.registers import Registers
from workbench.ptx.syntax import (
    Brace,
    Declaration,
    Instruction,
    Label,
    Statement,
    UntranslatableError,
    statements_in,
)
from workbench.ptx.types import PREDICATE, in_cpp

KEPT_CARRY = "hip_compat_carry_flag()"
_BY_OPCODE = {
    **dict.fromkeys(("ld", "st"), memory.transfer),
    **dict.fromkeys(("atom", "red"), memory.atomic),
    **dict.fromkeys(("setp", "set"), operations.comparison),
    **dict.fromkeys(("ldmatrix", "stmatrix"), matrices.transfer),
    "cp": memory.copy,
    "mma": matrices.product,
    "shfl": operations.shuffle,
}
_TAKE_THE_CARRY = ("addc", "subc", "madc")
_MAX_STATEMENTS = 2000


@dataclass(frozen=True)
class Translation:
    lines: list[str]
    has_locals: bool
    has_labels: bool


class _Translator:
    def __init__(self, registers: Registers, statements: Sequence[Statement]) -> None:
        self._registers = registers
        self.labels = {each.name: registers.new_name(each.name) for each in statements if isinstance(each, Label)}
        self.declarations: list[str] = []  # all at the top, where no goto can pass them
        instructions = (each for each in statements if isinstance(each, Instruction))
        chain = [each for each in instructions if each.opcode in _TAKE_THE_CARRY or "cc" in each.modifiers]
        self._carry = KEPT_CARRY
        if chain and chain[0].opcode not in _TAKE_THE_CARRY and "cc" not in chain[-1].modifiers:
            self._carry = registers.new_name("carry")
            self.declarations.append(f"bool {self._carry} = false;")

    def _unguarded(self, instruction: Instruction) -> list[str]:
        registers = self._registers
        if instruction.opcode == "bra":
            return [f"goto {self.labels[instruction.operands[0]]}"]
        if instruction.opcode == "mov" and "{" in "".join(instruction.operands):
            return operations.move(instruction, registers)
        if instruction.name == "lop3.b32" and (lines := operations.truth_table(instruction, registers)):
            return lines
        if write := _BY_OPCODE.get(instruction.opcode):
            return write(instruction, registers)
        return operations.by_form(instruction, registers, self._carry)

    def _instruction(self, instruction: Instruction) -> list[str]:
        guard = f"if ({self._registers.read(instruction.guard, PREDICATE)}) " if instruction.guard else ""
        try:
            lines = [f"{each};" for each in self._unguarded(instruction)]
        except (ValueError, LookupError):  # too few operands, or too many
            raise UntranslatableError(instruction.name) from None
        if len(lines) > 1 and (guard or self.labels):
            return [f"{guard}{{", *(f"  {each}" for each in lines), "}"]
        return [guard + each for each in lines]

    def lines_of(self, statement: Statement) -> list[str]:
        if isinstance(statement, Instruction):
            return self._instruction(statement)
        if isinstance(statement, Label):
            self._registers.has_written = True  # perhaps on an earlier trip
            return [f"{self.labels[statement.name]}:;"]
        if isinstance(statement, Declaration):
            names = (f"{self._registers.declare(each, statement.type)}{{}}" for each in statement.names)
            self.declarations.append(f"{in_cpp(statement.type)} {', '.join(names)};")
        elif statement is Brace.OPENING:
            self._registers.open_scope()
        else:
            self._registers.close_scope()
        return []


def _is_branched(statement: Statement) -> bool:
    return isinstance(statement, Label) or (isinstance(statement, Instruction) and bool(statement.guard))


def translate(assemblies: Sequence[Assembly]) -> Translation:
    """Raises UntranslatableError, where there is no sure way."""
    if not all(each.is_whole for each in assemblies):
        raise UntranslatableError("text that a macro puts together")
    parsed = [list(statements_in(each.instructions)) for each in assemblies]
    statements = [statement for each in parsed for statement in each]
    if len(statements) > _MAX_STATEMENTS:
        raise UntranslatableError(f"more than {_MAX_STATEMENTS:,} statements")
    operands = " ".join(operand.expression for each in assemblies for operand in each.operands)
    registers = Registers(re.findall(r"\w+", operands))
    translator, lines = _Translator(registers, statements), []
    for assembly, own in zip(assemblies, parsed, strict=True):
        registers.begin(assembly.operands)
        written = [line for each in own for line in translator.lines_of(each)]
        lines += registers.finish(written, is_branched=any(map(_is_branched, own)))
    # What is left open, or only declared, is for a later statement.
    if registers.has_open_scope or not any(isinstance(each, Instruction) for each in statements):
        raise UntranslatableError("registers that other statements share")
    return Translation([*translator.declarations, *lines], registers.has_locals, bool(translator.labels))
