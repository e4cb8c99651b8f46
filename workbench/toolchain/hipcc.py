"""Finds hipcc and asks it what it has. The installed toolchain is the authority on what exists."""

import glob
import os
import posixpath
import re
import shlex
import shutil
import socket
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from workbench.catalog.headers import HIP_RUNTIME, PACKAGES, THRUST_FOR_HIP, probed_headers
from workbench.catalog.libraries import LIBRARIES
from workbench.errors import WorkbenchError
from workbench.storage.cache import key_of, load, store, user_cache
from workbench.storage.settings import Settings
from workbench.text.file import digest
from workbench.text.tree import Stamp, stamp_of
from workbench.toolchain.launcher import Launcher

HOW_TO_INSTALL = "install it (sudo apt-get install hipcc, or ROCm from AMD), or set ROCM_PATH or the hipcc setting"
_BEARS_ON_HIPCC = re.compile(r"(?:HIP(?!WB_)|ROCM|HCC|HSA|DEVICE_LIB)\w*|PATH|CPATH|C(?:PLUS)?_INCLUDE_PATH")
_MAY_BE_HIPS = re.compile(r"(?<!\w)(?:make_hip|[i_]?hip|HIP|__)\w+", re.ASCII)
_GPU_PROPERTIES = "/sys/class/kfd/kfd/topology/nodes/*/properties"


class NoToolchainError(WorkbenchError):
    pass


@dataclass(frozen=True)
class Toolchain:
    hipcc: str
    launcher: Launcher
    version: tuple[int, ...]
    clang: str
    clang_version: str
    resource_folder: str
    rocm_path: str
    include_folders: tuple[str, ...]
    names: frozenset[str]  # every identifier in the runtime's and the libraries' headers that could be HIP's
    headers: frozenset[str]  # those of `probed_headers` that are installed, and all of hipCUB and Thrust's backend
    known_targets: tuple[str, ...]
    gpu_targets: tuple[str, ...]
    stamps: tuple[Stamp, ...] = ()  # of its files and folders, when it was asked

    def stamps_now(self) -> tuple[Stamp, ...]:
        """Installing a package changes the folders that its headers go to."""
        inner = ("", "hip", "hip/amd_detail", *PACKAGES)
        places = [self.hipcc, self.clang, *(f"{folder}/{each}" for folder in self.include_folders for each in inner)]
        return tuple(stamp_of((self.launcher.sysroot or "") + place) for place in places)

    @cached_property
    def fingerprint(self) -> str:
        """Differs after an upgrade, and when a library is installed."""
        return digest(
            repr((self.hipcc, self.launcher, self.version, sorted(self.names), sorted(self.headers), self.stamps))
        )

    @property
    def label(self) -> str:
        return f"HIP {self.version[0]}.{self.version[1]}"

    @property
    def environment(self) -> dict[str, str]:
        """Tells a ported Makefile which hipcc is meant."""
        return {} if self.hipcc in ("hipcc", shutil.which("hipcc")) else {"HIPCC": self.hipcc}

    def check_targets(self, targets: tuple[str, ...]) -> None:
        for target in targets:
            if self.known_targets and target.partition(":")[0] not in self.known_targets:
                raise WorkbenchError(
                    f"{self.label} cannot compile for {target}: use a later ROCm, or a target that `hipwb doctor` lists"
                )


def locate_hipcc(setting: str | None) -> str:
    """Looks, and runs nothing."""
    if setting:
        if found := shutil.which(os.path.expanduser(setting)):
            return os.path.abspath(found)
        raise NoToolchainError(
            f"the hipcc setting names {setting}, which is not a program: correct or remove the setting"
        )
    rocm = os.environ.get("ROCM_PATH")
    # A relative entry in PATH would find a program in the repository.
    on_path = os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    for folders in (rocm and os.path.join(rocm, "bin"), on_path, "/opt/rocm/bin"):
        if folders and (found := shutil.which("hipcc", path=folders)):
            return found
    raise NoToolchainError(f"hipcc was not found: {HOW_TO_INSTALL}")


def find_toolchain(settings: Settings) -> Toolchain:
    launcher = Launcher.from_settings(settings)
    if not launcher.words:
        return _probe(locate_hipcc(settings.hipcc), launcher)
    places = '${ROCM_PATH:+"$ROCM_PATH/bin/hipcc"} hipcc /opt/rocm/bin/hipcc'
    search = f'for hipcc in {places}; do command -v "$hipcc" && exit; done; exit 0'
    status, output = (0, settings.hipcc) if settings.hipcc else launcher.run(search)
    last = "".join(output.strip().splitlines()[-1:])
    if status or not last:
        cause = f"failed ({last})" if status else "finds no hipcc"
        raise NoToolchainError(f"the launcher `{settings.launcher}` {cause}: check the launcher and hipcc settings")
    return _probe(last, launcher)


