"""The variables that make a build keep its IR, and a program take the CPU for its GPU."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.toolchain.hipcc import Toolchain
from workbench.verify.like import Like
from workbench.verify.runtime_library import RuntimeLibrary

# LD_PRELOAD cannot take a path with spaces, and the cache's may have some. On a terminal `timeout` ends only the shell,
# so what that has started is found by a variable.
_PRELOADING = """\
link=$(mktemp -d) && ln -s {folder} "$link/runtime" || exit
left() {{ grep -lsxz "HIPWB_RUN=$link" /proc/[0-9]*/environ | cut -d/ -f3; }}
trap 'kill -s KILL $(left) 2> /dev/null; rm -r "$link"' EXIT; trap 'exit 143' INT TERM
preload="{libraries}${{LD_PRELOAD:+ $LD_PRELOAD}}"
timeout {foreground}-k 1 {seconds} env HIPWB_RUN="$link" LD_PRELOAD="$preload" sh -c {command}
"""


@dataclass(frozen=True)
class Mode:
    start_time: int = 0  # what `time` first gives, in a run that is compared with others
    is_reversed: bool = False
    is_traced: bool = False
    watched: int = 0  # a place that the trace must hold

    @property
    def is_compared(self) -> bool:
        return bool(self.start_time)


def for_building(toolchain: Toolchain, like: Like, options: Sequence[str], cuda_headers: Path | None) -> dict[str, str]:
    """Clang itself edits its arguments by these, so the build files have no say, and need name no target."""
    edits = [
        *(f"s/^--{flag}=.*/--offload-arch={like.target}/" for flag in ("offload-arch", "cuda-gpu-arch")),
        "x--offload-compress",
        # Not for the host: ar's plugin would take such an object for IR alone, and index none of its symbols.
        "+-Xarch_device +-Wp,-fembed-bitcode=all +-gline-tables-only",
        "+-w",  # a test that compiles must print the same for each target
        "+-D_LIBCUDACXX_ALLOW_UNSUPPORTED_ARCHITECTURE",  # libhipcxx knows the clocks of few targets
    ]
    variables = {"USE_HIP": "1", "HIP_ARCH": like.target, "HCC_AMDGPU_TARGET": like.target}
    variables |= {name: value for name, _, value in (each.partition("=") for each in options) if name.isidentifier()}
    if cuda_headers:
        edits.append("+-Wno-everything ^hipwb_cuda.h ^-include")
        variables["CPATH"] = toolchain.launcher.there(cuda_headers)
    return {**toolchain.environment, **variables, "CCC_OVERRIDE_OPTIONS": "#" + " ".join(edits)}


def for_running(like: Like, mode: Mode, folder: str, memory_limit: int) -> dict[str, str]:
    """runtime/core/settings.cpp reads these."""
    numbers = {
        "CUDA": like.is_cuda,
        "LANES": like.lanes,
        "UNWRITTEN": like.unwritten,
        "MEMORY_LIMIT": memory_limit,
        "COMPARED": mode.is_compared,
        "START_TIME": mode.start_time,
        "REVERSED": mode.is_reversed,
        "TRACED": mode.is_traced,
        "WATCHED": mode.watched,
    }
    texts = {"FOLDER": folder, "TARGET": like.target, **{name: str(int(number)) for name, number in numbers.items()}}
    return {f"HIPWB_{name}": text for name, text in texts.items()}


def preloading(
    command: str,
    runtime: RuntimeLibrary,
    toolchain: Toolchain,
    libraries: Sequence[str],
    seconds: int,
    *,
    has_terminal: bool,
) -> str:
    """A script. Its time limit holds even where the workbench itself is killed."""
    return _PRELOADING.format(
        folder=shlex.quote(toolchain.launcher.there(runtime.folder)),
        foreground="--foreground " * has_terminal,
        seconds=seconds,
        libraries=" ".join(f"$link/runtime/{name}" for name in libraries),
        command=shlex.quote(command),
    )
