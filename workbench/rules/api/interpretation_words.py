"""What interpreting the IR has shown, in words."""

from workbench.cxx.warps.evidence import Clue
from workbench.ir.interpreter.comparing import Difference
from workbench.ir.interpreter.record import Mishap
from workbench.ir.interpreter.values import Value

CLUES: dict[Clue | Mishap, str] = {
    Clue.TREE: "these shuffles combine 32 lanes",
    Clue.LAST_LANE: "this takes lane 31 for the last",
    Clue.SHUFFLE_WIDTH: "this shuffle has a width of 32",
    Clue.NUMBER: "this counts by 32",
    Clue.NARROW_MASK: "this mask has 32 bits",
    Clue.ROW: "these rows have room for 32 lanes",
    Clue.BLOCK: "this block is shaped for warps of 32",
    Clue.ARGUMENT: "this launch passes a 32",
    Clue.GRID: "this grid covers its data only with warps of 32",
    Clue.BUFFER: "this fills its buffer only with warps of 32",
    Clue.REFUSED: "this block has more than 1,024 threads",
    Mishap.OUTSIDE: "this reaches outside its array",
    Mishap.UNWRITTEN: "this reads shared memory that was never written",
    Mishap.SWITCHED_OFF: "this shuffle reads lanes that are switched off",
    Mishap.LONG_SHIFT: "this shifts 32 bits by a lane's number",
}
HARMLESS = (
    "Interpreted on made-up inputs, its launches give the same at 32 and at 64 lanes. `hipwb verify` tries real ones."
)


def _shown(value: Value | None) -> str:
    return "nothing" if value is None else f"{value:.6g}" if isinstance(value, float) else str(int(value))


def in_words(difference: Difference | None) -> str:
    if difference is None:
        return "That was seen by interpreting the compiled code, for 32 and for 64 lanes."
    at_32, at_64 = _shown(difference.at_32), _shown(difference.at_64)
    return f"Interpreted on made-up inputs, the kernel writes {at_32} with 32 lanes where it writes {at_64} with 64."
