"""Becomes bin/hipcc of an assembled toolchain: it completes a command for clang, as AMD's hipcc does, and runs it."""

import os
import subprocess
import sys
from collections.abc import Iterator

ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
CLANG = f"{ROOT}/llvm/bin/clang++"
HIP_SUFFIXES = (".hip", ".cu", ".cuh", ".cpp", ".cxx", ".cc", ".C")
STOP_BEFORE_LINKING = {"-c", "-E", "-M", "--cuda-device-only"}
TARGET = "--offload-arch="


def version() -> str:
    with open(f"{ROOT}/share/hip/version") as file:
        return ".".join(line.strip().partition("=")[2] for line in file)


def with_languages(arguments: list[str]) -> Iterator[str]:
    """Every C++ source counts as HIP, up to the first -x of the caller's own."""
    for index, argument in enumerate(arguments):
        if argument.startswith("-x"):
            yield from arguments[index:]
            return
        is_input = not argument.startswith("-") and arguments[index - 1 : index] != ["-o"]
        if is_input and argument.endswith(HIP_SUFFIXES):
            yield from ("-x", "hip")
        elif is_input and argument.endswith(".c"):
            yield from ("-x", "c")
        yield argument


def clang_command(arguments: list[str]) -> list[str]:
    targets = [name for each in arguments if each.startswith(TARGET) for name in each.removeprefix(TARGET).split(",")]
    others = ["--cuda-device-only" if each == "--genco" else each for each in arguments if not each.startswith(TARGET)]
    words = list(with_languages(others))
    links = STOP_BEFORE_LINKING.isdisjoint(words)
    compiles_hip = "-xhip" in words or any(words[at : at + 2] == ["-x", "hip"] for at in range(len(words)))

    command = [CLANG]
    # Where no device code is made, clang would warn that the targets are unused.
    if compiles_hip or (links and "-fgpu-rdc" in words):
        command += (TARGET + name for name in targets)
    if not any(word.startswith("-O") for word in words):
        command.append("-O3")
    if links:
        command += ("--driver-mode=g++", "--hip-link")
    return [*command, *words, *os.environ.get("HIPCC_COMPILE_FLAGS_APPEND", "").split()]


def main(arguments: list[str]) -> int:
    """Its three messages are hipcc's own, which build files and log readers look for."""
    command = clang_command(arguments)
    if "--version" in arguments:
        print(f"HIP version: {version()}-0", flush=True)
    if int(os.environ.get("HIPCC_VERBOSE") or 0) & 1:
        print("hipcc-cmd:", *command, flush=True)
    if status := subprocess.call(command):
        print(f"failed to execute:{' '.join(command)}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
