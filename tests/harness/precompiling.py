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
HOST = "host"
EDITS = "CCC_OVERRIDE_OPTIONS"  # by which a build for the emulator sets its target, some macros and a forced header
KEPT_EDIT = re.compile(r"(?<= )(?:\+-D|\^)\S+")
SOURCE = re.compile(r"[^-].*\.(cu|hip|cpp)")
LEVEL = re.compile(r"-O[0-3]")
SETTING = re.compile(r"-D\w+(=\w+)?|-f(gpu-rdc|PIC|PIE)|--(rocm|hip-device-lib)-path=/.+")
OTHER = re.compile(
    r"-[cgw]|-MD|-x ?hip|-std=.+|--offload-arch=\w+|--hip-link|-ferror-limit=\d+|-W(?!p,|system).+"
    r"|-[IlL].+|-(o|MT|MF|isystem|mllvm) .+|.+\.o|-Xarch_device -O3|-Qunused-arguments|-munsafe-fp-atomics"
    r"|-include (.+/)?(cuda_runtime|implicit|\.?cuda_to_hip)\.h|-Xclang -no-enable-noundef-analysis"
    r"|--cuda-device-only|-fsyntax-only|--no-gpu-bundle-output|-fno-gpu-rdc"
)
WITH_VALUE = {"-o", "-x", "-MT", "-MF", "-isystem", "-mllvm", "-Xarch_device", "-Xclang", "-include"}
NEXT_INCLUDE = re.compile(r'(?:\s|//[^\n\\]*\n|#pragma once\n)*(?:#include ([<"])([^>"]+)[>"]|\Z)')
STANDARD_HEADER = re.compile(r"[a-z_]+")


def options_of(arguments):
    """With an option and its value in one string."""
    words = iter(arguments)
    return [f"{word} {next(words, '')}" if word in WITH_VALUE else word for word in words]


def leading_includes(path, folders, depth=4):
    """The system headers that a file begins with, through the project's own. "" stands for anything else."""
    with open(path, errors="replace") as file:
        text, position = file.read(), 0
    while depth and (include := NEXT_INCLUDE.match(text, position)):
        (bracket, name), position = include.groups(), include.end()
        if name is None:
            return
        if name.endswith("cuda_to_hip.h"):  # it only takes [[nodiscard]] away, before the runtime's header
            continue
        places = [os.path.dirname(path), *folders] if bracket == '"' else folders
        own = next(filter(os.path.isfile, (os.path.join(place, name) for place in places)), None)
        yield from leading_includes(own, folders, depth - 1) if own else [name]
    yield ""


def begins_with_runtime(path, folders):
    """Only then may the runtime's header be read ahead: many examples are about leaving it out."""
    return (
        next((name for name in leading_includes(path, folders) if not STANDARD_HEADER.fullmatch(name)), "") == RUNTIME
    )


def precompile(folder, compiler, settings, side):
    """Into a folder with a file for each side, from which clang picks the one that fits."""
    made, (options, edits) = f"{folder}/sides/{side}.pch", settings
    with open(f"{folder}/{side}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if os.path.exists(made):
            return
        if side == HOST:  # which reads the same for every target
            words = ["--cuda-host-only", f"{TARGET}gfx900", "-MD", "-MFinputs"]
        else:
            words = ["--cuda-device-only", TARGET + side]
        words += ("-c", "-S", "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates", "-o", f"{side}.draft")
        command = [compiler, *options, *words, "-x", "hip", f"{folder}/first.hip"]
        subprocess.run(command, cwd=folder, capture_output=True, env={**os.environ, EDITS: f"#{edits}"})
        os.replace(f"{folder}/{side}.draft", made)


def shared_headers(home, compiler, settings, targets, has_runtime):
    """Their folder."""
    folder = f"{home}/{crc32(repr((compiler, settings, has_runtime)).encode()):08x}"
    os.makedirs(f"{folder}/sides", exist_ok=True)
    with open(f"{folder}/first.hip", "a") as first:
        fcntl.flock(first, fcntl.LOCK_EX)
        if has_runtime and not os.path.getsize(first.name):
            first.write(f"#include <{RUNTIME}>\n")
    for side in (HOST, *targets):
        precompile(folder, compiler, settings, side)
    return folder


def hides_a_header(include_folders, headers):
    """Whether a folder holds a file whose path is the end of a precompiled header's. HIP's are named from hip/ on."""
    with open(f"{headers}/inputs") as file:
        inputs = file.read()
    own, others = "".join(re.findall(r"/hip/\S+\s", inputs)), re.sub(r"/hip/\S+", "", inputs)
    return any(
        os.path.isfile(f"{folder}/{name}{rest}")
        for folder in filter(os.path.isdir, include_folders)
        for name in os.listdir(folder)
        if f"/{name}" in inputs
        for rest in re.findall(rf"/{re.escape(name)}(?=(/\S*|)\s)", own if name == "hip" else others)
    )


def settings_in(options, compiler):
    """In one order. The headers see only whether there is optimisation, as there is by default with hipcc."""
    levels = [each for each in options if LEVEL.fullmatch(each)] or ["-O3" if compiler.endswith("hipcc") else "-O0"]
    standards = [each for each in options if each.startswith("-std=")]
    level = ["-O3"] if levels[-1] != "-O0" else ["-O0", *["-Xarch_device", "-O3"] * ("-Xarch_device -O3" in options)]
    return [*level, *standards[-1:], *sorted(set(filter(SETTING.fullmatch, options)))]


def headers_for(home, compiler, arguments):
    options = options_of(arguments)
    sources = list(filter(SOURCE.fullmatch, options))
    targets = [each.removeprefix(TARGET) for each in options if each.startswith(TARGET)]
    is_understood = all(any(kind.fullmatch(each) for kind in (SOURCE, LEVEL, SETTING, OTHER)) for each in options)
    if not (sources and targets and is_understood):
        return None
    edits = os.environ.get(EDITS, "")
    targets = re.findall(rf"/{TARGET}(\w+)/", edits)[:1] or targets
    folders = [include[1] for each in options if (include := re.fullmatch(r"-(?:I|isystem )(.+)", each))]
    is_forced = any(each.startswith("-include ") for each in options)
    has_runtime = is_forced or all(begins_with_runtime(source, folders) for source in sources)
    # The baseline's toolkit has its own copy of HIP's headers. It lies in the shared cache, and never changes.
    toolkits = [each for each in folders if "^-include" in edits and each.startswith(os.path.dirname(home))]
    settings = [*settings_in(options, compiler), *(f"-I{each}" for each in toolkits)]
    headers = shared_headers(home, compiler, (settings, " ".join(KEPT_EDIT.findall(edits))), targets, has_runtime)
    return None if hides_a_header(set(folders) - set(toolkits), headers) else headers


def main(home, compiler, *arguments):
    try:
        headers = headers_for(home, compiler, arguments)
    except OSError:  # the compiler will say what is wrong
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
