"""nvcc's flags, and what each becomes for hipcc."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from workbench.toolkit.options import ALL_DROPPED, DROPPED, FOR_KERNELS, REFUSED, RENAMED, names_in

# Lanes may give a shuffle a value that they never set. clang would take the branch that sets it in every lane.
UNSET_VALUES = "-Xclang -no-enable-noundef-analysis"
SEPARATE_COMPILATION = "-fgpu-rdc"
KERNEL_OPTIONS = {option.partition("=")[0] for option in FOR_KERNELS}
_FOR_HOST_ALONE = re.compile(r"(?<!\S)(?=-f\S*math|-ffp-contract=|-fcf-protection|-f(?:no-)?signed-zeros)")
# The commas in a call of one of make's functions part its arguments, and are no separators of flags.
_COMMA_OR_CALL = re.compile(r"\\?,|\$\(\w[\w-]*\s.*", re.DOTALL)
_NO_EQUIVALENT = "{flag} has no equivalent, and stays as it is: this step of the build needs a person."
_MEANINGS = (
    ("use_fast_math", "flushes subnormal floats and approximates division and roots, with other errors than NVIDIA's"),
    (r"prec-(?:div|sqrt)[= ]false", "stays exact, as clang has one flag for division and roots together"),
    (r"-std[= ]c\+\+(?:03|11|14)", "becomes C++17 for GPU code, which ROCm's headers need"),
    (r"\A-(?:G|-device-debug)\Z", "adds debugging information, and does not turn optimisation off"),
)


@dataclass(frozen=True, slots=True)
class Translation:
    count: int  # of nvcc's words that it stands for
    text: str
    nvcc_only: bool = True  # False where another program could have a flag of that name
    look_at: str = ""
    separate: bool = False  # it asks for relocatable device code, which every command must then be told


def _host_flags(value: str, separator: str = " ") -> str:
    unquoted = re.sub(r"""\A\\?(["'])(.*?)\\?\1\Z""", r"\2", value, flags=re.DOTALL)
    return _COMMA_OR_CALL.sub(lambda found: {",": separator, "\\,": ","}.get(found[0], found[0]), unquoted)


def _linker_flags(value: str) -> str:
    if "$" in value:
        return f"-Xlinker {_host_flags(value, ' -Xlinker ')}"
    return "-Wl," + ",".join(_host_flags(value).split())


def _for_kernels(name: str, value: str) -> str:
    return FOR_KERNELS.get(f"{name}={value}", "")


def _dropped(_: str) -> str:
    return ""


_WITH_VALUE: dict[str, Callable[[str], str]] = {
    "Xcompiler compiler-options": lambda value: _FOR_HOST_ALONE.sub("-Xarch_host ", _host_flags(value)),
    "Xlinker linker-options": _linker_flags,
    " ".join([*names_in(ALL_DROPPED, with_value=True), "rdc", "relocatable-device-code"]): _dropped,
    **{name[:-1]: f"-{short}{' ' * (len(short) == 2)}{{}}".format for name, short in RENAMED.items() if "=" in name},
    **{name: f"-{name}={{}}".format for name in ("ftemplate-backtrace-limit", "ftemplate-depth")},
    **{name: partial(_for_kernels, name) for name in KERNEL_OPTIONS if f"{name}=" not in FOR_KERNELS},
    "Werror": lambda kinds: "-Werror" * (kinds == "all-warnings"),
    "std": "-std={}".format,
    "x": lambda language: "-x hip" if language == "cu" else f"-x {language}",
    "include-path": "-I{}".format,
    "library-path": "-L{}".format,
    "define-macro": "-D{}".format,
    "pre-include": "-include {}".format,
    "output-file": "-o {}".format,
    "optimize": "-O{}".format,
    "machine": "-m{}".format,
}
_ALONE = {
    "G device-debug debug": "-g",
    **{option[:-1]: flags for option, flags in FOR_KERNELS.items() if option.endswith("=")},
    "dc device-c dw device-w compile": "-c",
    " ".join(names_in(ALL_DROPPED, with_value=False)): "",
    **{name: f"-{short}" for name, short in RENAMED.items() if "=" not in name},
}
# The Make driver has steps for some of these.
_PERSONS = {*REFUSED.replace("=", "").split(), "dlink", "device-link", "ptx", "cubin", "fatbin", "lib"}
_PERSONS |= {"options-file", "optf", "output-directory", "odir", "run", "run-args"}
_SHARED_NAMES = re.compile(
    r"\w\w?|arch|code|threads|Xlinker|Werror|std|debug|compile|keep|lib|optimize|machine|output-.*|include-path|library.*"
    r"|restrict|time|lto|ldir|link|run|clean|cuda|verbose|profile|shared|m64|Wreorder|Wno-deprecated-declarations"
    r"|save-temps|sanitize|dryrun|entries|preprocess|ftemplate-.*|frandom-seed|jobserver|no-compress|no-exceptions"
)
_with_value = {name: convert for names, convert in _WITH_VALUE.items() for name in names.split()}
_alone = {name: text for names, text in _ALONE.items() for name in names.split()}
_WARNING_KINDS = re.compile(
    r"(all-warnings|cross-execution|reorder|default-stream|missing-launch|ext-lambda|deprecated-)"
)


def translate(words: Sequence[str]) -> Translation | None:
    """What the flag that `words` start with becomes; None where hipcc takes it as it is."""
    return _translate(*words[:2])


@lru_cache(maxsize=1024)
def _translate(*words: str) -> Translation | None:
    match = re.fullmatch(r"--?([\w-]+)(?:=(.*))?", words[0], re.DOTALL)
    if not match:
        return None
    name, value = match[1], match[2]
    nvcc_only = not _SHARED_NAMES.fullmatch(name)
    if name in _PERSONS:
        return Translation(1, words[0], nvcc_only, _NO_EQUIVALENT.format(flag=words[0]))
    if name in _alone and value is None and _alone[name] != words[0]:
        return Translation(1, _alone[name], nvcc_only, separate=name in ("dc", "device-c"))
    if name not in _with_value or (value is None and len(words) < 2):
        return None
    count, value = (2, words[1]) if value is None else (1, value)
    text = _with_value[name](value)
    if text == " ".join(words[:count]) or (name == "Werror" and not _WARNING_KINDS.match(value)):
        return None
    if name == "Xlinker" and count == 2 and not re.search(r"""[,"']""", value):
        return Translation(2, f"-Xlinker {value}", nvcc_only)
    names_a_target = re.match(r"sm_|compute_|native\Z|all(-major)?\Z|cu\Z", value) or (name, count) == ("arch", 1)
    is_separate = name in ("rdc", "relocatable-device-code") and value == "true"
    return Translation(count, text, nvcc_only or bool(names_a_target), separate=is_separate)


def translate_all(words: Sequence[str], *, for_nvcc: bool) -> tuple[list[str], list[Translation]]:
    """The words for hipcc, and the translations that were used. Unless `for_nvcc`, any compiler may be meant."""
    flags: list[str] = []
    used = []
    index = 0
    while index < len(words):
        # One string may hold a flag with its value.
        parts = words[index].split(maxsplit=1) if words[index].startswith("-") else [words[index]]
        flag = translate([*parts, *words[index + 1 : index + 2]][:2])
        if flag and (for_nvcc or flag.nvcc_only):
            flags += flag.text.split()
            used.append(flag)
            index += 1 if len(parts) > 1 else flag.count
        else:
            flags.append(words[index])
            index += 1
    return flags, used


def changed_meanings(commands: Iterable[Sequence[str]]) -> list[str]:
    """For each flag of nvcc's that the AMD build does not honour as it stands, what becomes of it."""
    tuning = {each.rstrip("=") for each in DROPPED["they tune NVIDIA's tools"].split()} - {"t", "threads", "e"}
    said: dict[str, None] = {}
    for words in commands:
        for at, word in enumerate(words):
            if not (flag := translate(words[at : at + 2])) and not word.startswith(("-std", "--std")):
                continue
            name, shown = word.lstrip("-").partition("=")[0], " ".join(words[at : at + (flag.count if flag else 1)])
            meanings = (text for pattern, text in _MEANINGS if re.search(pattern, shown))
            is_dropped = name in tuning and not re.search(r"[ =]\W*(?:-v|--verbose)\W*\Z", shown)
            if meaning := next(meanings, "tunes NVIDIA's tools, and is left out" * is_dropped):
                said[f"`{shown}` {meaning}."] = None
    return list(said)
