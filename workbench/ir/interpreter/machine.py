"""Runs a launch of a kernel. The threads of a block go in lockstep, so that barriers hold by themselves."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from workbench.ir.flow import ControlFlow
from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.accesses import Accesses
from workbench.ir.interpreter.hardware import Hardware, has_no_effect
from workbench.ir.interpreter.memory import REGION_BITS, Inputs, Memory, Region, Space, made_up_pointer
from workbench.ir.interpreter.operations import Operation, constant_of, operation_of
from workbench.ir.interpreter.record import Buffer, Launch, Mishap, Record
from workbench.ir.interpreter.values import MADE_UP_SIZE, UnsupportedError, Value, is_scalar, members_of
from workbench.ir.interpreter.wavefronts import Wavefronts, warp_call
from workbench.ir.module import Function, Module
from workbench.ir.syntax import Operand, first_type, operand_of
from workbench.ir.types import bits_of, is_float

_SHARED_SPACE = 3
_MAX_STEPS = 1_000_000  # each an instruction for one thread
_STEPS_TO_START = 8  # what an instruction costs however few threads run it
_MAX_THREADS_OF_A_WHOLE_GRID = 2048
_MAX_TABLE_BYTES = 2**14

Threads = Sequence[int]
Column = Callable[[Threads], Sequence[Value]]  # an operand's value for each of them


class TooLongError(UnsupportedError):
    pass


@dataclass(frozen=True)
class _Step:
    result: str | None
    run: Column


class _Machine:
    def __init__(self, module: Module, kernel: Function, launch: Launch, lanes: int, inputs: Inputs) -> None:
        self.record = Record()
        self._module, self._kernel, self._launch = module, kernel, launch
        self._memory = Memory(inputs, leftover=lanes + 1001)
        self._accesses = Accesses(self._memory, module.types, self.record)
        self._hardware = Hardware(launch, lanes)
        self._wavefronts = Wavefronts(lanes, self.record)
        self._flow = ControlFlow(kernel.blocks)
        self._ranks = {label: rank for rank, label in enumerate(self._flow.order)}
        self._loop_ends = {each.header: max(map(self._ranks.__getitem__, each.blocks)) for each in self._flow.loops}
        self._steps_left = _MAX_STEPS
        self._steps_of = cache(self._compile_block)
        self._column = cache(self._compile_operand)
        self._registers: dict[str, list[Value]] = {
            each.value: [self._argument(index, each)] * launch.threads for index, each in enumerate(kernel.parameters)
        }
        self._dynamic_shared = self._memory.allocate(Region(Space.SHARED, launch.shared_bytes))
        self._addresses: dict[str, int] = {}

    def _argument(self, index: int, parameter: Operand) -> Value:
        given = self._launch.arguments[index] if len(self._launch.arguments) == len(self._kernel.parameters) else None
        if parameter.type.startswith("ptr"):
            space = Space.ARGUMENT if "byref" in parameter.attributes else Space.BUFFER
            address = self._memory.allocate(Region(space, given.size if isinstance(given, Buffer) else None))
            if isinstance(given, Buffer):
                self.record.buffers[address >> REGION_BITS] = given
            return address
        if isinstance(given, float if is_float(parameter.type) else int) and is_scalar(
            parameter.type, self._module.types
        ):
            return given
        return self._made_up(parameter.type, index)

    def _made_up(self, type: str, seed: int) -> Value:
        if not is_scalar(type, self._module.types):
            return tuple(
                self._made_up(member, (seed << 16) + at) for at, member in members_of(type, self._module.types)
            )
        if type.startswith("ptr"):
            return made_up_pointer(seed)
        return 0.5 if is_float(type) else MADE_UP_SIZE % (1 << bits_of(type)) or 1

    def _address_of(self, name: str) -> int:
        if name not in self._addresses:
            self._addresses[name] = self._place(name)
        return self._addresses[name]

    def _place(self, name: str) -> int:
        """A buffer's address is the same in every run, whatever the order in which it is met."""
        variable = self._module.variables.get(name)
        size = self._module.types.size_of(variable.type) if variable else 0
        if variable and variable.address_space == _SHARED_SPACE:
            return self._memory.allocate(Region(Space.SHARED, size)) if variable.initializer else self._dynamic_shared
        if not (variable and variable.is_constant and variable.initializer and size <= _MAX_TABLE_BYTES):
            return made_up_pointer(int.from_bytes(name.encode()) % (2**61 - 1))
        address = self._memory.allocate(Region(Space.ARGUMENT))
        table = constant_of(Operand(variable.type, variable.initializer), self._module.types, self._address_of)
        self._accesses.storer(Instruction(None, name), variable.type)(address, table)
        return address

    def _compile_operand(self, operand: Operand) -> Column:
        if not operand.value.startswith("%"):
            is_value = operand.type != "metadata"
            constant = constant_of(operand, self._module.types, self._address_of) if is_value else 1
            return lambda threads: [constant] * len(threads)

        def column(threads: Threads) -> Sequence[Value]:
            values = self._registers[operand.value]
            return values if len(threads) == len(values) else [values[each] for each in threads]

        return column

    def _compile_block(self, label: str) -> list[_Step]:
        block = self._kernel.blocks[label]
        self.record.executed.update(block)
        wanted = (each for each in block[:-1] if each.opcode != "phi" and not has_no_effect(each))
        return [_Step(each.result, self._compile(each)) for each in wanted]

    def _compile(self, instruction: Instruction) -> Column:
        if instruction.opcode == "alloca":
            size = self._module.types.size_of(first_type(instruction.items[0])[0])
            addresses = self._memory.allocate_private(size, self._launch.threads)
            return lambda threads: [addresses[each] for each in threads]
        call = instruction.call
        if call and (crossing := warp_call(call)):
            exchange = partial(self._wavefronts.exchange, instruction, crossing)
            return lambda threads: exchange(threads, [self._column(each)(threads) for each in call.arguments])
        if call and (query := self._hardware.query(call.name)):
            columns = list(map(self._column, call.arguments))
            return lambda threads: list(map(query, threads, *(each(threads) for each in columns)))
        operation = self._accesses.operation_of(instruction) or operation_of(instruction, self._module.types)
        if operation is None:
            raise UnsupportedError(call.name if call else instruction.opcode)
        compute, columns = self._watched(instruction, operation), list(map(self._column, operation.operands))
        return lambda threads: list(map(compute, *(each(threads) for each in columns)))

    def _watched(self, instruction: Instruction, operation: Operation) -> Callable[..., Value]:
        if instruction.opcode not in ("shl", "lshr") or operation.operands[0].type != "i32":
            return operation.compute

        def shift(value: int, amount: int) -> Value:
            if 32 <= amount < 64:
                self.record.mishaps.setdefault(Mishap.LONG_SHIFT, instruction)
            return operation.compute(value, amount)

        return shift

    def _assign(self, name: str, threads: Threads, values: Sequence[Value]) -> None:
        if len(threads) == self._launch.threads:
            self._registers[name] = list(values)
            return
        register = self._registers.setdefault(name, [0] * self._launch.threads)
        for thread, value in zip(threads, values, strict=True):
            register[thread] = value

    def _branches(self, last: Instruction, threads: Threads) -> Iterator[tuple[str, Threads]]:
        targets = last.successors
        if len(targets) < 2:
            yield from ((target, threads) for target in targets)
            return
        tested = operand_of(last.items[0])
        if last.opcode == "br":
            cases, default = {1: targets[0]}, targets[1]
        else:
            values = (int(each) % (1 << bits_of(tested.type)) for each in re.findall(r"i\d+ (-?\d+), label", last.text))
            cases, default = dict(zip(values, targets[1:], strict=True)), targets[0]
        going: dict[str, list[int]] = {}
        for thread, value in zip(threads, self._column(tested)(threads), strict=True):
            going.setdefault(cases.get(value, default), []).append(thread)
        yield from going.items()

    def _enter(self, label: str, origin: str, threads: Threads) -> None:
        taken = [
            (each.result, list(self._column(Operand(each.type(self._module.types), value))(threads)))
            for each in self._kernel.blocks[label]
            if each.opcode == "phi"
            for value, block in each.incoming
            if block == origin
        ]
        for name, values in taken:
            self._assign(name or "", threads, values)

    def run_block(self, number: int) -> None:
        self._hardware.block = self._accesses.block = number
        self._memory.forget_shared()
        waiting = {(0, 0, self._flow.order[0]): list(range(self._launch.threads))}
        while waiting:
            label, threads = (first := min(waiting))[2], sorted(waiting.pop(first))
            steps = self._steps_of(label)
            self._steps_left -= (len(steps) + 1) * (len(threads) + _STEPS_TO_START)
            if self._steps_left < 0:
                raise TooLongError
            for step in steps:
                values = step.run(threads)
                if step.result:
                    self._assign(step.result, threads, values)
            for target, going in self._branches(self._kernel.blocks[label][-1], threads):
                self._enter(target, label, going)
                rank = self._ranks[target]
                # A loop's next trip waits for the threads that are still on this one. Inner loops go first.
                turn = (self._loop_ends[target], len(self._ranks) - rank) if rank <= self._ranks[label] else (rank, 0)
                waiting.setdefault((*turn, target), []).extend(going)


def interpret(module: Module, kernel: Function, launch: Launch, lanes: int, inputs: Inputs) -> Record:
    """Of all blocks of a small grid, and else of the first and the last."""
    machine = _Machine(module, kernel, launch, lanes, inputs)
    blocks = math.prod(launch.grid)
    machine.record.is_whole = blocks <= 2 or blocks * launch.threads <= _MAX_THREADS_OF_A_WHOLE_GRID
    for number in range(blocks) if machine.record.is_whole else (0, blocks - 1):
        machine.run_block(number)
    return machine.record
