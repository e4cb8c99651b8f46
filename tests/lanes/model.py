"""Compiles a CUDA or HIP program for the lane model, and runs it on the CPU."""

import re
import subprocess
from pathlib import Path

from workbench.storage.settings import Settings
from workbench.toolchain.hipcc import find_toolchain

HERE = Path(__file__).parent
_COMMON = [
    "--driver-mode=g++",
    "-std=c++17",
    "-w",
    "-fno-omit-frame-pointer",
    "-U_FORTIFY_SOURCE",
    f"-I{HERE / 'model'}",
]
_AS_HIPCC = ["-D__HIP__", "-D__HIPCC__", "-D__HIP_PLATFORM_AMD__", "-D__HIP_DEVICE_COMPILE__", "-ffp-contract=off"]
_LOCKSTEP = ["-O0", "-fsanitize-coverage=trace-pc,no-prune,trace-loads,trace-stores"]
_LAUNCH = re.compile(r"(\w+)<<<(.*?)>>>(\(.*\));")


def recorded(name):
    """What the program printed on an NVIDIA GPU."""
    return (HERE / "recorded.txt").read_text().partition(f"## {name}\n")[2].partition("## ")[0]


def _clang(*words):
    done = subprocess.run([find_toolchain(Settings()).clang, *_COMMON, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class Model:
    def __init__(self, folder):
        self._folder = folder
        # The model's runtime header begins with these, and they are most of what each program compiles.
        standard, self._precompiled = folder / "standard.h", folder / "standard.pch"
        standard.write_text("#include <math.h>\n#include <functional>\n")
        _clang(*_AS_HIPCC, *_LOCKSTEP, "-fpch-instantiate-templates", "-xc++-header", standard, "-o", self._precompiled)
        for lanes in (32, 64):
            _clang(
                "-O1",
                "-fno-optimize-sibling-calls",
                f"-DLANES={lanes}",
                "-c",
                HERE / "model/lanes.cpp",
                "-o",
                folder / f"{lanes}.o",
            )

    def run(self, source, lanes, *flags):
        plain, program = source.with_suffix(".cpp"), self._folder / "program"
        plain.write_text(_LAUNCH.sub(r"lanes::launch(\2, [&] { \1\3; });", source.read_text()))
        words = [*_AS_HIPCC, *_LOCKSTEP, "-include-pch", self._precompiled, *flags, f"-DLANES={lanes}"]
        _clang(*words, "-c", plain, "-o", f"{program}.o")
        _clang(f"{program}.o", self._folder / f"{lanes}.o", "-o", program)
        return subprocess.run([program], capture_output=True, text=True).stdout
