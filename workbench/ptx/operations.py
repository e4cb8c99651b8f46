"""The instructions that compute with registers alone."""

import re
from functools import cache

from workbench.catalog.ptx import COMPARISONS, FORMS, Form
from workbench.ptx.registers import Registers
from workbench.ptx.syntax import Instruction, UntranslatableError, elements_of
from workbench.ptx.types import PREDICATE, TYPE, bits_of, in_cpp, is_float

_MAY_GIVE_POINTERS = re.compile(r"(?:mov|cvta|add|sub|mad\.(?:lo|wide)|selp|and|or|cvt)\.(?!cc)")
_COMBINATIONS = {"and": "&&", "or": "||", "xor": "!="}
_SHUFFLES = {"bfly": "_xor", "down": "_down", "up": "_up", "idx": ""}


def _types_of(instruction: Instruction) -> dict[str, str]:
    """By the letters of a form."""
    own = [each for each in instruction.modifiers if re.fullmatch(TYPE, each)] or ["u32"]
    last, bits = own[-1], bits_of(own[-1])
    wide = f"{last[0]}{2 * bits}"
    return {"T": last, "F": own[0], "U": f"u{max(bits, 32)}", "W": wide, "u": "u32", "p": PREDICATE}


@cache
def _form_of(name: str) -> tuple[Form, re.Match[str]]:
    for form in FORMS:
        if found := re.fullmatch(form.pattern, name):
            return form, found
    raise UntranslatableError(name)


def by_form(instruction: Instruction, registers: Registers, carry: str) -> list[str]:
    (form, found), types = _form_of(instruction.name), _types_of(instruction)
    result, _, letters = form.types.rpartition("=")
    sources = instruction.operands[bool(result) :]
    names = {letter: in_cpp(types[letter]) for letter in "TFUW" if f"{{{letter}}}" in form.text}

    def field(name: re.Match[str]) -> str:
        if name[1].isdigit():
            return registers.read(sources[int(name[1])], types[letters[int(name[1])]])
        return {**names, **found.groupdict(""), "carry": carry, "bits": str(bits_of(types["T"]))}[name[1]]

    if len(sources) != len(letters) or (form.only_for and sources != form.only_for):
        raise UntranslatableError(instruction.name)
    value = re.sub(r"\{(\w+)\}", field, form.text)
    if not result:
        return [value] if value else []
    is_pointer = bool(_MAY_GIVE_POINTERS.match(instruction.name))
    return [registers.write(instruction.operands[0], value, types[result], may_be_pointer=is_pointer)]


def move(instruction: Instruction, registers: Registers) -> list[str]:
    """One that packs or unpacks."""
    (to, source), whole = instruction.operands, _types_of(instruction)["U"]
    parts = elements_of(to if to.startswith("{") else source)
    size = bits_of(_types_of(instruction)["T"]) // len(parts)
    if not to.startswith("{"):
        values = (f"{in_cpp(whole)}({registers.read(each, f'u{size}')})" for each in parts)
        packed = " | ".join(value + f" << {index * size}" * (index > 0) for index, value in enumerate(values))
        return [registers.write(to, packed, whole, may_be_pointer=True)]
    name = registers.new_name("whole")
    lines = [f"const {in_cpp(whole)} {name} = {registers.read(source, whole)}"]
    for index, each in enumerate(parts):
        part = f"{in_cpp(f'u{size}')}({name}{f' >> {index * size}' * (index > 0)})"
        lines += [registers.write(each, part, f"u{size}")] * (each != "_")
    return lines


def comparison(instruction: Instruction, registers: Registers) -> list[str]:
    types, operands = _types_of(instruction), instruction.operands
    test, *rest = (each for each in instruction.modifiers if not re.fullmatch(f"{TYPE}|ftz", each))
    if test not in COMPARISONS or not _COMBINATIONS.keys() >= set(rest) or re.search("x2|bf16", instruction.name):
        raise UntranslatableError(instruction.name)
    pattern = COMPARISONS["neu" if test == "ne" and not is_float(types["T"]) else test]
    value = re.sub(r"\{(\d)\}", lambda field: registers.read(operands[1 + int(field[1])], types["T"]), pattern)

    def combined(truth: str) -> str:
        return f"({truth}) {_COMBINATIONS[rest[0]]} {registers.read(operands[3], PREDICATE)}" if rest else truth

    if instruction.opcode == "set":
        yes = "1.0f" if is_float(types["F"]) else "~0u"
        return [registers.write(operands[0], f"({combined(value)}) ? {yes} : 0", types["F"])]
    first, _, second = (each.strip() for each in operands[0].partition("|"))
    if not second:
        return [registers.write(first, combined(value), PREDICATE)]
    yes, no = registers.new_name("holds"), registers.new_name("fails")
    both = f"const bool {yes} = {combined(value)}, {no} = {combined(f'!({value})')}"
    return [both, registers.write(first, yes, PREDICATE), registers.write(second, no, PREDICATE)]


def truth_table(instruction: Instruction, registers: Registers) -> list[str] | None:
    """A lop3 whose table is written out."""
    result, *sources, table = instruction.operands
    if len(sources) != 3 or not re.fullmatch(r"0[xX][\da-fA-F]{1,2}|[1-9]\d{0,2}", table):
        return None
    rows = {row for row in range(8) if int(table, 0) >> row & 1}
    known = {0x96: "a ^ b ^ c", 0xCA: "(a & b) | (~a & c)", 0xE8: "(a & b) | (a & c) | (b & c)", 0xEA: "(a & b) | c"}
    terms = (" & ".join("~" * (not row >> 2 - at & 1) + name for at, name in enumerate("abc")) for row in sorted(rows))
    text = known.get(int(table, 0)) or " | ".join(f"({each})" for each in terms) or "0"
    value = re.sub("[abc]", lambda name: registers.read(sources["abc".index(name[0])], "u32"), text)
    return [registers.write(result, value, "u32")]


def shuffle(instruction: Instruction, registers: Registers) -> list[str]:
    if not (found := re.fullmatch(r"shfl(\.sync)?\.(bfly|down|up|idx)\.b32", instruction.name)):
        raise UntranslatableError(instruction.name)
    results, value, selector, bounds, *masks = instruction.operands
    result, _, is_in_range = (each.strip() for each in results.partition("|"))
    type = "f32" if registers.is_float(value) and registers.is_float(result) else "u32"
    mask = registers.read(masks[0], "u32") if found[1] else "__activemask()"
    start, by = f"({mask}, {registers.read(value, type)}", registers.read(selector, "u32")
    if not is_in_range and bounds.lower() in (("0", "0x0") if found[2] == "up" else ("31", "0x1f")):
        return [registers.write(result, f"__shfl{_SHUFFLES[found[2]]}_sync{start}, {by})", type)]
    source = registers.new_name("source")
    return [
        f"const auto {source} = hip_compat_source_{found[2]}({by}, {registers.read(bounds, 'u32')})",
        registers.write(result, f"__shfl_sync{start}, {source}.lane)", type),
        *([registers.write(is_in_range, f"{source}.is_in_range", PREDICATE)] if is_in_range else []),
    ]
