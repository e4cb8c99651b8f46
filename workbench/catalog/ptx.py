"""What PTX's instructions on registers compute, in C++. Its helpers are in ptx_instructions.h."""

from typing import NamedTuple

_THREAD = "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))"
_LANE = f"{_THREAD} % 32"
_AXES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
SPECIAL_REGISTERS = {
    "laneid": _LANE,
    "warpid": f"{_THREAD} / 32",
    "smid": "hip_compat_smid()",
    "WARP_SZ": "32",
    "lanemask_eq": f"1u << {_LANE}",
    "lanemask_lt": f"(1u << {_LANE}) - 1",
    "lanemask_le": f"(2u << {_LANE}) - 1",
    "lanemask_gt": f"~((2u << {_LANE}) - 1)",
    "lanemask_ge": f"~((1u << {_LANE}) - 1)",
    "clock": "::clock()",
    "clock64": "::clock64()",
    "clock_hi": "::clock64() >> 32",
    "globaltimer": "hip_compat_nanoseconds()",
    "globaltimer_lo": "hip_compat_nanoseconds()",
    "globaltimer_hi": "hip_compat_nanoseconds() >> 32",
    **{f"{ptx}.{axis}": f"{cuda}.{axis}" for ptx, cuda in _AXES.items() for axis in "xyz"},
}
_ORDERED = {"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_OPPOSITES = {"ltu": ">=", "leu": ">", "gtu": "<=", "geu": "<"}
COMPARISONS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _ORDERED.items()},
    **{name: f"!({{0}} {sign} {{1}})" for name, sign in _OPPOSITES.items()},
    "ne": "{0} < {1} || {0} > {1}",
    "neu": "{0} != {1}",
    "equ": "!({0} < {1} || {0} > {1})",
    "num": "!__builtin_isunordered({0}, {1})",
    "nan": "__builtin_isunordered({0}, {1})",
}


class Form(NamedTuple):
    """`types` has a letter for the result, an =, and one for each source.

    T is the instruction's last type and F its first; U is unsigned, and W twice as wide; u is u32, and p a predicate.
    In `text`, a digit in braces is a source, and a word is such a type, one of the pattern's groups, or the carry.
    """

    pattern: str
    types: str
    text: str
    only_for: tuple[str, ...] = ()  # these sources


_INT, _LONG, _BITS = r"[us](?:16|32|64)", r"[us](?:32|64)", r"b(?:16|32|64)"
_ANY_INT = r"[us](?:8|16|32|64)"
_FLOAT = r"(?:\.rn)?(?:\.ftz)?\.(?:f32|f64|f16|f16x2)"
_FAST = r"(?:\.(?:approx|ftz|rn|full))+"
_SIGNS = {"add": "+", "sub": "-", "mul": "*"}
_DIRECTIONS = {"rz": "rz", "rm": "rd", "rp": "ru"}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_FUNCTIONS = {"ex2": "exp2f", "lg2": "log2f", "sin": "__sinf", "cos": "__cosf", "tanh": "tanhf", "rsqrt": "rsqrtf"}

