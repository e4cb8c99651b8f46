"""Single PTX instructions, in C++ that both compilers accept."""

import re
from collections.abc import Sequence

_TYPES = {"u32": "unsigned", "b32": "unsigned", "s32": "int", "f32": "float", "f64": "double", "s64": "long long"}
_TYPES |= {"u64": "unsigned long long", "b64": "unsigned long long", "u16": "unsigned short", "b16": "unsigned short"}
_REGISTER_BITS = {"h": "16", "r": "32", "f": "32", "l": "64", "d": "64"}
_LANE = "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32"
_SPACE = r"(?:\.(?:global|relaxed|gpu))*"
_FAST = r"(?:\.(?:approx|ftz|rn))+"
_ELEMENTS = r"\s*%\d+(?:\s*,\s*%\d+)+\s*"
_CACHE_HINT = re.compile(r"\.L[12]::(?:no_allocate|evict_\w+|\d+B)")  # these change no value
_VECTOR = re.compile(
    r"\s*(?P<name>(?:ld|st)[\w.]*)\.v[24]\.(?P<kind>\w+)\s*"
    rf"(?:\{{(?P<loaded>{_ELEMENTS})\}}\s*,\s*\[%(?P<from>\d+)\]|\[%(?P<to>\d+)\]\s*,\s*\{{(?P<stored>{_ELEMENTS})\}})\s*;?\s*"
)
_ATOMICS = {
    "add": "Add",
    "min": "Min",
    "max": "Max",
    "and": "And",
    "or": "Or",
    "xor": "Xor",
    "exch": "Exch",
    "inc": "Inc",
}
_SHUFFLES = {"bfly": "_xor", "down": "_down", "up": "_up", "idx": ""}
_REGISTERS = {
    "laneid": _LANE,
    "lanemask_eq": f"1u << {_LANE}",
    "lanemask_lt": f"(1u << {_LANE}) - 1",
    "lanemask_le": f"(2u << {_LANE}) - 1",
    "lanemask_gt": f"~((2u << {_LANE}) - 1)",
    "lanemask_ge": f"~((1u << {_LANE}) - 1)",
    "clock": "clock()",
    "clock64": "clock64()",
    **{
        f"{ptx}.{axis}": f"{cuda}.{axis}"
        for ptx, cuda in (("tid", "threadIdx"), ("ctaid", "blockIdx"))
        for axis in "xyz"
    },
}
# The instruction, and its statement. {0} is the first operand as it is written, and {a}, {b}... are the later ones,
# converted to the instruction's type T.
_INSTRUCTIONS = (
    (r"trap", "__trap()"),
    (r"membar\.gl", "__threadfence()"),
    (r"membar\.cta", "__threadfence_block()"),
    (r"membar\.sys", "__threadfence_system()"),
    (r"mov\.[usf]\d+", "{0} = {a}"),
    (r"add\.[us](32|64)", "{0} = {U}({1}) + {U}({2})"),
    (r"sub\.[us](32|64)", "{0} = {U}({1}) - {U}({2})"),
    (r"mul\.lo\.[us](32|64)", "{0} = {U}({1}) * {U}({2})"),
    (r"mad\.lo\.[us](32|64)", "{0} = {U}({1}) * {U}({2}) + {U}({3})"),
    (r"mul\.hi\.u32", "{0} = __umulhi({1}, {2})"),
    (r"mul\.hi\.s32", "{0} = __mulhi({1}, {2})"),
    (r"mul\.hi\.u64", "{0} = __umul64hi({1}, {2})"),
    (r"mul\.wide\.u32", "{0} = 1ull * {a} * {b}"),
    (r"min\.[usf](32|64)", "{0} = min({a}, {b})"),
    (r"max\.[usf](32|64)", "{0} = max({a}, {b})"),
    (r"popc\.b32", "{0} = __popc({1})"),
    (r"clz\.b32", "{0} = __clz({1})"),
    (r"brev\.b32", "{0} = __brev({1})"),
    (r"bfind\.u32", "{0} = {a} ? 31 - __builtin_clz({1}) : -1"),
    (r"bfe\.u32", "{0} = {b} > 31 ? 0 : {a} >> {b} & ({c} > 31 ? ~0u : (1u << {c}) - 1)"),
    (r"bfi\.b32", "{0} = {c} > 31 ? {b} : {b} ^ (({b} ^ {a} << {c}) & ({d} > 31 ? ~0u : (1u << {d}) - 1) << {c})"),
    (r"shf\.l\.wrap\.b32", "{0} = (1ull * {b} << 32 | {a}) << {c} % 32 >> 32"),
    (r"shf\.r\.wrap\.b32", "{0} = (1ull * {b} << 32 | {a}) >> {c} % 32"),
    (r"fma\.rn\.f32", "{0} = fmaf({1}, {2}, {3})"),
    (r"fma\.rn\.f64", "{0} = fma({1}, {2}, {3})"),
    (rf"ex2{_FAST}\.f32", "{0} = exp2f({1})"),
    (rf"lg2{_FAST}\.f32", "{0} = log2f({1})"),
    (rf"rcp{_FAST}\.f32", "{0} = 1.0f / {a}"),
    (rf"sqrt{_FAST}\.f32", "{0} = sqrtf({1})"),
    (rf"rsqrt{_FAST}\.f32", "{0} = rsqrtf({1})"),
    (rf"sin{_FAST}\.f32", "{0} = __sinf({1})"),
    (rf"cos{_FAST}\.f32", "{0} = __cosf({1})"),
    (rf"tanh{_FAST}\.f32", "{0} = tanhf({1})"),
    (r"ld(\.(global|nc|ca|cs))+\.\w+", "{0} = *(const {T} *){p1}"),
    (r"ld(\.(global|volatile|cg|cv))+\.\w+", "{0} = *(const volatile {T} *){p1}"),
    (r"st(\.(global|wb|cs))+\.\w+", "*({T} *){p0} = {1}"),
    (r"st(\.(global|volatile|cg|wt))+\.\w+", "*(volatile {T} *){p0} = {1}"),
    *((rf"red{_SPACE}\.{ptx}\.\w+", f"atomic{name}(({{T}} *){{p0}}, {{a}})") for ptx, name in _ATOMICS.items()),
    *(
        (rf"atom{_SPACE}\.{ptx}\.\w+", f"{{0}} = atomic{name}(({{T}} *){{p1}}, {{b}})")
        for ptx, name in _ATOMICS.items()
    ),
)


