"""LLVM's intrinsics and the device library's functions, as far as they depend on their arguments alone."""

import math
import re
from collections.abc import Callable

from workbench.ir.interpreter.values import Value, signed
from workbench.ir.types import bits_of, is_float

_NAME = re.compile(r"llvm\.(?:amdgcn\.)?([a-z][a-z\d]*(?:\.sat)?)\.|__oc[mk]l_(?:native_)?(\w+?)_[fiu]\d+$")

_ON_FLOATS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("sqrt", "fabs", "exp", "exp2", "log", "log2", "log10", "log1p", "pow")},
    **{name: getattr(math, name) for name in ("floor", "ceil", "trunc", "copysign", "sin", "cos", "tanh", "erf")},
    **dict.fromkeys(("maxnum", "maximum", "fmax"), max),
    **dict.fromkeys(("minnum", "minimum", "fmin"), min),
    **dict.fromkeys(("fma", "fmuladd"), lambda one, other, addend: one * other + addend),
    **dict.fromkeys(("rsqrt", "rsq"), lambda value: 1 / math.sqrt(value)),
    **dict.fromkeys(("rint", "round", "nearbyint"), round),
    "rcp": lambda value: 1 / value,
    "canonicalize": float,
}


def _on_integers(name: str, bits: int) -> Callable[..., int] | None:
    mask, sign = (1 << bits) - 1, 1 << (bits - 1)
    functions: dict[str, Callable[..., int]] = {
        "umin": min,
        "umax": max,
        "smin": lambda one, other: min(one ^ sign, other ^ sign) ^ sign,
        "smax": lambda one, other: max(one ^ sign, other ^ sign) ^ sign,
        "abs": lambda value, _: abs(signed(value, bits)),
        "ctpop": int.bit_count,
        **dict.fromkeys(("ctlz", "clz"), lambda value, *_: bits - value.bit_length()),
        "cttz": lambda value, _: (value & -value).bit_length() - 1 if value else bits,
        "bitreverse": lambda value: int(f"{value:0{bits}b}"[::-1], 2),
        "bswap": lambda value: int.from_bytes(value.to_bytes(bits // 8, "little"), "big"),
        "fshl": lambda high, low, amount: (high << bits | low) << amount % bits >> bits & mask,
        "fshr": lambda high, low, amount: (high << bits | low) >> amount % bits & mask,
        "uadd.sat": lambda one, other: min(one + other, mask),
        "usub.sat": lambda one, other: max(one - other, 0),
        "mul24": lambda one, other: one * other & mask,
        "expect": lambda value, _: value,
    }
    return functions.get(name)


def _total(function: Callable[..., float]) -> Callable[..., float]:
    """Python raises where C gives an infinity or no number."""

    def compute(*arguments: float) -> float:
        try:
            return float(function(*arguments))
        except (OverflowError, ZeroDivisionError):
            return math.inf
        except ValueError:
            return math.nan

    return compute


def pure_function(symbol: str, type: str) -> Callable[..., Value] | None:
    """`type` is the result's."""
    if not (found := _NAME.match(symbol)):
        return None
    name = found[1] or found[2]
    if is_float(type) and name in _ON_FLOATS:
        return _total(_ON_FLOATS[name])
    if is_float(type) and symbol.startswith("__ocml_"):
        # Two runs are only compared with each other, so any smooth function of the arguments stands for the rest.
        return lambda *arguments: sum(arguments) * 0.75
    return _on_integers(name, bits_of(type)) if re.fullmatch(r"i\d+", type) else None
