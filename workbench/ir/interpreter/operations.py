"""The instructions whose result follows from their operands alone, and constants."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from workbench.ir.instruction import CASTS, Instruction
from workbench.ir.interpreter.functions import pure_function
from workbench.ir.interpreter.values import UnsupportedError, Value, from_bits, signed, to_bits, zero_of
from workbench.ir.syntax import Operand, first_type, operand_of, split_list
from workbench.ir.types import Types, bits_of, elements_of, is_float, is_vector

Function = Callable[..., Value]
_EXPRESSION = re.compile(r"([a-z ]+) \((.*)\)")
_HEXADECIMAL_TYPES = {"H": "half", "R": "bfloat"}


class Operation(NamedTuple):
    compute: Function
    operands: list[Operand]


def _quotient(one: int, other: int) -> int:
    return abs(one) // (abs(other) or 1) * (-1 if (one < 0) != (other < 0) else 1)


def _on_integers(opcode: str, bits: int) -> Function | None:
    """A shift takes its amount modulo the width, as the hardware's does."""
    mask = (1 << bits) - 1
    functions: dict[str, Function] = {
        "add": lambda one, other: (one + other) & mask,
        "sub": lambda one, other: (one - other) & mask,
        "mul": lambda one, other: one * other & mask,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "shl": lambda one, other: one << other % bits & mask,
        "lshr": lambda one, other: one >> other % bits,
        "ashr": lambda one, other: signed(one, bits) >> other % bits & mask,
        "udiv": lambda one, other: one // (other or 1),
        "urem": lambda one, other: one % (other or 1),
        "sdiv": lambda one, other: _quotient(signed(one, bits), signed(other, bits)) & mask,
        "srem": lambda one, other: (one - other * _quotient(signed(one, bits), signed(other, bits))) & mask,
    }
    return functions.get(opcode)


_ON_FLOATS: dict[str, Function] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": lambda one, other: one / other if other else one * math.inf,
    "frem": lambda one, other: math.fmod(one, other) if other and math.isfinite(one) else math.nan,
    "fneg": operator.neg,
}


def arithmetic(opcode: str, type: str) -> Function | None:
    return _ON_FLOATS.get(opcode) or _on_integers(opcode, bits_of(type))


def _comparison(predicate: str, type: str) -> Function:
    if predicate in ("ord", "uno"):
        return lambda one, other: (one == one and other == other) == (predicate == "ord")
    compare: Function = getattr(operator, predicate[-2:])
    if is_float(type):
        return lambda one, other: compare(one, other) if one == one and other == other else predicate[0] == "u"
    sign = 1 << (bits_of(type) - 1)
    return (lambda one, other: compare(one ^ sign, other ^ sign)) if predicate[0] == "s" else compare


def _cast(opcode: str, source: str, result: str) -> Function:
    bits, mask = bits_of(source), (1 << bits_of(result)) - 1
    casts: dict[str, Function] = {
        "sext": lambda value: signed(value, bits) & mask,
        "sitofp": lambda value: float(signed(value, bits)),
        "uitofp": float,
        **dict.fromkeys(("fptosi", "fptoui"), lambda value: int(value) & mask if math.isfinite(value) else 0),
        **dict.fromkeys(("fpext", "fptrunc"), float),
    }
    return casts.get(opcode, mask.__and__)


def _for_each_element(function: Function, type: str) -> Function:
    return (lambda *vectors: tuple(map(function, *vectors))) if is_vector(type) else function


def _address(instruction: Instruction, types: Types) -> Operation:
    pointer, *indexes = map(operand_of, instruction.items[1:])
    type, offset, strides, variables = f"[0 x {first_type(instruction.items[0])[0]}]", 0, [], []
    for index in indexes:
        if type[0] == "[" or is_vector(type):
            type = elements_of(type)[1]
            strides.append((types.size_of(type), bits_of(index.type)))
            variables.append(index)
        else:
            offset += types.offset_of(type, int(index.value))
            type = types.member_of(type, int(index.value))

    def compute(address: int, *values: int) -> int:
        for value, (stride, bits) in zip(values, strides, strict=True):
            address += stride * signed(value, bits)
        return (address + offset) % 2**64

    return Operation(compute, [pointer, *variables])


