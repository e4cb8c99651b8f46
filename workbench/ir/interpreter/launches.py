"""How the host launches each kernel, from its optimised IR, on a GPU of a given width."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from workbench.ir.flow import ControlFlow
from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.operations import constant_of, operation_of
from workbench.ir.interpreter.record import Buffer, Dimensions, Launch
from workbench.ir.interpreter.values import MADE_UP_SIZE, Value
from workbench.ir.module import Function, Module
from workbench.ir.syntax import Operand, operand_of
from workbench.model import Location

STUB = "__device_stub__"
_CONFIGURATION = "__hipPushCallConfiguration"
_LANES, _BUFFER = "hipwb_lanes", "hipwb_buffer"
# Comes before the file. Once these are inlined, the width and the sizes of buffers are plain values.
RUNTIME_MODEL = f"""
#include <hip/hip_runtime.h>
extern "C" {{
int {_LANES}() __attribute__((const));
int hipwb_unknown();
void *{_BUFFER}(size_t) __attribute__((malloc));
inline hipError_t hipGetDeviceProperties(hipDeviceProp_t *gpu, int) {{
  gpu->warpSize = {_LANES}();
  gpu->maxThreadsPerBlock = 1024;
  gpu->major = gpu->minor = gpu->multiProcessorCount = gpu->maxThreadsPerMultiProcessor = hipwb_unknown();
  gpu->sharedMemPerBlock = gpu->totalGlobalMem = gpu->maxGridSize[0] = gpu->maxThreadsDim[0] = hipwb_unknown();
  return hipSuccess;
}}
inline hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t which, int) {{
  *value = which == hipDeviceAttributeMaxThreadsPerBlock ? 1024 : hipwb_unknown();
  if (which == hipDeviceAttributeWarpSize) *value = {_LANES}();
  return hipSuccess;
}}
inline hipError_t hipMalloc(void **to, size_t size) {{ return *to = {_BUFFER}(size), hipSuccess; }}
inline hipError_t hipMallocManaged(void **to, size_t size, unsigned) {{ return hipMalloc(to, size); }}
}}
"""
_MAX_DEPTH = 60


@dataclass(frozen=True)
class _Known:
    value: Value
    guesses: frozenset[str] = frozenset()  # the values that were made up for it


class _HostFunction:
    def __init__(self, module: Module, function: Function, lanes: int) -> None:
        self._module, self._function, self._lanes = module, function, lanes
        self._known: dict[str, _Known] = {}

    def launches(self) -> Iterator[tuple[str, int, Launch]]:
        """Each with its stub's name, and how many guesses went into it."""
        flow = ControlFlow(self._function.blocks)
        for label in flow.order:
            for index, instruction in enumerate(self._function.blocks[label]):
                is_stub = instruction.call and STUB in instruction.call.name
                if is_stub and instruction.call and (shape := self._configuration(flow, label, index)):
                    yield instruction.call.callee, *self._launch(shape, instruction.call.arguments)

    def _configuration(self, flow: ControlFlow, label: str, end: int | None) -> Instruction | None:
        """The last one before that place."""
        for _ in flow.order:
            for each in reversed(self._function.blocks[label][:end]):
                if each.call and each.call.name == _CONFIGURATION:
                    return each
            label, end = next(iter(flow.predecessors[label]), label), None
        return None

    def _launch(self, configuration: Instruction, operands: list[Operand]) -> tuple[int, Launch]:
        assert configuration.call
        grid_xy, grid_z, block_xy, block_z, shared = map(self._value, configuration.call.arguments[:5])
        arguments = [self._buffer(each) if each.type == "ptr" else self._value(each) for each in operands]
        given = frozenset().union(*(each.guesses for each in arguments if not isinstance(each.value, Buffer)))
        sized = given | grid_xy.guesses
        launch = Launch(
            _dimensions(grid_xy.value, grid_z.value),
            _dimensions(block_xy.value, block_z.value),
            shared.value if shared.guesses <= block_xy.guesses else None,
            tuple(
                None if isinstance(each.value, Buffer) and each.guesses - sized else each.value for each in arguments
            ),
            tuple(self._module.lines.stack_at(configuration.location)),
            is_grid_known=not block_xy.guesses and self._is_computed(grid_xy),
            asks_for_width=f"@{_LANES}" in self._function.references,
        )
        return len(sized | block_xy.guesses), launch

    def _is_computed(self, grid: _Known) -> bool:
        """A grid that is a guess as it stands, such as a parameter, may rightly follow the width."""
        return not grid.guesses or (len(grid.guesses) == 1 and grid.value % 2**32 != MADE_UP_SIZE)

    def _buffer(self, pointer: Operand) -> _Known:
        source = self._function.definitions.get(pointer.value)
        if not (source and source.call and source.call.name == _BUFFER):
            return _Known(None)
        size = self._value(source.call.arguments[0])
        calls = (each.call for each in self._function.instructions() if each.call)
        is_cleared = any("emset" in each.name and each.arguments[0].value == pointer.value for each in calls)
        return _Known(Buffer(size.value, is_cleared), size.guesses)

    def _value(self, operand: Operand, depth: int = 0) -> _Known:
        if not operand.value.startswith("%"):
            return _Known(constant_of(operand, self._module.types, lambda _: 0))
        if operand.value not in self._known:
            # It stands while the value is worked out, for one that depends on itself.
            self._known[operand.value] = _guess(operand)
            source = self._function.definitions.get(operand.value)
            if source and depth < _MAX_DEPTH and (known := self._result(source, operand.type, depth + 1)):
                self._known[operand.value] = known
        return self._known[operand.value]

    def _result(self, instruction: Instruction, type: str, depth: int) -> _Known | None:
        if instruction.call and instruction.call.name == _LANES:
            return _Known(self._lanes)
        if instruction.opcode == "phi":  # any of its values is one that it may have
            given = [value for value, _ in instruction.incoming if value not in ("undef", "poison")]
            return self._value(Operand(type, min(given, key=lambda each: each[0] == "%")), depth) if given else None
        if instruction.opcode == "load" and instruction.access:
            return self._stored_at(instruction.access.pointer.value, type, depth)
        if not (operation := operation_of(instruction, self._module.types)):
            return None
        operands = [self._value(each, depth) for each in operation.operands]
        if any(each.value is None for each in operands):
            return None
        guesses = frozenset().union(*(each.guesses for each in operands))
        return _Known(operation.compute(*(each.value for each in operands)), guesses)

    def _stored_at(self, pointer: str, type: str, depth: int) -> _Known | None:
        """Where only one instruction stores there."""
        functions = [self._function] if pointer[0] == "%" else self._module.functions.values()
        stores = [
            (function, each)
            for function in functions
            if pointer in function.body
            for each in function.instructions()
            if each.opcode == "store"
            and each.access
            and (each.access.pointer.value, each.access.type) == (pointer, type)
        ]
        if len({store.items[0] for _, store in stores}) != 1:
            return None
        function, store = stores[0]
        owner = self if function is self._function else _HostFunction(self._module, function, self._lanes)
        return owner._value(operand_of(store.items[0]), depth)


