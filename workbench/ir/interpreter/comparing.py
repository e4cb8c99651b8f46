"""What the host would see differently, after interpreting one launch at 32 and at 64 lanes."""

import math
from typing import NamedTuple

from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.memory import REGION_BITS
from workbench.ir.interpreter.record import Output, Record
from workbench.ir.interpreter.values import Value
from workbench.ir.types import is_float

_TOLERANCES = {"half": 2e-2, "bfloat": 5e-2}
_TOLERANCE = 1e-4


class Difference(NamedTuple):
    store: Instruction
    at_32: Value | None  # None: nothing is written there
    at_64: Value | None


def _agree(one: Output, other: Output) -> bool:
    if one.type != other.type:  # the optimiser has chosen differently
        return True
    if not is_float(one.type) or one.value == other.value:
        return bool(one.value == other.value)
    tolerance = _TOLERANCES.get(one.type, _TOLERANCE)
    is_no_number = math.isnan(one.value) and math.isnan(other.value)
    return is_no_number or math.isclose(one.value, other.value, rel_tol=tolerance, abs_tol=1e-9)


def _left_out(of: Record, by: Record) -> Output | None:
    """With part of a grid, a block may rightly end sooner. Then only a gap in the first block's output counts."""
    ends: dict[int, int] = {}
    for address in sorted(address for address, output in by.outputs.items() if not output.block):
        ends[address >> REGION_BITS] = address
    for address, output in of.outputs.items():
        is_due = (of.is_whole and by.is_whole) or (not output.block and address < ends.get(address >> REGION_BITS, 0))
        if is_due and address not in by.outputs:
            return output
    return None


def difference(narrow: Record, wide: Record) -> Difference | None:
    for address, output in narrow.outputs.items():
        if (other := wide.outputs.get(address)) and not _agree(output, other):
            return Difference(other.store, output.value, other.value)
    if lost := _left_out(narrow, wide):
        return Difference(lost.store, lost.value, None)
    return Difference(extra.store, None, extra.value) if (extra := _left_out(wide, narrow)) else None


def _reach(record: Record) -> dict[int, int]:
    """How far the grid gets in each buffer. Of part of a grid, only the last block tells."""
    last = max((block for block, _ in record.reach), default=0)
    reach: dict[int, int] = {}
    for (block, buffer), offset in record.reach.items():
        if record.is_whole or 0 < block == last:
            reach[buffer] = max(reach.get(buffer, 0), offset)
    return reach


def covers_other_data(narrow: Record, wide: Record) -> bool:
    """By the largest buffer: a smaller one may have a cell for each warp."""
    at_32, at_64 = _reach(narrow), _reach(wide)
    largest = max(at_32, key=at_32.__getitem__, default=None)
    return largest in at_64 and largest is not None and at_32[largest] != at_64[largest]


def left_half_empty(narrow: Record, wide: Record) -> Instruction | None:
    """The store to a buffer that is filled to its end only at 32 lanes, though it has one size at both widths."""
    at_32, at_64 = _reach(narrow), _reach(wide)
    for address, output in narrow.outputs.items():
        buffer = narrow.buffers.get(number := address >> REGION_BITS)
        if buffer and buffer == wide.buffers.get(number) and not buffer.is_cleared and output.store.opcode == "store":
            is_filled = at_32.get(number, 0) * 4 >= buffer.size * 3
            if is_filled and at_64.get(number, buffer.size) * 2 < buffer.size:
                return output.store
    return None
