"""PTX's types as C++'s. A PTX register has bits and no type, so a value is never converted unless a cvt says so."""

import re
import struct

from workbench.ptx.syntax import UntranslatableError

PREDICATE = "pred"
UNKNOWN_SIGN = {"h": "x16", "r": "x32", "l": "x64"}  # by constraint. An x64 may be a pointer.
OF_CONSTRAINT = {**UNKNOWN_SIGN, "f": "f32", "d": "f64", "n": "x32"}
TYPE = r"[usb](?:8|16|32|64)|f(?:32|64)|b?f16(?:x2)?|tf32|pred"
_IN_CPP = {
    **{f"{kind}{bits}": f"{'u' * (kind != 's')}int{bits}_t" for kind in "usbx" for bits in (8, 16, 64)},
    **dict.fromkeys(("u32", "b32", "x32", "tf32", "bf16x2"), "unsigned"),
    "s32": "int",
    "bf16": "uint16_t",
    "f16": "_Float16",
    "f16x2": "hip_compat_Halves",
    "f32": "float",
    "f64": "double",
    PREDICATE: "bool",
}
_PLAIN = re.compile(r"[\w.]+(?:\[[\w +*-]+\]|(?:\.|->)\w+)*")


def in_cpp(type: str) -> str:
    if type not in _IN_CPP:
        raise UntranslatableError(f"the type {type}")
    return _IN_CPP[type]


def bits_of(type: str) -> int:
    return 32 if type.endswith("x2") else int(re.sub(r"\D", "", type) or 1)


def is_float(type: str) -> bool:
    """To C++, which holds a bfloat16's bits in an integer."""
    return type.startswith("f")


def bracketed(expression: str) -> str:
    return expression if _PLAIN.fullmatch(expression) else f"({expression})"


def converted(value: str, given: str, wanted: str) -> str:
    """The same bits, as another type."""
    if in_cpp(given) == in_cpp(wanted) and not given.startswith("x"):
        return bracketed(value)
    if is_float(given) or is_float(wanted):
        return f"hip_compat_bits<{in_cpp(wanted)}>({value})"
    return cast(value, wanted)


def cast(value: str, type: str) -> str:
    is_cast = re.fullmatch(rf"{in_cpp(type)}\([^()]*\)", value)
    return value if is_cast else f"{in_cpp(type)}({value})"


def literal(text: str, type: str) -> str | None:
    if bits := re.fullmatch(r"0[fF]([\da-fA-F]{8})|0[dD]([\da-fA-F]{16})", text):
        digits, own = (bits[1], "f32") if bits[1] else (bits[2], "f64")
        value = repr(struct.unpack(">f" if bits[1] else ">d", bytes.fromhex(digits))[0])
        if not is_float(type):
            return f"0x{digits}u"
        if "n" in value:  # no finite number
            return f"{in_cpp(type)}(hip_compat_bits<{in_cpp(own)}>(0x{digits}{'u' if bits[1] else 'ull'}))"
        return bracketed(value + "f" * (type == "f32"))
    if type in ("f32", "f64"):
        is_number = re.fullmatch(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?", text)
        return bracketed(f"{float(text)!r}{'f' * (type == 'f32')}") if is_number else None
    if is_float(type) or not (number := re.fullmatch(r"(-?(?:0[xX][\da-fA-F]+|0[bB][01]+|\d+))U?", text)):
        return None
    is_small = re.fullmatch(r"\d{1,9}|0[xX]\w{1,7}", number[1]) and bits_of(type) == 32
    return number[1] + "u" * (type[0] != "s") if is_small else f"{in_cpp(type)}({number[1]})"
