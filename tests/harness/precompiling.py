"""Runs the real compiler with its own headers precompiled: `python precompiling.py FOLDER COMPILER ARGUMENT...`.

Reading them is four fifths of a small compilation. A command is run as it was given wherever the result might differ.
It imports little, as it starts with every compilation.
"""

import fcntl
import os
import re
import subprocess
import sys
from zlib import crc32

RUNTIME = "hip/hip_runtime.h"
TARGET = "--offload-arch="
# These decide what the headers mean, so each combination has precompiled headers of its own.
SETTINGS = re.compile(r"-std=.+|-O.|-D\w+(=\w+)?|-f(gpu-rdc|PIC|PIE)|--(rocm|hip-device-lib)-path=/.+|-g")
HARMLESS = re.compile(r"-[cw]|-MD|-x ?hip|-(o|MT|MF) .+|-[IlL].+|-W(?!p,|system).+|-ferror-limit=\d+|.+\.o")
SOURCE = re.compile(r"[^-].*\.(cu|hip|cpp)")
WITH_VALUE = {"-o", "-x", "-MT", "-MF"}
FIRST_INCLUDE = re.compile(rb'(?:\s|//[^\n\\]*\n|#pragma once\n)*#include [<"]([^>"]+)')


def options_of(arguments):
    """With an option and its value in one string."""
    words = iter(arguments)
    return [f"{word} {next(words, '')}" if word in WITH_VALUE else word for word in words]


def begins_with_runtime(path, folders, depth=3):
    """Only then may the runtime's header be read ahead: many examples are about leaving it out."""
    with open(path, "rb") as file:
        first = FIRST_INCLUDE.match(file.read())
    if not first or not depth:
        return False
    name = os.fsdecode(first[1])
    beside = [os.path.dirname(path)] if b'#include "' in first[0] else []
    found = next(filter(os.path.isfile, (os.path.join(folder, name) for folder in [*beside, *folders])), None)
    return begins_with_runtime(found, folders, depth - 1) if found else name == RUNTIME


def precompile(folder, compiler, settings, targets, has_runtime):
    """One file for the host and one for each target: given the folder, clang picks the one that fits."""
    os.makedirs(f"{folder}/sides", exist_ok=True)
    with open(f"{folder}/first.hip", "w") as file:
        file.write(f"#include <{RUNTIME}>\n" * has_runtime)
    common = [compiler, *settings, "-c", "-S", "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates"]
    sides = [["--cuda-device-only", each] for each in targets] + [["--cuda-host-only", *targets, "-MD", "-MFinputs"]]
    for number, side in enumerate(sides):
        command = [*common, *side, "-o", f"sides/{number}.pch", "-x", "hip", f"{folder}/first.hip"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)


def shared_headers(home, compiler, settings, targets, has_runtime):
    """Their folder. They are made when they are wanted a second time, as most odd flags occur once."""
    folder = f"{home}/{crc32(repr((compiler, settings, targets, has_runtime)).encode()):08x}"
    if not os.path.exists(folder):
        os.makedirs(folder, exist_ok=True)
        return None
    with open(f"{folder}/lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not os.path.exists(f"{folder}/inputs"):
            precompile(folder, compiler, settings, targets, has_runtime)
    return folder


def hides_a_header(include_folders, headers):
    with open(f"{headers}/inputs") as file:
        names = set(re.split(r"[/\s]", file.read()))
    return any(not names.isdisjoint(os.listdir(folder)) for folder in filter(os.path.isdir, include_folders))


def headers_for(home, compiler, arguments):
    options = options_of(arguments)
    sources, settings = list(filter(SOURCE.fullmatch, options)), list(filter(SETTINGS.fullmatch, options))
    targets = [each for each in options if each.startswith(TARGET)]
    understood = {*sources, *settings, *targets, *filter(HARMLESS.fullmatch, options)}
    if not (sources and targets and understood.issuperset(options)) or "," in "".join(targets):
        return None
    folders = [each[2:] for each in options if each.startswith("-I")]
    has_runtime = all(begins_with_runtime(source, folders) for source in sources)
    headers = shared_headers(home, compiler, settings, targets, has_runtime)
    return None if headers is None or hides_a_header(folders, headers) else headers


def main(home, compiler, *arguments):
    try:
        headers = headers_for(home, compiler, arguments)
    except (OSError, subprocess.CalledProcessError):  # the compiler will say what is wrong
        headers = None
    if headers:
        added = ["-Xclang", "-include-pch", "-Xclang", f"{headers}/sides"]
        done = subprocess.run([compiler, *added, *arguments], capture_output=True)
        # hipcc repeats a command that failed. Any other trace of the headers would not be in a user's log.
        errors = done.stderr.replace(" ".join(added).encode(), b"")
        if headers.encode() not in done.stdout + errors and not re.search(rb"PCH|precompiled|AST file", errors):
            sys.stdout.buffer.write(done.stdout)
            sys.stderr.buffer.write(errors)
            return done.returncode
    return os.execv(compiler, [compiler, *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