@cache
def _probe(hipcc: str, launcher: Launcher) -> Toolchain:
    """From the cache, where the toolchain's files can be seen and have not changed."""
    if launcher.words and not launcher.sysroot:
        return _ask(hipcc, launcher)
    file = user_cache() / "toolchains" / digest(repr((socket.gethostname(), hipcc, launcher)))
    environment = sorted(pair for pair in os.environ.items() if _BEARS_ON_HIPCC.fullmatch(pair[0]))
    key = key_of(environment, glob.glob(_GPU_PROPERTIES))
    for known in load(file, key):
        if isinstance(known, Toolchain) and known.stamps == known.stamps_now():
            return known
    toolchain = _ask(hipcc, launcher)
    toolchain = replace(toolchain, stamps=toolchain.stamps_now())
    store(file, key, [toolchain])
    return toolchain


def _ask(hipcc: str, launcher: Launcher) -> Toolchain:
    """One run of the preprocessor tells the version, the folders, the names and the headers."""
    tests = (f"#if __has_include(<{header}>)\nhipwb_has <{header}>\n#endif" for header in probed_headers())
    source = "\n".join([f"#include <{HIP_RUNTIME}>", *tests])
    status, output = launcher.run(
        f'd=$(mktemp -d) || exit; printf "%s\\n" {shlex.quote(source)} > "$d/probe.hip"\n'
        f'{shlex.quote(hipcc)} --offload-arch=gfx900 --cuda-host-only -v -E -dD -P "$d/probe.hip" > "$d/out"; s=$?\n'
        f'cat "$d/out"; rm -r "$d"; grep -h gfx_target_version {_GPU_PROPERTIES} 2>/dev/null; exit $s'
    )
    version = tuple(int(part) for part in re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", output)[:3])
    front_end = re.search(r'^ "([^"]+)" -cc1 .*-resource-dir (\S+)', output, re.MULTILINE)
    search = re.search(r"^#include <\.\.\.> search starts here:\n(.*?)^End of search", output, re.DOTALL | re.MULTILINE)
    if status or len(version) < 3 or not front_end or not search:
        complaint = re.search(r"^.*(?:error|not found|No such).*", output, re.MULTILINE)
        reason = complaint[0].strip()[:200] if complaint else "it does not answer as AMD's hipcc does"
        raise NoToolchainError(
            f"{hipcc} cannot compile HIP ({reason}): mend the installation, or set the hipcc setting"
        )
    clang = front_end[1]
    folders = tuple(posixpath.normpath(line.strip()) for line in search[1].splitlines())
    _, processors = launcher.run(f"{shlex.quote(clang)} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus")
    clang_version = re.search(r"clang version (\d[\d.]*)", output)
    installation = re.search(r"Found HIP installation: (.*), version", output)
    return Toolchain(
        hipcc=hipcc,
        launcher=launcher,
        version=version,
        clang=clang,
        clang_version=clang_version[1] if clang_version else "",
        resource_folder=front_end[2],
        rocm_path=installation[1] if installation else str(Path(hipcc).parent.parent),
        include_folders=folders,
        names=frozenset(_MAY_BE_HIPS.findall(output, search.end())) | _library_names(launcher, folders),
        headers=frozenset(re.findall(r"hipwb_has <(.*)>", output)) | _public_headers(launcher, folders),
        known_targets=tuple(re.findall(r"\bgfx[\w-]+", processors)),
        gpu_targets=gpu_targets(output),
    )


def _library_names(launcher: Launcher, include_folders: tuple[str, ...]) -> set[str]:
    """By a search of their text: preprocessing the libraries' headers would take seconds."""
    places = {library.package for library in LIBRARIES} - {"hip"} | {
        "hip/hiprtc.h",
        "hip/amd_detail/amd_hip_complex.h",
        "hip/amd_detail/amd_hip_gl_interop.h",
        "hip/library_types.h",
        "hipblas-common",
    }
    paths = shlex.join(f"{folder}/{place}" for folder in include_folders for place in sorted(places))
    return set(launcher.run(f"LC_ALL=C grep -rhsoE '\\b(make_hip|hip|HIP|roctx)\\w+' {paths} | sort -u")[1].split())


def _public_headers(launcher: Launcher, include_folders: tuple[str, ...]) -> set[str]:
    patterns = f"hipcub/*.hpp hipcub/*/*.hpp {THRUST_FOR_HIP}*.h"
    return set(
        launcher.run(f'for each in {shlex.join(include_folders)}; do cd "$each" && ls {patterns}; done 2>&-')[1].split()
    )


def gpu_targets(properties: str) -> tuple[str, ...]:
    """Targets from the kernel driver's numbers, where 90010 is gfx90a and a CPU is 0."""
    numbers = [int(number) for number in re.findall(r"^gfx_target_version (\d+)", properties, re.MULTILINE)]
    return tuple(dict.fromkeys(f"gfx{n // 10000}{n // 100 % 100:x}{n % 100:x}" for n in numbers if n))
