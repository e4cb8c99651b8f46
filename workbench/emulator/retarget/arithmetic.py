"""Where the IR leaves a result undefined, the host must still do what a GPU does."""

from collections.abc import Callable

from workbench.emulator.retarget.emitter import Emitter
from workbench.ir.instruction import Instruction
from workbench.ir.syntax import operand_of
from workbench.ir.types import bits_of, elements_of, is_vector, with_element


def _mangled(type: str) -> str:
    count, element = elements_of(type)
    scalar = element if element[0] == "i" else f"{'b' * (element == 'bfloat')}f{bits_of(element)}"
    return f"v{count}{scalar}" if is_vector(type) else scalar


def _convert(emitter: Emitter, instruction: Instruction) -> bool:
    """A GPU saturates, at 32 bits or more."""
    source, type = instruction.source, instruction.type(emitter.library.module.types)
    wide = with_element(type, f"i{max(bits_of(elements_of(type)[1]), 32)}")
    value = emitter.call(wide, f"llvm.{instruction.opcode}.sat.{_mangled(wide)}.{_mangled(source.type)}", source)
    emitter.add(f"{'bitcast' if wide == type else 'trunc'} {wide} {value} to {type}", instruction.result)
    return True


def _divide(emitter: Emitter, instruction: Instruction) -> bool:
    """A GPU does not trap on zero."""
    dividend, divisor = operand_of(instruction.items[0]), instruction.items[1]
    if not divisor.startswith("%") or is_vector(type := dividend.type):
        return False
    is_zero = emitter.value(f"icmp eq {type} {divisor}, 0")
    harmless = emitter.value(f"select i1 {is_zero}, {type} 1, {type} {divisor}")
    value = emitter.value(f"{instruction.opcode} {dividend}, {harmless}")
    emitter.add(f"select i1 {is_zero}, {type} -1, {type} {value}", instruction.result)
    return True


def _shift(emitter: Emitter, instruction: Instruction) -> bool:
    """By the whole width or more, AMD's GPUs wrap the count around, and NVIDIA's shift everything out."""
    shifted, count = operand_of(instruction.items[0]), instruction.items[1]
    if not count.startswith("%") or (type := shifted.type) not in ("i32", "i64"):
        return False
    last = bits_of(type) - 1
    wrapped = emitter.value(f"and {type} {count}, {last}")
    if not emitter.library.options.like.is_cuda:
        emitter.add(f"{instruction.opcode} {shifted}, {wrapped}", instruction.result)
        return True
    value = emitter.value(f"{instruction.opcode} {shifted}, {wrapped}")
    emptied = emitter.value(f"ashr {shifted}, {last}") if instruction.opcode == "ashr" else "0"
    is_within = emitter.value(f"icmp ule {type} {count}, {last}")
    emitter.add(f"select i1 {is_within}, {type} {value}, {type} {emptied}", instruction.result)
    return True


_LOWERINGS: dict[str, Callable[[Emitter, Instruction], bool]] = {
    **dict.fromkeys(("fptosi", "fptoui"), _convert),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), _divide),
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
}


def lower_arithmetic(emitter: Emitter, instruction: Instruction) -> bool:
    """False where the instruction can stay as it is."""
    return instruction.opcode in _LOWERINGS and _LOWERINGS[instruction.opcode](emitter, instruction)
