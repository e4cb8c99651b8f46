"""Gives the baseline's inline PTX a meaning: each instruction becomes a call to cuda/hipwb_ptx.h.

It shares nothing with the port's own translation of PTX, which it is there to check.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from workbench.cxx.assembly import Assembly, assembly_in
from workbench.cxx.tokens import SourceFile, mask
from workbench.emulator.retarget.cross_lane import NOT_MODELLED_MARKER

_TYPE = re.compile(r"[usb](?:4|8|16|32|64)|b?f16(?:x2)?|f(?:32|64)|tf32|pred")
# They change the speed, the last bit, or an order of memory that the emulator keeps anyway.
_WITHOUT_EFFECT = re.compile(
    r"approx|ftz|rn|full|global|nc|c[as]|lu|wb|weak|L[12]::.*|gpu|sys|cta|gl|sc|acq_rel|uni|aligned|row|col"
)
_COHERENT = ("volatile", "relaxed", "acquire", "release", "cg", "cv", "wt")
_WITHOUT_RESULT = ("st", "red", "membar", "fence", "bar", "trap", "nanosleep", "prefetch", "cp", "barrier")
_VECTOR_SIZES = ("v2", "v4")
_INSTRUCTION = re.compile(
    r"(?:@(?P<negated>!?)(?P<guard>%?\w+)\s+)?(?P<name>[a-z][\w.:]*)\s*(?P<operands>.*)", re.DOTALL
)
_PREFIX = re.compile(r"[\s{}]+|(?P<label>[\w$]+):(?!:)")
_OPERAND = re.compile(r"\{[^}]*\}|[^,\s][^,]*")


class _NotModelledError(Exception):
    pass


@cache
def _functions() -> frozenset[str]:
    headers = Path(__file__).with_name("cuda").glob("hipwb_ptx*.h")
    return frozenset(name for header in headers for name in re.findall(r"\bptx_\w+", header.read_text()))


class _Translation:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._space = ""  # a function that makes the current instruction's first address a pointer
        self._registers = {f"%{index}": f"ptx{index}" for index in range(len(assembly.operands))}

    def _declare(self, declaration: str) -> None:
        for name, number in re.findall(r"(?<![.\w])(%?[a-zA-Z_$][\w$]*)(?:<(\d+)>)?", declaration):
            for each in [f"{name}{index}" for index in range(int(number))] if number else [name]:
                self._registers.setdefault(each, f"ptx{len(self._registers)}")

    def _value(self, text: str, type: str = "") -> str:
        text = text.strip()
        if text in self._registers:
            return self._registers[text]
        if text.startswith("!"):
            return f"Register(!bool({self._value(text[1:])}))"
        if address := re.fullmatch(r"\[([^+]*)(?:\+(.*))?\]", text):
            space, self._space = self._space, ""
            return f"Register({space}(u64({self._value(address[1])}) + u64({self._value(address[2] or '0')})))"
        if text.startswith("{"):
            elements = [self._value(each, type) for each in text[1:-1].split(",")]
            return f"Registers{{{{{', '.join(elements)}}}, {len(elements)}}}"
        if bits := re.fullmatch(r"0[fF]([\da-fA-F]{8})|0[dD]([\da-fA-F]{16})", text):
            return f"Register(0x{bits[1] or bits[2]}ull)"
        if re.fullmatch(r"-?(?:0[xX][\da-fA-F]+|\d+)U?", text) and not type.startswith("f"):
            return f"Register(u64({text}))"
        if re.fullmatch(r"-?[\d.]+(?:e[-+]?\d+)?", text) and type.startswith("f"):
            return f"Register({type}({text}))"
        if (special := f"ptx_{text.lstrip('%').replace('.', '_')}") in _functions():
            return f"Register({special}())"
        raise _NotModelledError(f"the PTX operand {text}")

    def _assignment(self, target: str, value: str) -> str:
        target = target.strip()
        if target == "_":
            return f"{value};"
        if target not in self._registers:
            raise _NotModelledError(f"the PTX operand {target}")
        return f"{self._registers[target]} = {value};"

    def _call(self, words: Sequence[str], types: Sequence[str], values: Sequence[str]) -> str:
        if (function := "_".join(["ptx", *words])) not in _functions():
            raise _NotModelledError
        return f"{function}{'<' + ', '.join(types) + '>' if types else ''}({', '.join(values)})"

    def _vector(self, words: Sequence[str], type: str, first: str, second: str) -> str:
        """A load or a store of several elements, or a move that packs or unpacks."""
        elements = (first if first.startswith("{") else second).strip("{}").split(",")
        start = f"const u64 whole = {self._value(second if first.startswith('{') else first)};"
        steps = []
        for index, element in enumerate(elements):
            address, bits = f"Register(whole + {index} * sizeof({type}))", int(type[1:]) // len(elements)
            if words[0] == "ld":
                steps.append(self._assignment(element, self._call(words, [type], [address])))
            elif words[0] == "st":
                steps.append(f"{self._call(words, [type], [address, self._value(element, type)])};")
            elif words[0] == "mov" and first.startswith("{"):
                steps.append(self._assignment(element, f"u{bits}(whole >> {index * bits})"))
            elif words[0] == "mov":
                steps.append(f"u64(u{bits}({self._value(element)})) << {index * bits}")
            else:
                raise _NotModelledError
        if words[0] == "mov" and not first.startswith("{"):
            return self._assignment(first, " | ".join(steps))
        return f"{{ {start} {' '.join(steps)} }}"

    def _is_predicate(self, text: str) -> bool:
        return (
            bool(text)
            and re.search(rf"\.pred[^;]*{re.escape(text.lstrip('!'))}\b", self._assembly.instructions) is not None
        )

    def _matrices(self, words: Sequence[str], types: Sequence[str], operands: Sequence[str]) -> str:
        plain = [each for each in words if not re.fullmatch(r"m\d+n8k?\d*|x[124]|sync", each)]
        if words[0] == "stmatrix":
            return f"{self._call(plain, [], [self._value(each) for each in operands])};"
        if "m8n8k4" in words and "f16" in types:
            raise _NotModelledError
        results = operands[0].strip("{}").split(",")
        values = [*map(self._value, operands[1:]), *[str(len(results))] * (words[0] == "ldmatrix")]
        call = self._call(plain, types[:3] if words[0] == "mma" else [], values)
        stores = (self._assignment(each, f"all.each[{index}]") for index, each in enumerate(results))
        return f"const Registers all = {call}; {' '.join(stores)}"

    def _comparison(self, words: Sequence[str], types: Sequence[str], operands: Sequence[str]) -> str:
        test = self._call(["setp", words[1]], types[-1:], [self._value(each, types[-1]) for each in operands[1:3]])
        other = self._value(operands[3]) if words[2:] else "true"
        truths = [self._call([(*words, "and")[2]], ["pred"], [each, "other"]) for each in ("holds", "!holds")]
        if words[0] == "set":
            truths = [f"{truths[0]} ? Register({'1.0f' if types[0] == 'f32' else '~0u'}) : Register(0u)"]
        stores = (self._assignment(*pair) for pair in zip(operands[0].split("|"), truths, strict=False))
        return f"const bool holds = {test}, other = {other}; {' '.join(stores)}"

    def _operation(self, name: str, operands: Sequence[str]) -> str:
        opcode, *modifiers = name.replace("::cta", "").split(".")
        self._space = "in_shared" * ("shared" in modifiers)
        modifiers = [each for each in modifiers if opcode == "cvta" or each != "shared"]
        types = [each for each in modifiers if _TYPE.fullmatch(each)]
        kept = (each for each in modifiers if each not in (*types, *_COHERENT, *_VECTOR_SIZES))
        words = [opcode, *(each for each in kept if not _WITHOUT_EFFECT.fullmatch(each))]
        words += ["volatile"] * (opcode in ("ld", "st") and any(each in _COHERENT for each in modifiers))
        if opcode == "bra":
            return f"goto ptx_label_{operands[0].replace('$', '_')};"
        if opcode in ("mma", "ldmatrix", "stmatrix"):
            return self._matrices(words, types, operands)
        if opcode in ("setp", "set"):
            return self._comparison(words, types, operands)
        if opcode == "cp" and self._is_predicate("".join(operands[3:])):
            operands = [*operands[:3], operands[2], operands[3]]
        if len(operands) == 2 and types and any(each.startswith("{") for each in operands):
            return self._vector(words, types[0], *operands)
        has_result = opcode not in _WITHOUT_RESULT and bool(operands)
        values = [self._value(each, "".join(types[-1:])) for each in operands[has_result:]]
        if not has_result:
            return f"{self._call(words, types, values)};"
        result, _, predicate = operands[0].partition("|")
        second = self._assignment(predicate, self._call([*words, "in_range"], [], values)) if predicate else ""
        return f"{second} {self._assignment(result, self._call(words, types, values))}"

    def _statement(self, text: str) -> str:
        labels = ""
        while prefix := _PREFIX.match(text):
            labels += f"ptx_label_{prefix['label'].replace('$', '_')}:; " if prefix["label"] else ""
            text = text[prefix.end() :]
        if text.startswith(".reg"):
            self._declare(text)
        if not text or text.startswith(".reg"):
            return labels
        if not (found := _INSTRUCTION.fullmatch(text)):
            raise _NotModelledError(f"the PTX directive {text.split()[0]}")
        try:
            operation = self._operation(found["name"], [each.strip() for each in _OPERAND.findall(found["operands"])])
        except IndexError:
            raise _NotModelledError(f"the PTX instruction {found['name']}") from None
        except _NotModelledError as error:
            raise _NotModelledError(str(error) or f"the PTX instruction {found['name']}") from None
        guard = f"if ({found['negated']}bool({self._value(found['guard'])})) " if found["guard"] else ""
        return f"{labels}{guard}{{ {operation} }}"

    def text(self) -> str:
        """A lambda, so that its labels are its own. Each operand is evaluated once."""
        instructions = re.sub(r"/\*.*?\*/|//.*", "", self._assembly.instructions.replace("%%", "%"))
        body = " ".join(map(self._statement, instructions.split(";")))
        bound, stored = [], []
        for index, (constraint, expression) in enumerate(self._assembly.operands):
            value = mask(expression).replace("\\", "") if "/" in expression else expression.replace("\\", "")
            if constraint.startswith(("=", "+")):
                bound.append(f"auto &ptx_output{index} = ({value});")
                bound += [f"ptx{index} = ptx_output{index};"] * constraint.startswith("+")
                stored.append(f"ptx{index}.store(ptx_output{index});")
            else:
                bound.append(f"ptx{index} = ({value});")
        declared = " ".join(f"Register {each};" for each in self._registers.values())
        inner = f"[&] {{ using namespace hipwb::ptx; {body} }}();"
        return f"[&] {{ using hipwb::ptx::Register; {declared} {' '.join(bound)} {inner} {' '.join(stored)} }}()"


def _in_cpp(assembly: Assembly) -> str:
    try:
        return _Translation(assembly).text()
    except _NotModelledError as error:
        what = re.sub(r"[^\w .:]", "", str(error))
        return f'asm volatile("{NOT_MODELLED_MARKER}{what}" : : : "memory")'


def with_ptx_modelled(text: str) -> str:
    """Every line keeps its number."""
    if "asm" not in text:
        return text
    pieces: list[str] = []
    done = 0
    for each in assembly_in(SourceFile("", text)):
        if each.is_ptx and each.is_whole and each.start >= done:
            line_ends = re.findall(r"\\?\r?\n", text[each.start : each.end])
            pieces += (text[done : each.start], _in_cpp(each), *line_ends)
            done = each.end
    return "".join([*pieces, text[done:]])