def _bracketed(operand: str) -> str:
    return operand if re.fullmatch(r"[\w.]+(\[\w+\])*", operand) else f"({operand})"


def _in_own_registers(name: str, letters: str) -> str | None:
    """The instruction, typed by its data's constraints. PTX moves their bits where C++ would convert their values."""
    stem, _, type = name.rpartition(".")
    are_floats = {letter in "fd" for letter in letters}
    if are_floats <= {type.startswith("f")} or stem.startswith("mov"):
        return name if are_floats <= {type.startswith("f")} else f"mov.b{type[1:]}"
    if name.startswith("shfl"):  # its other operands are integers
        return name if len({letter in "fd" for letter in letters[:2]}) == 1 else None
    is_whole = _REGISTER_BITS.get(letters) == type[1:]
    return f"{stem}.{'f' if letters in 'fd' else 'u'}{type[1:]}" if is_whole and name.startswith(("ld", "st")) else None


def in_cpp(instruction: str, operands: Sequence[str], constraints: Sequence[str]) -> str | None:
    """A statement without its semicolon; None where there is no sure one. `operands` are C++, for %0, %1 and so on."""
    instruction = _CACHE_HINT.sub("", instruction)
    if vector := _VECTOR.fullmatch(instruction):
        return _one_at_a_time(vector, operands, constraints)
    parts = re.fullmatch(r"\s*([\w.]+)\s*([^;{}]*);?\s*", instruction)
    if parts is None:
        return None
    name, written = parts[1], [each.strip() for each in parts[2].split(",") if each.strip()]
    if name.startswith("mov.") and written[:1] == ["%0"] and (register := _REGISTERS.get(written[-1].lstrip("%"))):
        return f"{operands[0]} = {register}" if operands else None
    given, letters = [], ""
    for operand in written:
        match = re.fullmatch(r"\[?\s*%(\d+)\s*\]?|(-?(?:0[xX][\da-fA-F]+|\d+))", operand)
        if match is None or (match[1] and int(match[1]) >= len(operands)):
            return None
        given.append(match[2] or operands[int(match[1])])
        letters += constraints[int(match[1])][-1:] if match[1] and "[" not in operand else ""
    if not (name := _in_own_registers(name, letters) or ""):
        return None
    kind = _TYPES.get(name.rpartition(".")[2], "")
    template = _special(name, given) or next(
        (text for pattern, text in _INSTRUCTIONS if re.fullmatch(pattern, name)), ""
    )
    if not template or (given and not kind):
        return None
    unsigned = "unsigned" if "32" in name else "(unsigned long long)"  # these casts take pointers too
    cast = f"({kind})" if " " in kind else kind
    named = {letter: f"{cast}({operand})" for letter, operand in zip("abcd", given[1:], strict=False)}
    named |= {f"p{index}": _bracketed(operand) for index, operand in enumerate(given)}
    if letters.startswith("l") and template.startswith("{0} = "):  # it may be a pointer
        template = f"{{0}} = (__typeof__({{0}}))({template.removeprefix('{0} = ')})"
    elif letters.startswith("l"):
        template = template.replace("= {1}", "= {a}")
    try:
        return template.format(*given, T=kind, U=unsigned, **named)
    except (IndexError, KeyError):
        return None


