"""Rewrites one command of a CMake file for HIP."""

import re
from dataclasses import dataclass, field

from workbench.buildsys import nvcc_flags
from workbench.buildsys.cmake.syntax import CMakeFile, Command, assignment, unquoted
from workbench.catalog.libraries import link_name

_FLAGS_VARIABLE = re.compile(r"(?:CMAKE_CUDA|CUDA_NVCC)_FLAGS(_[A-Z]+)?")
_FOR_CUDA = re.compile(r"\$<(?:COMPILE_LANGUAGE:CUDA|COMPILE_LANG_AND_ID:CUDA,\w+)>")
_EXPRESSION = re.compile(r"(\$<\$<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>:)(.*?)>", re.DOTALL)
_OPTIONS = ("add_compile_options", "target_compile_options")
_PER_LANGUAGE = (
    "add_compile_definitions",
    "target_compile_definitions",
    "target_include_directories",
    "include_directories",
)
_KEYWORDS = ("PRIVATE", "PUBLIC", "INTERFACE", "BEFORE")


@dataclass
class Rewrite:
    command: Command
    what: str  # for the finding
    for_hip: str = ""  # the command in the AMD build, which may have none
    enables_cuda: bool = False
    look_at: list[str] = field(default_factory=list)


def rewrite_of(command: Command, cmake: CMakeFile) -> Rewrite | None:
    """None where the AMD build can run the command as it is, or ignores it with no loss."""
    name, words = command.name, command.words
    text = cmake.file.text[command.start : command.end]
    if name in ("project", "enable_language") and "CUDA" in words[name == "project" :]:
        others = [word for word in words if word not in ("CUDA", "OPTIONAL")]
        languages = (
            re.sub(r"(?<=\s)CUDA(?=[\s)])", "CXX", text)
            if "CXX" not in words
            else re.sub(r"\s+CUDA(?=[\s)])|(?<=\()CUDA\s+", "", text)
        )
        return Rewrite(command, "enables the CUDA language", languages if others else "", enables_cuda=True)
    if (name, *words[:1]) in (
        ("find_package", "CUDA"),
        ("find_package", "CUDAToolkit"),
        ("include", "FindCUDA"),
        ("check_language", "CUDA"),
    ):
        return Rewrite(command, "looks for the CUDA toolkit", enables_cuda=True)
    if name == "include" and "select_compute_arch" in text:
        return Rewrite(command, "looks for NVIDIA GPUs")
    if name == "target_compile_features" and "cuda_std_" in text:
        return Rewrite(command, "asks for a CUDA standard", text.replace("cuda_std_", "hip_std_"))
    if name in ("target_link_libraries", "link_libraries"):
        return _libraries(command, cmake)
    if (assigned := assignment(command)) and (variable := _FLAGS_VARIABLE.fullmatch(assigned[0])):
        given = re.sub(rf"\$\{{{variable[0]}\}}", "", " ".join(unquoted(word.text) for word in assigned[1]))
        rewrite = Rewrite(command, "sets flags that HIP ignores")
        flags = _translated(cmake.expand(given, frozenset([variable[0]])), rewrite, for_nvcc=True)
        rewrite.for_hip = f'string(APPEND CMAKE_HIP_FLAGS{variable[1] or ""} " {" ".join(flags)}")' if flags else ""
        return rewrite if flags or rewrite.look_at else None
    if name in _PER_LANGUAGE and _FOR_CUDA.search(text):
        return Rewrite(command, "applies to CUDA files alone", _FOR_CUDA.sub("$<COMPILE_LANGUAGE:HIP>", text))
    return _options(command, cmake) if name in _OPTIONS else None


def _translated(text: str, rewrite: Rewrite, *, for_nvcc: bool) -> list[str]:
    words = re.findall(r'(?:\\?"[^"]*"|[^\s;"])+', text.replace("SHELL:", ""))
    flags, translations = nvcc_flags.translate_all(words, for_nvcc=for_nvcc)
    rewrite.look_at += (each.look_at for each in translations if each.look_at)
    # A variable from elsewhere that is named for nvcc holds flags that clang would refuse.
    kept = [flag for flag in flags if not re.search(r"(?i)\$\{\w*(nvcc|gencode|arch|cuda_flags)", flag)]
    return kept + [nvcc_flags.SEPARATE_COMPILATION] * any(each.separate for each in translations)


def _options(command: Command, cmake: CMakeFile) -> Rewrite | None:
    rewrite = Rewrite(command, "passes nvcc's flags")
    first = command.name.startswith("target")
    written = " ".join(command.words[first:])
    given = cmake.expand(written)
    parts: list[str] = []
    is_needed = False
    for index, part in enumerate(re.split(f"({_EXPRESSION.pattern})", given, flags=re.DOTALL)):
        if index % 4 == 0:
            flags = _translated(part, rewrite, for_nvcc=False)
            is_needed |= flags != part.replace("SHELL:", "").replace(";", " ").split()
            parts += flags
        elif index % 4 == 1 and (expression := _EXPRESSION.fullmatch(part)):
            if not _FOR_CUDA.search(expression[1]):
                parts.append(f'"{part}"')
            elif flags := _translated(expression[2], rewrite, for_nvcc=True):
                parts.append(f'"{_FOR_CUDA.sub("$<COMPILE_LANGUAGE:HIP>", expression[1])}{";".join(flags)}>"')
                is_needed = True
    if set(parts) - set(_KEYWORDS):
        rewrite.for_hip = f"{command.name}({' '.join([*command.words[:first], *parts])})"
    return rewrite if is_needed or rewrite.look_at else None


def _libraries(command: Command, cmake: CMakeFile) -> Rewrite | None:
    """Those named plainly. The targets, such as CUDA::cublas, are defined for the AMD build."""
    text, names = cmake.file.text[command.start : command.end], []
    for word in reversed(command.arguments[command.name.startswith("target") :]):
        name = unquoted(word.text).removeprefix("-l")
        is_own = any(each.words[:1] == [name] for each in cmake.named("add_library", "cuda_add_library"))
        if (rocm := link_name(name)) is not None and not is_own:
            text = text[: word.start - command.start] + rocm + text[word.end - command.start :]
            names.append(name)
    return Rewrite(command, f"links {', '.join(reversed(names))}", text) if names else None
