"""A project's own options for its GPU builds."""

import re
from collections.abc import Iterable, Sequence

from workbench.buildsys.cmake.layout import CMakeBuild, asking_for_cuda
from workbench.buildsys.cmake.syntax import CMakeFile

SWITCH = "USE_HIP"
_FOR_AMD = re.compile(r"(\w+_)?(?:(?:USE|WITH|ENABLE)_)?(HIP|ROCM)")
_OFFERED = re.compile(r"(\w+)\}? (?:PROPERTY STRINGS|STREQUAL) ((?:(?! (?:AND|OR) ).)+)")


def options_in(files: Iterable[CMakeFile]) -> list[Sequence[str]]:
    """The words of each, with its name first."""
    return [each.words for cmake in files for each in cmake.named("option") if each.words]


def is_off_by_default(option: Sequence[str]) -> bool:
    return "".join(option[2:]).upper() in ("", "OFF", "FALSE", "NO", "0")


def amd_options(files: Iterable[CMakeFile]) -> list[str]:
    names = (words[0] for words in options_in(files))
    return [name for name in dict.fromkeys(names) if _FOR_AMD.fullmatch(name)]


def amd_backends(files: Sequence[CMakeFile]) -> dict[str, str]:
    """The cached strings that choose a back end, each with its word for AMD's."""
    sets = (each.words for cmake in files for each in cmake.named("set"))
    cached = {words[0] for words in sets if "CACHE" in words and "STRING" in words}
    found: dict[str, str] = {}
    for command in (each for cmake in files for each in cmake.named("set_property", "if", "elseif")):
        for name, values in _OFFERED.findall(" ".join(command.words)):
            for value in (each for each in re.split(r"[;\s]+", values) if each.lower() in ("hip", "rocm")):
                found.setdefault(name, value)
    return {name: value for name, value in found.items() if name in cached}


def cuda_options(build: CMakeBuild) -> list[str]:
    """Those that are off unless given, and without which the build has no GPU code."""
    off = [words[0] for words in options_in(build.files) if is_off_by_default(words)]
    uses = [each for cmake in build.files for each in asking_for_cuda(cmake) if each.name != "check_language"]
    return [name for name in off if not _FOR_AMD.fullmatch(name) and uses and all(name in e.conditions for e in uses)]


def implied_options(build: CMakeBuild) -> list[str]:
    """What the HIP build switches on. An unfinished AMD option counts where the sources go by its macro."""

    def is_needed(name: str) -> bool:
        guarded = [each for cmake in build.files for each in cmake.commands if name in each.conditions]
        defines = (word for each in guarded if each.name.endswith("_definitions") for word in each.words)
        gives_up = any(each.words[:1] == ["FATAL_ERROR"] and each.conditions[-1] == name for each in guarded)
        return not gives_up and any(_FOR_AMD.fullmatch(re.sub(r"^-D|=.*", "", word)) for word in defines)

    return [*cuda_options(build), *(name for name in amd_options(build.files) if name != SWITCH and is_needed(name))]
