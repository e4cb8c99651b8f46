"""What a thread asks the hardware: its own place, and the launch's shape."""

import math
import re
from collections.abc import Callable

from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.record import Dimensions, Launch

_WITHOUT_EFFECT = re.compile(
    r"llvm\.(?:lifetime|assume|dbg|experimental\.noalias|trap|amdgcn\.(?:s\.(?:barrier|sleep|waitcnt)|wave\.barrier))"
    r"|__atomic_work_item_fence|__llvm_fence_"
)
_WITH_AXIS = re.compile(r"llvm\.amdgcn\.(workitem|workgroup)\.id\.([xyz])")
_PRINTS = re.compile(r"__ockl_f?printf")


def has_no_effect(instruction: Instruction) -> bool:
    """On threads that run in lockstep."""
    if call := instruction.call:
        return bool(_WITHOUT_EFFECT.match(call.name)) or not (call.callee or call.assembly or instruction.result)
    return instruction.opcode == "fence"


def _coordinate(number: int, shape: Dimensions, axis: int) -> int:
    return number // math.prod(shape[:axis]) % shape[axis]


class Hardware:
    def __init__(self, launch: Launch, lanes: int) -> None:
        self.block = 0  # the one that is running
        self._lanes = lanes
        self._queries: dict[str, Callable[..., int]] = {
            "__ockl_get_local_id": lambda thread, axis: _coordinate(thread, launch.block, axis),
            "__ockl_get_group_id": lambda _, axis: _coordinate(self.block, launch.grid, axis),
            "__ockl_get_local_size": lambda _, axis: launch.block[axis],
            "__ockl_get_num_groups": lambda _, axis: launch.grid[axis],
            "__ockl_get_global_size": lambda _, axis: launch.grid[axis] * launch.block[axis],
            "llvm.amdgcn.wavefrontsize": lambda _: lanes,
            "llvm.amdgcn.mbcnt.lo": lambda thread, mask, count: count + self._below(thread, mask),
            "llvm.amdgcn.mbcnt.hi": lambda thread, mask, count: count + self._below(thread, mask << 32),
        }

    def _below(self, thread: int, mask: int) -> int:
        return (mask % (1 << thread % self._lanes)).bit_count()

    def query(self, symbol: str) -> Callable[..., int] | None:
        """A function of the thread's number, and then of the call's arguments."""
        if "__lane_id" in symbol or symbol == "__ockl_lane_u32":
            return lambda thread: thread % self._lanes
        if found := _WITH_AXIS.match(symbol):
            query = self._queries["__ockl_get_local_id" if found[1] == "workitem" else "__ockl_get_group_id"]
            return lambda thread: query(thread, "xyz".index(found[2]))
        return (lambda *_: 0) if _PRINTS.match(symbol) else self._queries.get(symbol)