def _one_at_a_time(vector: re.Match[str], operands: Sequence[str], constraints: Sequence[str]) -> str | None:
    """A load or a store of two or four elements."""
    kind, address = _TYPES.get(vector["kind"]), int(vector["to"] or vector["from"])
    if kind is None or address >= len(operands):
        return None
    written = (operands[int(each)] for each in re.findall(r"\d+", vector["loaded"] or "") if int(each) < len(operands))
    if any(re.search(rf"(?<![\w.]){re.escape(each)}(?!\w)", operands[address]) for each in written):
        return None  # the first load would move the address of the next
    statements = []
    for index, element in enumerate(re.findall(r"%\d+", vector["loaded"] or vector["stored"])):
        moved = [*operands[:address], f"({kind} *){_bracketed(operands[address])} + {index}", *operands[address + 1 :]]
        order = f"{element}, [%{address}]" if vector["loaded"] else f"[%{address}], {element}"
        statements.append(in_cpp(f"{vector['name']}.{vector['kind']} {order};", moved, constraints))
    return ", ".join(filter(None, statements)) if all(statements) else None


def _special(name: str, given: list[str]) -> str:
    """Those whose constant operands decide what they do."""
    numbers = [int(each, 0) if re.fullmatch(r"0[xX]\w+|[1-9]\d*|0", each) else None for each in given]
    if name == "lop3.b32" and len(given) == 5 and (table := numbers[4]) is not None:
        rows = (row for row in range(8) if table >> row & 1)
        terms = (" & ".join("~" * (not row >> 2 - i & 1) + f"{{p{i + 1}}}" for i in range(3)) for row in rows)
        return "{0} = " + (" | ".join(f"({term})" for term in terms) or "0")
    if name in ("mov.b32", "mov.b64") and len(given) == 2 and re.fullmatch(r"[A-Za-z_][\w.]*", given[1]):
        return f"__builtin_memcpy(&{{p0}}, &{{1}}, {int(name[-2:]) // 8})"  # the two may have different types
    shuffle = re.fullmatch(r"shfl\.sync\.(bfly|down|up|idx)\.b32", name)
    if shuffle and len(given) == 5 and numbers[3] == (0 if shuffle[1] == "up" else 31):
        return f"{{0}} = __shfl{_SHUFFLES[shuffle[1]]}_sync({{4}}, {{1}}, {{2}})"
    return ""
