"""Loads, stores, atomics and copies."""

import re
from collections.abc import Sequence

from workbench.ptx.registers import Registers
from workbench.ptx.syntax import Instruction, UntranslatableError, elements_of
from workbench.ptx.types import TYPE, bits_of, in_cpp

_HINT = re.compile(
    r"L[12]::(?:no_allocate|evict_\w+|\d+B)|nc|c[as]|lu|wb|weak|global|shared(?:::cta)?|cta|gpu|sys|v[248]"
)
_PAST_THE_CACHE = {"volatile", "cg", "cv", "wt"}
_ORDERS = {"relaxed", "acquire", "release", "acq_rel"}
_UPDATES = ("add", "min", "max", "and", "or", "xor", "exch", "inc", "dec")
_ATOMICS = {"cas": "CAS", **{name: name.title() for name in _UPDATES}}
_ATOMIC_TYPES = {"u32": "unsigned", "b32": "unsigned", "s32": "int", "f32": "float", "f64": "double"}
_ATOMIC_TYPES |= dict.fromkeys(("u64", "b64"), "unsigned long long")


def pointer(operand: str, to: str, registers: Registers, *, is_shared: bool) -> str:
    if not (address := re.fullmatch(r"\[\s*([^+\s]+)\s*(?:\+\s*(\S+)\s*)?\]", operand)):
        raise UntranslatableError(f"the address {operand}")
    offset = f" + {registers.read(address[2], 's32')}" if address[2] and address[2] != "0" else ""
    if is_shared:
        return f"({to} *)__cvta_shared_to_generic({registers.read(address[1], 'u32')}{offset})"
    base = registers.read(address[1], "")
    return f"({to} *)((char *){base}{offset})" if offset else f"({to} *){base}"


def _is_shared(instruction: Instruction) -> bool:
    return ".shared" in instruction.name


def _meaning_of(instruction: Instruction, known: set[str]) -> tuple[str, set[str]]:
    """Its type, and the modifiers that are more than hints."""
    types = [each for each in instruction.modifiers if re.fullmatch(TYPE, each)]
    rest = {each for each in instruction.modifiers if not (each in types or _HINT.fullmatch(each))}
    if len(types) != 1 or rest - known:
        raise UntranslatableError(instruction.name)
    return types[0], rest


def transfer(instruction: Instruction, registers: Registers) -> list[str]:
    type, rest = _meaning_of(instruction, _PAST_THE_CACHE | _ORDERS)
    is_load = instruction.opcode == "ld"
    data, address = instruction.operands if is_load else reversed(instruction.operands)
    order = "".join(f"__ATOMIC_{each.upper()}" for each in rest & _ORDERS)
    moved = f"u{bits_of(type)}" if order and type[0] not in "us" else type
    element = "const " * is_load + "volatile " * bool(rest & _PAST_THE_CACHE) + in_cpp(moved)
    start, elements, lines = (
        pointer(address, element, registers, is_shared=_is_shared(instruction)),
        elements_of(data),
        [],
    )
    if len(elements) > 1:
        name = registers.new_name("from" if is_load else "to")
        start, lines = name, [f"auto *{name} = {start}"]
    for index, each in enumerate(elements):
        place, at = (f"{start}[{index}]", f"{start} + {index}") if lines else (f"*{start}", start)
        if is_load:
            value = f"__atomic_load_n({at}, {order})" if order else place
            lines += [registers.write(each, value, moved, may_be_pointer=True)]
        else:
            value = registers.read(each, moved)
            lines += [f"__atomic_store_n({at}, {value}, {order})" if order else f"{place} = {value}"]
            registers.has_written = True
    return lines


def atomic(instruction: Instruction, registers: Registers) -> list[str]:
    type, rest = _meaning_of(instruction, _ATOMICS.keys() | _ORDERS)
    (name,) = rest - _ORDERS
    type = "u64" if (name, type) == ("add", "s64") else type
    if type not in _ATOMIC_TYPES:
        raise UntranslatableError(instruction.name)
    address, *values = instruction.operands[instruction.opcode == "atom" :]
    target = pointer(address, _ATOMIC_TYPES[type], registers, is_shared=_is_shared(instruction))
    system = "_system" * ("sys" in instruction.modifiers)
    call = f"atomic{_ATOMICS[name]}{system}({', '.join([target, *(registers.read(each, type) for each in values)])})"
    if instruction.opcode == "atom":
        call = registers.write(instruction.operands[0], call, type, may_be_pointer=True)
    registers.has_written = True
    fence = [f"__threadfence{system}()"]
    return [*fence * bool(rest & {"release", "acq_rel"}), call, *fence * bool(rest & {"acquire", "acq_rel"})]


def copy(instruction: Instruction, registers: Registers) -> list[str]:
    """An asynchronous copy may well be over at once, and then there is nothing to wait for."""
    if re.fullmatch(r"cp\.async\.(?:commit_group|wait_group|wait_all)", instruction.name):
        return []
    if not re.fullmatch(r"cp\.async\.c[ag]\.shared(?:::cta)?\.global(?:\.L2::\d+B)?", instruction.name):
        raise UntranslatableError(instruction.name)
    to, source, size, *kept = instruction.operands
    arguments: Sequence[str] = [
        pointer(to, "char", registers, is_shared=True),
        pointer(source, "const char", registers, is_shared=False),
        *(registers.read(each, "u32") for each in (size, *kept)),
    ]
    if kept and registers.is_predicate(kept[0]):
        arguments = [*arguments[:3], f"{arguments[3]} ? 0 : {arguments[2]}"]
    registers.has_written = True
    return [f"hip_compat_copy_bytes({', '.join(arguments)})"]
