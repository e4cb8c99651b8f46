"""Loads, stores, atomics and copies, in the interpreter."""

from collections.abc import Callable

from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.functions import pure_function
from workbench.ir.interpreter.memory import REGION_BITS, Memory, Space, offset_of
from workbench.ir.interpreter.operations import Operation, arithmetic
from workbench.ir.interpreter.record import Mishap, Output, Record
from workbench.ir.interpreter.values import UnsupportedError, Value, is_scalar, members_of
from workbench.ir.syntax import operand_of
from workbench.ir.types import Types

_MAX_COPY = 1024


def _update_of(name: str, type: str) -> Callable[[Value, Value], Value]:
    """What an atomic stores, given the old value and its operand."""
    own: dict[str, Callable[[Value, Value], Value]] = {
        "xchg": lambda _, given: given,
        "uinc_wrap": lambda old, limit: 0 if old >= limit else old + 1,
    }
    intrinsic = {"max": "smax", "min": "smin"}.get(name, name)
    if not (update := own.get(name) or arithmetic(name, type) or pure_function(f"llvm.{intrinsic}.", type)):
        raise UnsupportedError(name)
    return update


class Accesses:
    def __init__(self, memory: Memory, types: Types, record: Record) -> None:
        self.block = 0  # the one that is running
        self._memory = memory
        self._types = types
        self._record = record

    def operation_of(self, instruction: Instruction) -> Operation | None:
        if (call := instruction.call) and call.name.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")):
            return Operation(self._copy(instruction, is_filling="memset" in call.name), call.arguments[:3])
        if not (access := instruction.access):
            return None
        load, store = self.loader(instruction, access.type), self.storer(instruction, access.type)
        if instruction.opcode == "load":
            return Operation(load, [access.pointer])
        if instruction.opcode == "store":
            return Operation(store, [access.pointer, operand_of(instruction.items[0])])
        operands = [access.pointer, *instruction.atomic_operands]

        def exchange(address: int, expected: Value, new: Value) -> Value:
            if (old := load(address)) == expected:
                store(address, new)
            return old, old == expected

        if instruction.opcode == "cmpxchg":
            return Operation(exchange, operands)
        update = _update_of(instruction.text.replace("volatile ", "").split()[1], access.type)

        def modify(address: int, given: Value) -> Value:
            store(address, update(old := load(address), given))
            return old

        return Operation(modify, operands)

    def loader(self, instruction: Instruction, type: str) -> Callable[[int], Value]:
        if not is_scalar(type, self._types):
            parts = [(at, self.loader(instruction, member)) for at, member in members_of(type, self._types)]
            return lambda address: tuple(load(address + at) for at, load in parts)

        def load(address: int) -> Value:
            if self._touch(instruction, address) is Space.SHARED and not self._memory.is_written(address):
                self._record.mishaps.setdefault(Mishap.UNWRITTEN, instruction)
            return self._memory.load(address, type)

        return load

    def storer(self, instruction: Instruction, type: str) -> Callable[[int, Value], None]:
        if not is_scalar(type, self._types):
            parts = [(at, self.storer(instruction, member)) for at, member in members_of(type, self._types)]

            def store_members(address: int, members: Value) -> None:
                for (at, store), member in zip(parts, members, strict=True):
                    store(address + at, member)

            return store_members

        def store(address: int, value: Value) -> None:
            if self._touch(instruction, address) is Space.BUFFER:
                self._record.outputs[address] = Output(type, value, instruction, self.block)
            self._memory.store(address, type, value)

        return store

    def _copy(self, instruction: Instruction, *, is_filling: bool) -> Callable[[int, int, int], None]:
        ways = {
            size: (self.loader(instruction, f"i{8 * size}"), self.storer(instruction, f"i{8 * size}"))
            for size in (1, 4)
        }

        def copy(target: int, source: int, length: int) -> None:
            if length > _MAX_COPY:
                raise UnsupportedError("a long copy")
            size = 1 if (target | length | (0 if is_filling else source)) % 4 else 4
            load, store = ways[size]
            for at in range(0, length, size):
                store(target + at, int.from_bytes([source] * size) if is_filling else load(source + at))

        return copy

    def _touch(self, instruction: Instruction, address: int) -> Space:
        if self._memory.is_outside(address):
            self._record.mishaps.setdefault(Mishap.OUTSIDE, instruction)
        if (space := self._memory.region_at(address).space) is Space.BUFFER:
            key = self.block, address >> REGION_BITS
            self._record.reach[key] = max(self._record.reach.get(key, 0), offset_of(address))
        return space