def _guess(operand: Operand) -> _Known:
    values = {"i32": MADE_UP_SIZE, "i64": MADE_UP_SIZE, "i1": 0}
    return _Known(values.get(operand.type), frozenset([operand.value]))


def _dimensions(xy: int, z: int) -> Dimensions:
    """x86-64 passes a dim3 in two registers. Where all of it is a guess, it has one dimension."""
    return (xy, 1, 1) if xy == z == MADE_UP_SIZE else (xy % 2**32, xy >> 32, z)


def launches_in(host: Module, locate: Callable[[Location], Location | None]) -> dict[str, list[dict[int, Launch]]]:
    """By the kernel's symbol: each launch at both widths, those with the fewest guesses first."""
    kernels = {each.initializer: name for name, each in host.variables.items() if STUB in each.initializer}
    found = defaultdict(list)
    for function in (each for each in host.functions.values() if f"@{_CONFIGURATION}" in each.body):
        narrow, wide = (_HostFunction(host, function, lanes).launches() for lanes in (32, 64))
        for (stub, guesses, at_32), (_, _, at_64) in zip(narrow, wide, strict=True):
            lines = tuple(filter(None, map(locate, at_64.lines)))
            found[kernels.get(stub, stub)].append((guesses, {32: at_32, 64: replace(at_64, lines=lines)}))
    return {name: _distinct([each for _, each in sorted(rows, key=lambda row: row[0])]) for name, rows in found.items()}


def _distinct(launches: list[dict[int, Launch]]) -> list[dict[int, Launch]]:
    """A function that was inlined is there by itself too, where its parameters are guesses."""
    inlined = {each[64].lines[:depth] for each in launches for depth in range(1, len(each[64].lines))}
    shapes = {(each[64].grid, each[64].block, each[64].arguments): each for each in reversed(launches)}
    return [each for each in launches if each in shapes.values() and each[64].lines not in inlined]
