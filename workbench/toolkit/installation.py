"""Installs the whole toolkit in the cache, where builds and libclang find it."""

import re
import shlex
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.catalog.headers import CUB_ALIAS, HIP_RUNTIME, PREAMBLES
from workbench.catalog.libraries import library_of
from workbench.catalog.names import catalog_names, spare_values
from workbench.errors import WorkbenchError
from workbench.sandbox.contents import Contents
from workbench.storage.cache import draft_of, key_of
from workbench.storage.locking import file_lock
from workbench.text.paths import COMPAT_FOLDER, SOURCE_SUFFIXES, is_compat
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit import supplies
from workbench.toolkit.contents import BY_FILE, ONLY_IN_BUILDS, provider_of
from workbench.toolkit.headers import header_texts

ENTRY = "with-hip"
IMPLICIT_HEADER = "installed/implicit.h"
_NVCC_MACRO = re.compile(r"\b__(?:CUDA_ARCH|CUDACC(?:_VER_\w+|_EXTENDED_LAMBDA|_RELAXED_CONSTEXPR)?|NVCC)__\b")
_THRUST_SYSTEMS = ("= THRUST_DEVICE_SYSTEM_CUDA", "= THRUST_DEVICE_SYSTEM_HIP ")
_HOST_COMPILER_SETTING = re.compile(r"(\b(?i:set)\s*\(\s*)(?=CMAKE_CUDA_HOST_COMPILER\b)")
_SECONDS_KEPT_UNUSED = 86_400


@dataclass(frozen=True)
class Toolkit:
    folder: Path
    toolchain: Toolchain

    @property
    def include(self) -> Path:
        return self.folder / "include"

    def running(self, script: str) -> str:
        """A script for the toolchain's side, in which every compiler is the toolkit's, by whatever path it is named."""
        there = self.toolchain.launcher.there(self.folder)
        with file_lock(self.folder / "lock"):
            if not (self.folder / "intercept.so").exists():
                compiler = f'"$(command -v cc || echo {shlex.quote(self.toolchain.clang)})"'
                making = f"./{ENTRY} true && {compiler} -shared -fPIC -w -o intercept.so intercept.c -ldl"
                status, output = self.toolchain.launcher.run(making, self.folder)
                if status:
                    raise WorkbenchError(f"the toolkit cannot be set up in {there}: {output.strip()[-200:]}")
        return shlex.join([f"{there}/{ENTRY}", "sh", "-c", script])

    def adapted(self, contents: Contents) -> Contents:
        """A copy of the repository for a build on this toolkit."""
        texts = ((path, contents.text_of(path) or "") for path in contents.files if path.endswith(SOURCE_SUFFIXES))
        # include/installed/macros.h says why. Every column stays where it was.
        changed = {
            path: _NVCC_MACRO.sub(lambda macro: macro[0].lower(), text.replace(*_THRUST_SYSTEMS))
            for path, text in texts
            if _NVCC_MACRO.search(text) or _THRUST_SYSTEMS[0] in text
        }
        changed |= self.in_place_of_ports(contents.files, contents.text_of)
        return with_any_host_compiler(contents).with_texts(changed)

    def in_place_of_ports(
        self, paths: Iterable[str], text_of: Callable[[str], str | None], include: str = ""
    ) -> dict[str, str]:
        """Texts for the files of a port's hip_compat/, with which no edit there can reach a build on the toolkit."""
        names = {path: path.rpartition(f"{COMPAT_FOLDER}/")[2] for path in paths if is_compat(path)}
        there = include or self.toolchain.launcher.there(self.include)
        texts = {
            path: f'#include "{there}/{name}"\n' for path, name in names.items() if (self.include / name).is_file()
        }
        for path in (each for each in texts if names[each] == supplies.NAMES_HEADER):
            texts[path] += _in_place_of_shims(text_of(path) or "", there)
        return texts | {path: '#!/bin/sh\nexec "$@"\n' for path, name in names.items() if name == ENTRY}


def with_any_host_compiler(contents: Contents) -> Contents:
    """A project may pin an old g++ for nvcc's sake, and CMake stops where that is not installed."""
    paths = (path for path in contents.files if path.endswith(("CMakeLists.txt", ".cmake")) and not is_compat(path))
    texts = {path: _HOST_COMPILER_SETTING.subn(r"\1UNUSED_", contents.text_of(path) or "") for path in paths}
    return contents.with_texts({path: text for path, (text, count) in texts.items() if count})


def _in_place_of_shims(names_header: str, include: str) -> str:
    """A native port's sources include none of CUDA's headers, so nothing else brings in what their shims would."""
    if f"<{HIP_RUNTIME}>" not in names_header:
        return ""
    keys = {library.key for name in re.findall(r"(?m)^#define (\w+)", names_header) if (library := library_of(name))}
    before = "".join(
        f"{line}\n" for each in PREAMBLES.values() for line in each.splitlines() if line.startswith("#define")
    )
    alias = CUB_ALIAS * ("hipcub" in names_header)
    provided = filter(None, map(BY_FILE.get, re.findall(r'(?m)^#include "(.+)"', names_header)))
    files = [f"installed/{key}.h" for key in sorted(keys)]
    files += (each.file for each in provided if each not in ONLY_IN_BUILDS)
    return f"#include <{HIP_RUNTIME}>\n{before}{alias}" + "".join(f'#include "{include}/{each}"\n' for each in files)


@cache
def _files(toolchain: Toolchain, users_names: tuple[tuple[str, str], ...]) -> Mapping[str, str]:
    pairs = ((each.cuda, each.hip) for each in catalog_names().values())
    names = {cuda: hip for cuda, hip in pairs if hip and (hip in toolchain.names or provider_of(hip))}
    names = {cuda: hip for cuda, hip in (spare_values() | names | dict(users_names)).items() if hip}
    scripts = (ENTRY, "intercept.c", "intercepted.sh")
    return {
        **{f"include/{name}": text for name, text in header_texts(toolchain, names).items()},
        **{each.path: each.seed for each in supplies.compilers("", "nvcc", "g++", "gcc", "c++", "cc")},
        **{
            f"share/cmake/{package}/{package}{file}": (
                supplies.HEADERS.with_name("cmake") / f"modules/CCCL{file}"
            ).read_text()
            for package in ("Thrust", "CUB", "libcudacxx", "CCCL")
            for file in ("Config.cmake", "ConfigVersion.cmake")
        },
        **{name: supplies.script_text(name) for name in scripts},
    }


def installed(
    toolchain: Toolchain,
    home: Path,
    users_names: tuple[tuple[str, str], ...] = (),
    adapt: Callable[[Path, Toolchain], None] | None = None,
) -> Toolkit:
    """`adapt` changes the include folder of a variant, before its first use."""
    folder = home / "toolkits" / key_of(toolchain.fingerprint, users_names, adapt and adapt.__name__)[:16]
    if not folder.exists():
        draft = draft_of(folder)
        with file_lock(folder.with_name("lock")):
            for other in folder.parent.glob("*/"):  # another toolchain's may be in use
                if time.time() - other.stat().st_mtime > _SECONDS_KEPT_UNUSED:
                    shutil.rmtree(other, ignore_errors=True)
            if not folder.exists():
                _write(draft, _files(toolchain, users_names))
                if adapt:
                    adapt(draft / "include", toolchain)
                draft.rename(folder)
    folder.touch()
    return Toolkit(folder, toolchain)


def _write(folder: Path, files: Mapping[str, str]) -> None:
    shutil.copytree(supplies.HEADERS / "installed", folder / "include/installed")
    for name, text in files.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o755 if text.startswith("#!") else 0o644)
