"""The variables that make a build keep its IR, and a program take the CPU for its GPU."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.emulator.like import Like
from workbench.sandbox.sandbox import FIXED_DATE
from workbench.toolkit.installation import Toolkit
from workbench.verify.job import Job
from workbench.verify.piped_input import feed_function

# LD_PRELOAD cannot take a path with spaces, and the cache's may have some. On a terminal `timeout` ends only the shell,
# so what that has started is found by a variable.
_PRELOADING = """\
link=$(mktemp -d) && ln -s {folder} "$link/runtime" || exit
left() {{ grep -lsxz "HIPWB_RUN=$link" /proc/[0-9]*/environ | cut -d/ -f3; }}
trap 'kill -s KILL $! $(left) 2> /dev/null; rm -r "$link"' EXIT; trap 'exit 143' INT TERM
preload="{libraries}${{LD_PRELOAD:+ $LD_PRELOAD}}"
{feeding}
timeout {foreground}-k 1 {seconds} env HIPWB_RUN="$link" LD_PRELOAD="$preload" sh -c {command}
"""
_FEEDING = 'mkfifo "$link/input"; feed > "$link/input" 2> /dev/null & exec < "$link/input"'
# Builds of one verification must not differ in when they were made. Clang before 16 does not read SOURCE_DATE_EPOCH.
_DATE_MACROS = r'+-D__DATE__="Jan\04015\0402001" +-D__TIME__="00:00:00"'


@dataclass(frozen=True)
class Mode:
    """How a command is executed. From `is_reversed` on, each field makes an experiment."""

    start_time: int = 0  # what `time` first gives, in a run that is compared with others
    last_copy: int = 0  # the program is ended after so many copies to the host
    is_traced: bool = False
    watched: int = 0  # a place that the trace must hold
    watches_allocation: bool = False  # the trace holds all of that place's allocation, and nothing else
    is_reversed: bool = False  # threads take their turns backwards
    rounding_seed: int = 0
    is_clock_varied: bool = False
    is_cycle_counter_varied: bool = False
    is_idle: bool = False  # kernels do nothing
    filled_like: Like | None = None  # in what fresh memory holds
    sized_like: Like | None = None  # in its numbers of multiprocessors and bytes
    described_like: Like | None = None  # in its other properties, except the warp's size
    reported_lanes: int = 0

    @property
    def is_compared(self) -> bool:
        return bool(self.start_time)


def for_building(job: Job, like: Like, toolkit: Toolkit | None, macros: Sequence[str]) -> dict[str, str]:
    """Clang itself edits its arguments by these, so the build files have no say, and need name no target."""
    edits = [
        *(f"s/^--{flag}=.*/--offload-arch={like.target}/" for flag in ("offload-arch", "cuda-gpu-arch")),
        "x--offload-compress",
        # Not for the host: ar's plugin would take such an object for IR alone, and index none of its symbols.
        "+-Xarch_device +-Wp,-fembed-bitcode=all +-gline-tables-only",
        "+-w",  # a test that compiles must print the same for each target
        "+-D_LIBCUDACXX_ALLOW_UNSUPPORTED_ARCHITECTURE",  # libhipcxx knows the clocks of few targets
        _DATE_MACROS,
        *(f"+-D{each}" for each in macros),
    ]
    variables = {"HIP_ARCH": like.target, "HCC_AMDGPU_TARGET": like.target, "SOURCE_DATE_EPOCH": str(FIXED_DATE)}
    variables |= {name: value for name, _, value in (each.partition("=") for each in macros)}  # for the runtime
    if (project := job.plan_build(like.target).project) and project.kind == "cmake":
        variables |= {name: f"{os.environ.get(name, '')} -g1" for name in ("CFLAGS", "CXXFLAGS")}  # for backtraces
    options = (each.partition("=") for each in job.options)
    variables |= {name: value for name, is_set, value in options if is_set and name.isidentifier()}
    if toolkit and like.is_cuda:
        edits.append("+-fno-strict-return")  # nvcc keeps a path that ends without a return
        edits.append("+-Wno-everything ^hipwb_cuda.h ^-include")
        variables["CPATH"] = job.toolchain.launcher.there(toolkit.include)
    else:
        variables["USE_HIP"] = "1"
    return {**job.toolchain.environment, **variables, "CCC_OVERRIDE_OPTIONS": "#" + " ".join(edits)}


def for_running(
    like: Like, mode: Mode, folder: str, copy: str, memory_limit: int, *, is_checked: bool
) -> dict[str, str]:
    """runtime/core/settings.cpp and runtime/compared/clocks.cpp read these."""
    numbers = {
        "CUDA": like.is_cuda,
        "LANES": like.lanes,
        "REPORTED_LANES": mode.reported_lanes or like.lanes,
        "UNWRITTEN": (mode.filled_like or like).unwritten,
        "MEMORY_LIMIT": memory_limit,
        "COMPARED": mode.is_compared,
        "CHECKED": is_checked,
        "LAST_COPY": mode.last_copy,
        "START_TIME": mode.start_time,
        "TRACED": mode.is_traced,
        "WATCHED": mode.watched,
        "WATCHES_ALLOCATION": mode.watches_allocation,
        "REVERSED": mode.is_reversed,
        "ROUNDING_SEED": mode.rounding_seed,
        "CLOCK_VARIED": mode.is_clock_varied,
        "CYCLE_COUNTER_VARIED": mode.is_cycle_counter_varied,
        "IDLE": mode.is_idle,
    }
    texts = {
        "FOLDER": folder,
        "COPY": copy,
        "TARGET": like.target,
        "SIZED_LIKE": mode.sized_like.target if mode.sized_like else "",
        "DESCRIBED_LIKE": mode.described_like.target if mode.described_like else "",
        **{name: str(int(number)) for name, number in numbers.items()},
    }
    return {f"HIPWB_{name}": text for name, text in texts.items()}


def preloading(
    command: str, job: Job, runtime: Path, libraries: Sequence[str], seconds: int, *, has_terminal: bool
) -> str:
    """A script. Its time limit holds even where the workbench itself is killed."""
    there = job.toolchain.launcher.there
    return _PRELOADING.format(
        folder=shlex.quote(there(runtime)),
        feeding=feed_function(there(job.input_file)) + _FEEDING if job.input_file else "",
        foreground="--foreground " * has_terminal,
        seconds=seconds,
        libraries=" ".join(f"$link/runtime/{name}" for name in libraries),
        command=shlex.quote(command),
    )
