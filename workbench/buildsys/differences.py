"""Where the commands of a ported build differ from the baseline's, beyond the known translations."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from workbench.buildsys.commands import Compilation, Invocation, Language, Link, compilations_of, link_of
from workbench.catalog.libraries import link_name
from workbench.text.paths import is_compat

# What the toolchains and CMake add for themselves, and a project's own switch for its AMD build.
_VENDORS_MACRO = re.compile(r"__CUDACC\w*|NVCC|USE_PROF_API|(?:\w*_)?(?:HIP|ROCM|AMD)(?:_\w*)?|__HIP\w*")
_VENDORS_FOLDER = re.compile(
    r"(?i).*/(?:cuda|rocm|nvidia|hip|llvm|clang)[\d.-]*(?:/.*)?|/usr(?:/local)?/include(?:/(?:hip|roc)\w+)?|/include"
)
_CUDA_FOLDER = re.compile(r"(?i).*/cuda[\d.-]*(?:/.*)?")
# Compilers link these unasked, or CMake adds them for CUDA's static runtime. If one is missed, the link fails.
# Debian's HIP 5 has hipRTC inside the runtime.
_IMPLICIT_LIBRARIES = frozenset(
    ["amdhip64", "atomic_asneeded", "hiprtc", "c", "dl", "gcc", "gcc_s", "gomp", "m", "omp", "pthread", "rt", "stdc++"]
)


class Aspect(Enum):
    SOURCE = auto()
    LANGUAGE = auto()
    DEFINITION = auto()
    INCLUDE_FOLDER = auto()
    FORCED_INCLUDE = auto()
    STANDARD = auto()
    DEVICE_OPTIMISATION = auto()
    HOST_OPTIMISATION = auto()
    DEVICE_FLOATING_POINT = auto()
    HOST_FLOATING_POINT = auto()
    SEPARATE_COMPILATION = auto()
    OPENMP = auto()
    PRODUCT = auto()
    LIBRARY = auto()
    RUN_PATH = auto()


@dataclass(frozen=True)
class Difference:
    aspect: Aspect
    original: str  # as a flag, or a path; empty where that build has nothing of the kind
    ported: str
    files: tuple[str, ...] = ()  # the sources or products that have it, from the repository's root


_Change = tuple[Aspect, str, str]


class Comparer:
    def __init__(self, root: str, default_standard: int) -> None:
        """`default_standard` is what the HIP compiler takes for a GPU source where no flag says."""
        self._root = root
        self._toolkits: tuple[str, ...] = ()  # the folders that the baseline takes nvcc from
        self._default_standard = default_standard

    def differences(
        self, original: Sequence[Invocation], ported: Sequence[Invocation], *, are_whole: bool = True
    ) -> list[Difference]:
        """One for each cause, with all the files that have it. Of builds that stopped early, nothing counts as lost."""
        files: dict[_Change, list[str]] = defaultdict(list)
        self._toolkits = tuple(
            {each.program.removesuffix("bin/nvcc") for each in original if each.is_nvcc} - {"/", "/usr/"}
        )
        for path, change in (*self._of_sources(original, ported), *self._of_products(original, ported)):
            if are_whole or change[0] not in (Aspect.SOURCE, Aspect.PRODUCT):
                files[change].append(self._shown(path))
        ordered = sorted(files, key=lambda change: (change[0].value, change[1:]))
        return [Difference(*change, tuple(sorted(set(files[change])))) for change in ordered]

    def _shown(self, path: str) -> str:
        return os.path.relpath(path, self._root) if f"{path}/".startswith(f"{self._root}/") else path

    def _of_sources(
        self, original: Sequence[Invocation], ported: Sequence[Invocation]
    ) -> Iterator[tuple[str, _Change]]:
        before, after = _by_source(original), _by_source(ported)
        for source, compilations in before.items():
            # A port may have renamed it.
            counterparts = after.get(source) or after.get(os.path.splitext(source)[0] + ".hip")
            if counterparts is None:
                yield source, (Aspect.SOURCE, "compiled", "")
            for compilation in compilations if counterparts else ():
                # One source may be compiled in several ways, under names that differ between the two builds.
                changes = min((list(self._between(compilation, each)) for each in counterparts or ()), key=len)
                yield from ((source, change) for change in changes)

    def _between(self, old: Compilation, new: Compilation) -> Iterator[_Change]:
        is_gpu_code = old.language is Language.GPU
        if is_gpu_code and new.language is not Language.GPU:
            yield Aspect.LANGUAGE, "GPU code", "host code"
        for name in sorted(old.definitions.keys() | new.definitions.keys()):
            was, now = (_definition(name, each) for each in (old, new))
            if was != now and not _VENDORS_MACRO.fullmatch(name):
                yield Aspect.DEFINITION, was, now
        yield from _one_sided(Aspect.INCLUDE_FOLDER, self._include_flags(old), self._include_flags(new))
        forced = ([f"-include {each}" for each in side.forced_includes if not is_compat(each)] for side in (old, new))
        yield from _one_sided(Aspect.FORCED_INCLUDE, *forced)
        if not self._has_standard_of(old, new):
            yield Aspect.STANDARD, f"-std=c++{old.standard:02}", f"-std=c++{new.standard:02}" if new.standard else ""
        if old.host.is_optimised and not new.host.is_optimised:
            yield Aspect.HOST_OPTIMISATION, "-O", ""
        yield from _one_sided(Aspect.HOST_FLOATING_POINT, _host_floating_point(old), _host_floating_point(new))
        if old.has_openmp and not new.has_openmp:
            yield Aspect.OPENMP, "-fopenmp", ""
        if is_gpu_code and new.language is Language.GPU:
            if old.device.is_optimised and not new.device.is_optimised:
                yield Aspect.DEVICE_OPTIMISATION, "-O3", "-O0"
            yield from _one_sided(Aspect.DEVICE_FLOATING_POINT, old.device.floating_point, new.device.floating_point)
            if old.is_relocatable and not new.is_relocatable:
                yield Aspect.SEPARATE_COMPILATION, "-rdc=true", ""

    def _has_standard_of(self, old: Compilation, new: Compilation) -> bool:
        """ROCm's libraries need a later one than many projects ask for, so GPU code may get that."""
        if old.standard is None or new.language is not Language.GPU:
            return old.standard in (None, new.standard)
        return (new.standard or self._default_standard) >= old.standard

    def _include_flags(self, compilation: Compilation) -> list[str]:
        shown = map(self._shown, compilation.include_folders)
        return [
            f"-I{folder}"
            for folder in shown
            if not (is_compat(f"{folder}/") or (folder.startswith("/") and self._is_vendors(folder)))
        ]

    def _is_vendors(self, folder: str) -> bool:
        return folder.startswith(self._toolkits) or _VENDORS_FOLDER.fullmatch(folder) is not None

    def _of_products(
        self, original: Sequence[Invocation], ported: Sequence[Invocation]
    ) -> Iterator[tuple[str, _Change]]:
        after = _by_output(ported)
        for output, old in _by_output(original).items():
            if (new := after.get(output)) is None:
                yield output, (Aspect.PRODUCT, "linked", "")
                continue
            # CMake links cuBLASLt for cuBLAS's sake. Code that calls it is stopped by the linker anyway.
            for name in sorted(old.libraries - ({"cublasLt"} if "cublas" in old.libraries else set())):
                wanted = name if (rocm := link_name(name)) is None else rocm
                if wanted and wanted not in new.libraries | _IMPLICIT_LIBRARIES:
                    yield output, (Aspect.LIBRARY, f"-l{name}", "")
            for name in sorted(name for name in new.libraries if link_name(name) is not None):
                yield output, (Aspect.LIBRARY, "", f"-l{name}")
            for folder in (each for each in map(self._shown, new.run_paths) if _CUDA_FOLDER.fullmatch(each)):
                if folder.startswith("/"):
                    yield output, (Aspect.RUN_PATH, "", folder)


def _host_floating_point(compilation: Compilation) -> frozenset[str]:
    return frozenset(flag for flag in compilation.host.floating_point if not flag.startswith("-fgpu-"))


def _definition(name: str, compilation: Compilation) -> str:
    value = compilation.definitions.get(name)
    return "" if value is None else f"-D{name}" if value == "1" else f"-D{name}={value}"


def _one_sided(aspect: Aspect, old: Iterable[str], new: Iterable[str]) -> Iterator[_Change]:
    old, new = set(old), set(new)
    yield from ((aspect, flag, "") for flag in sorted(old - new))
    yield from ((aspect, "", flag) for flag in sorted(new - old))


def _by_source(commands: Iterable[Invocation]) -> dict[str, list[Compilation]]:
    found = defaultdict(list)
    for compilation in (each for command in commands for each in compilations_of(command)):
        found[compilation.source].append(compilation)
    return dict(found)


def _by_output(commands: Iterable[Invocation]) -> dict[str, Link]:
    return {link.output: link for link in map(link_of, commands) if link}