def _extracted(whole: Value, *path: int) -> Value:
    for index in path:
        whole = whole[index % len(whole)]
    return whole


def _inserted(whole: Value, member: Value, index: int, *path: int) -> Value:
    index %= len(whole)
    return (*whole[:index], _inserted(whole[index], member, *path) if path else member, *whole[index + 1 :])


def _chosen(test: int, one: Value, other: Value) -> Value:
    return one if test else other


_ON_MEMBERS: dict[str, Function] = {
    **dict.fromkeys(("extractelement", "extractvalue"), _extracted),
    **dict.fromkeys(("insertelement", "insertvalue"), _inserted),
    "shufflevector": lambda one, other, order: tuple((*one, *other)[index] for index in order),
    "freeze": lambda value: value,
}


def operation_of(instruction: Instruction, types: Types) -> Operation | None:
    opcode, items = instruction.opcode, instruction.items
    if call := instruction.call:
        function = pure_function(call.name, elements_of(call.type)[1])
        is_elementwise = not is_vector(call.type) or all(is_vector(each.type) for each in call.arguments)
        return (
            Operation(_for_each_element(function, call.type), call.arguments) if function and is_elementwise else None
        )
    if opcode == "getelementptr":
        return _address(instruction, types)
    if opcode in CASTS:
        source, result = instruction.source, instruction.type(types)
        if opcode == "bitcast":
            return Operation(lambda value: from_bits(result, to_bits(source.type, value)), [source])
        cast = _cast(opcode, elements_of(source.type)[1], elements_of(result)[1])
        return Operation(_for_each_element(cast, result), [source])
    if opcode in _ON_MEMBERS or opcode == "select":
        operands = [Operand("i32", item) if item.isdigit() else operand_of(item) for item in items]
        return Operation(_ON_MEMBERS.get(opcode) or _for_each_element(_chosen, operands[0].type), operands)
    if not (opcode in ("icmp", "fcmp") or arithmetic(opcode, "i32")):
        return None
    first = operand_of(items[0])
    element = elements_of(first.type)[1]
    function = arithmetic(opcode, element) or _comparison(predicate_of(instruction), element)
    return Operation(
        _for_each_element(function, first.type), [first, *(Operand(first.type, each) for each in items[1:])]
    )


def predicate_of(comparison: Instruction) -> str:
    return comparison.items[0].partition(f" {operand_of(comparison.items[0]).type} ")[0].split()[-1]


def constant_of(operand: Operand, types: Types, address_of: Callable[[str], int]) -> Value:
    type, text = operand.type, operand.value
    if text in ("zeroinitializer", "undef", "poison", "null", "false"):
        return zero_of(type, types)
    if text[0] == "@":
        return address_of(text)
    if text.startswith('c"'):
        return tuple(int(each[1:], 16) if each[1:] else ord(each) for each in re.findall(r"\\\w\w|[^\\]", text[2:-1]))
    if text[0] in "<[{":
        members = split_list(text[2:-2] if text.startswith("<{") else text[1:-1])
        return tuple(constant_of(operand_of(each), types, address_of) for each in members)
    if expression := _EXPRESSION.fullmatch(text):
        if expression[1] == "splat":
            return (constant_of(operand_of(expression[2]), types, address_of),) * elements_of(type)[0]
        if not (operation := operation_of(Instruction(None, f"{expression[1]} {expression[2]}"), types)):
            raise UnsupportedError(text)
        return operation.compute(*(constant_of(each, types, address_of) for each in operation.operands))
    if not is_float(type):
        return 1 if text == "true" else int(text) % (1 << bits_of(type))
    if not text.startswith("0x"):
        return float(text)
    return from_bits(_HEXADECIMAL_TYPES.get(text[2], "double"), int(text[2:].lstrip("HRKLM"), 16) % 2**64)