_INTEGERS = (
    Form(rf"add\.{_INT}", "U=UU", "{0} + {1}"),
    Form(rf"sub\.{_INT}", "U=UU", "{0} - {1}"),
    Form(r"add\.sat\.s32", "T=TT", "hip_compat_saturated<int>(double({0}) + {1})"),
    Form(r"sub\.sat\.s32", "T=TT", "hip_compat_saturated<int>(double({0}) - {1})"),
    Form(rf"mul\.lo\.{_INT}", "U=UU", "{0} * {1}"),
    Form(rf"mad\.lo\.{_INT}", "U=UUU", "{0} * {1} + {2}"),
    Form(rf"mul\.hi\.{_INT}", "T=TT", "hip_compat_mul_hi<{T}>({0}, {1})"),
    Form(rf"mad\.hi\.{_INT}", "U=TTU", "hip_compat_mul_hi<{T}>({0}, {1}) + {2}"),
    Form(r"mul\.wide\.[us](?:16|32)", "W=TT", "{W}({0}) * {1}"),
    Form(r"mad\.wide\.[us](?:16|32)", "W=TTW", "uint64_t({W}({0}) * {1}) + {2}"),
    Form(r"mul24\.lo\.u32", "T=TT", "({0} & 0xffffff) * ({1} & 0xffffff)"),
    Form(rf"div\.{_INT}", "T=TT", "{0} / {1}"),
    Form(rf"rem\.{_INT}", "T=TT", "{0} % {1}"),
    Form(rf"neg\.{_INT}", "U=U", "-{0}"),
    Form(rf"abs\.{_INT}", "U=T", "{0} < 0 ? -{U}({0}) : {0}"),
    Form(rf"min\.{_INT}", "T=TT", "{0} < {1} ? {0} : {1}"),
    Form(rf"max\.{_INT}", "T=TT", "{0} > {1} ? {0} : {1}"),
    Form(rf"sad\.{_INT}", "U=TTU", "{2} + ({0} < {1} ? {U}({1}) - {0} : {U}({0}) - {1})"),
    Form(r"dp4a\.[us]32\.[us]32", "u=FTu", "hip_compat_dp4a({0}, {1}, {2})"),
    Form(r"vabsdiff4\.u32\.u32\.u32\.add", "u=uuu", "__vsadu4({0}, {1}) + {2}"),
    Form(r"v(?P<name>absdiff|min|max)(?P<count>[24])\.u32\.u32\.u32", "u=uuu", "__v{name}u{count}({0}, {1})"),
    Form(
        r"v(?P<name>min|max)\.(?P<type>[us]32)(?:\.(?P=type)){2}\.(?P<then>min|max)",
        "T=TTT",
        "{then}({name}({0}, {1}), {2})",
    ),
    Form(r"vshr\.u32\.u32\.u32\.clamp\.add", "u=uuu", "hip_compat_shr({0}, {1}) + {2}"),
    Form(r"vshl\.u32\.u32\.u32\.clamp\.add", "u=uuu", "hip_compat_shl({0}, {1}) + {2}"),
)
# The hardware subtracts by adding the complement, so after a subtraction the flag is set where nothing was borrowed.
_CARRYING = (
    Form(rf"add\.cc\.{_LONG}", "U=UU", "hip_compat_add_cc({0}, {1}, {carry})"),
    Form(rf"addc\.cc\.{_LONG}", "U=UU", "hip_compat_addc_cc({0}, {1}, {carry})"),
    Form(rf"addc\.{_LONG}", "U=UU", "{0} + {1} + {carry}"),
    Form(rf"sub\.cc\.{_LONG}", "U=UU", "hip_compat_sub_cc({0}, {1}, {carry})"),
    Form(rf"subc\.cc\.{_LONG}", "U=UU", "hip_compat_addc_cc({0}, ~{1}, {carry})"),
    Form(rf"subc\.{_LONG}", "U=UU", "{0} - {1} - !{carry}"),
    Form(rf"mad(?P<c>c?)\.lo\.cc\.{_LONG}", "U=UUU", "hip_compat_add{c}_cc({0} * {1}, {2}, {carry})"),
    Form(
        rf"mad(?P<c>c?)\.hi\.cc\.{_LONG}",
        "U=TTU",
        "hip_compat_add{c}_cc<{U}>(hip_compat_mul_hi<{T}>({0}, {1}), {2}, {carry})",
    ),
    Form(rf"madc\.lo\.{_LONG}", "U=UUU", "{0} * {1} + {2} + {carry}"),
    Form(rf"madc\.hi\.{_LONG}", "U=TTU", "hip_compat_mul_hi<{T}>({0}, {1}) + {2} + {carry}"),
)
_ON_BITS = (
    Form(rf"and\.{_BITS}", "T=TT", "{0} & {1}"),
    Form(rf"or\.{_BITS}", "T=TT", "{0} | {1}"),
    Form(rf"xor\.{_BITS}", "T=TT", "{0} ^ {1}"),
    Form(rf"not\.{_BITS}", "T=T", "~{0}"),
    Form(r"and\.pred", "T=TT", "{0} && {1}"),
    Form(r"or\.pred", "T=TT", "{0} || {1}"),
    Form(r"xor\.pred", "T=TT", "{0} != {1}"),
    Form(rf"not\.pred|cnot\.{_BITS}", "T=T", "!{0}"),
    Form(rf"(?P<name>sh[lr])\.(?:{_BITS}|{_INT})", "T=Tu", "hip_compat_{name}({0}, {1})"),
    Form(r"shf\.l\.wrap\.b32", "T=TTT", "(uint64_t({1}) << 32 | {0}) << {2} % 32 >> 32"),
    Form(r"shf\.r\.wrap\.b32", "T=TTT", "(uint64_t({1}) << 32 | {0}) >> {2} % 32"),
    Form(r"shf\.l\.clamp\.b32", "T=TTT", "(uint64_t({1}) << 32 | {0}) << min({2}, 32u) >> 32"),
    Form(r"shf\.r\.clamp\.b32", "T=TTT", "(uint64_t({1}) << 32 | {0}) >> min({2}, 32u)"),
    Form(r"(?P<name>popc|clz|brev)\.b32", "u=T", "__{name}({0})"),
    Form(r"(?P<name>popc|clz)\.b64", "u=T", "__{name}ll({0})"),
    Form(r"brev\.b64", "T=T", "__brevll({0})"),
    Form(rf"bfind\.{_LONG}", "u=T", "hip_compat_bfind({0})"),
    Form(rf"bfind\.shiftamt\.{_LONG}", "u=T", "hip_compat_bfind_shiftamt({0})"),
    Form(rf"bfe\.{_LONG}", "T=Tuu", "hip_compat_bfe({0}, {1}, {2})"),
    Form(r"bfi\.b(?:32|64)", "T=TTuu", "hip_compat_bfi({0}, {1}, {2}, {3})"),
    Form(r"prmt\.b32", "T=TTT", "hip_compat_prmt({0}, {1}, {2})"),
    Form(r"lop3\.b32", "T=TTTT", "hip_compat_lop3({0}, {1}, {2}, {3})"),
)
_FLOATS = (
    *(Form(f"{name}{_FLOAT}", "T=TT", f"{{0}} {sign} {{1}}") for name, sign in _SIGNS.items()),
    *(
        Form(rf"{name}(?:\.rn|\.ftz)*\.sat\.f32", "T=TT", f"fminf(fmaxf({{0}} {sign} {{1}}, 0), 1)")
        for name, sign in _SIGNS.items()
    ),
    *(
        Form(rf"(?P<name>add|sub|mul|div)\.{ptx}\.{type}", "T=TT", f"__{letter}{{name}}_{cuda}({{0}}, {{1}})")
        for ptx, cuda in _DIRECTIONS.items()
        for type, letter in (("f32", "f"), ("f64", "d"))
    ),
    *(Form(rf"fma\.{ptx}\.f32", "T=TTT", f"__fmaf_{cuda}({{0}}, {{1}}, {{2}})") for ptx, cuda in _DIRECTIONS.items()),
    Form(r"(?:fma|mad)\.rn(?:\.ftz)?\.f32", "T=TTT", "fmaf({0}, {1}, {2})"),
    Form(r"(?:fma|mad)\.rn\.f64", "T=TTT", "fma({0}, {1}, {2})"),
    Form(r"fma\.rn(?:\.ftz)?\.f16(?:x2)?", "T=TTT", "hip_compat_fma_of_halves({0}, {1}, {2})"),
    Form(rf"div{_FAST}\.f(?:32|64)", "T=TT", "{0} / {1}"),
    Form(rf"rcp{_FAST}\.f(?:32|64)", "T=T", "1 / {0}"),
    Form(rf"sqrt{_FAST}\.f32", "T=T", "sqrtf({0})"),
    Form(rf"(?P<name>r?sqrt){_FAST}\.f64", "T=T", "{name}({0})"),
    *(Form(rf"{ptx}{_FAST}\.f(?:32|16)", "T=T", f"{cuda}({{0}})") for ptx, cuda in _FUNCTIONS.items()),
    *(
        Form(rf"{ptx}{_FAST}\.f16x2", "T=T", f"{{T}}{{_Float16({cuda}({{0}}.x)), _Float16({cuda}({{0}}.y))}}")
        for ptx, cuda in _FUNCTIONS.items()
    ),
    Form(f"neg{_FLOAT}", "T=T", "-{0}"),
    Form(r"abs(?:\.ftz)?\.f(?:32|64)", "T=T", "fabs({0})"),
    Form(r"(?P<name>min|max)(?:\.ftz)?\.f(?:32|64)", "T=TT", "f{name}({0}, {1})"),
    Form(r"copysign\.f(?:32|64)", "T=TT", "copysign({1}, {0})"),
)
_CONVERSIONS = (
    Form(rf"cvt\.{_ANY_INT}\.{_ANY_INT}", "F=T", "{F}({0})"),
    Form(r"cvt\.sat\.[us](?:8|16|32)\.[us]\d+", "F=T", "hip_compat_saturated<{F}>({0})"),
    Form(rf"cvt(?:\.rn)?(?:\.ftz)?\.f(?:16|32|64)\.(?:f16|f32|f64|{_ANY_INT})", "F=T", "{F}({0})"),
    Form(r"cvt(?:\.ftz)?\.sat\.f32\.f32", "F=T", "fminf(fmaxf({0}, 0), 1)"),
    *(
        Form(
            rf"cvt\.{ptx}(?:\.ftz|\.sat)*\.{_ANY_INT}\.f(?:32|64)", "F=T", f"hip_compat_saturated<{{F}}>({cpp}({{0}}))"
        )
        for ptx, cpp in _TO_WHOLE.items()
    ),
    *(Form(rf"cvt\.{ptx}(?:\.ftz)?\.(f32|f64)\.\1", "F=T", f"{cpp}({{0}})") for ptx, cpp in _TO_WHOLE.items()),
    Form(r"cvt\.rn\.f16x2\.f32", "F=TT", "{F}{_Float16({1}), _Float16({0})}"),
    Form(r"cvt\.rn\.bf16\.f32", "F=T", "hip_compat_bfloat16_bits({0})"),
    Form(r"cvt\.rn\.bf16x2\.f32", "F=TT", "hip_compat_bfloat16_bits({0}) << 16 | hip_compat_bfloat16_bits({1})"),
    Form(r"cvt\.f32\.bf16", "F=T", "hip_compat_bits<float>(unsigned({0}) << 16)"),
    Form(r"cvt\.rna\.tf32\.f32", "F=T", "hip_compat_tf32_bits({0})"),
    Form(r"cvta(?:\.to)?\.global\.u64|mov\.\w+", "T=T", "{0}"),
    Form(r"cvta\.to\.shared(?:::cta)?\.u64", "T=T", "__cvta_generic_to_shared((const void *){0})"),
    Form(r"cvta\.shared(?:::cta)?\.u64", "T=T", "uint64_t(__cvta_shared_to_generic({0}))"),
    Form(r"selp\.\w+", "T=TTp", "{2} ? {0} : {1}"),
    Form(r"slct(?:\.ftz)?\.\w+\.[sf]32", "F=FFT", "{2} >= 0 ? {0} : {1}"),
)
_ACROSS_THREADS = (
    Form(r"vote\.sync\.(?P<name>ballot|any|all|uni)\.(?:b32|pred)", "T=pu", "__{name}_sync({1}, {0})"),
    Form(r"vote\.(?P<name>ballot|any|all|uni)\.(?:b32|pred)", "T=p", "__{name}_sync(__activemask(), {0})"),
    Form(r"match\.any\.sync\.b(?:32|64)", "u=Tu", "__match_any_sync({1}, {0})"),
    Form(r"redux\.sync\.(?P<name>add|min|max|and|or|xor)\.[usb]32", "T=Tu", "__reduce_{name}_sync({1}, {0})"),
    Form(r"activemask\.b32", "T=", "__activemask()"),
    Form(r"bar\.warp\.sync", "u", "__syncwarp({0})"),
    Form(r"bar(?:rier)?(?:\.cta)?\.sync(?:\.aligned)?", "u", "__syncthreads()", only_for=("0",)),
    Form(r"membar\.cta|fence(?:\.sc|\.acq_rel)?\.cta", "", "__threadfence_block()"),
    Form(r"membar\.gl|fence(?:\.sc|\.acq_rel)?\.gpu", "", "__threadfence()"),
    Form(r"membar\.sys|fence(?:\.sc|\.acq_rel)?\.sys", "", "__threadfence_system()"),
    Form(r"nanosleep\.u32", "u", "__nanosleep({0})"),
    Form(r"prefetchu?(?:\.global)?\.L[12](?:::evict_\w+)?", "u", ""),
    Form(r"(?P<name>trap|brkpt)", "", "__{name}()"),
)
FORMS = (*_INTEGERS, *_CARRYING, *_ON_BITS, *_FLOATS, *_CONVERSIONS, *_ACROSS_THREADS)
