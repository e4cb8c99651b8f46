"""Asks the toolchain's clang for a file's IR, and has its opt simplify that."""

import os
import posixpath
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workbench.storage.cache import draft_of, key_of, user_cache
from workbench.text.file import decode, encode
from workbench.toolchain.hipcc import Toolchain
from workbench.toolchain.parser import Parser, prune_precompiled

DEVICE, HOST = "--cuda-device-only", "--cuda-host-only"
_EMITTING = ("-O2", "-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-S", "-emit-llvm")
_PRECOMPILING = ("-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates")
_MAX_SECONDS = 20


def _opt_of(toolchain: Toolchain) -> str:
    return posixpath.join(posixpath.dirname(toolchain.clang), "opt")


def can_emit_ir(toolchain: Toolchain) -> bool:
    return not toolchain.launcher.words and os.path.exists(_opt_of(toolchain))


def _output(words: Sequence[str], text: str = "") -> str | None:
    try:
        done = subprocess.run(words, input=encode(text), capture_output=True, cwd="/", timeout=_MAX_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else decode(done.stdout)


def _write_once(file: Path, text: str) -> Path:
    if not file.exists():
        (draft := draft_of(file)).write_bytes(encode(text))
        draft.replace(file)
    return file


def _clang(parser: Parser, side: str, flags: Sequence[str], file: Path, output: Path | str = "-") -> str | None:
    arguments = parser.arguments([side, *_EMITTING, "-w", *flags])
    return _output([parser.toolchain.clang, *arguments, str(file), "-o", str(output)])


def _precompiled(parser: Parser, side: str, text: str) -> list[str]:
    """The flags that have that text read first."""
    header = _write_once(parser.toolkit / "installed" / f"{key_of(text)}.h", text)
    key = key_of(parser.target, side, parser.system_flags, header)
    if not (made := user_cache() / "headers" / f"{key}.pch").exists():
        with suppress(OSError):
            _clang(parser, side, [*_PRECOMPILING, *parser.system_flags], header, draft := draft_of(made))
            draft.replace(made)
            prune_precompiled()
    # Its name stands for all that went into it.
    taking = ["-Xclang", "-include-pch", "-Xclang", str(made), "-Xclang", "-fno-validate-pch"]
    return taking if made.exists() else ["-include", str(header)]


def ir_of(parser: Parser, file: Path, side: str, prelude: str = "") -> str | None:
    """Not yet optimised. None where the file does not compile here."""
    # Without the first header where the project defines some of CUDA's functions itself.
    firsts = dict.fromkeys(filter(None, [parser.first, "hip/hip_runtime.h"]))
    flags = (_precompiled(parser, side, f'#include "{first}"\n{prelude}') for first in firsts)
    return next(filter(None, (_clang(parser, side, [*each, *parser.flags], file) for each in flags)), None)


def optimised(toolchain: Toolchain, ir: str, passes: str, options: Sequence[str]) -> str | None:
    """Every value and block gets a name."""
    return _output([_opt_of(toolchain), "-S", "-disable-verify", f"-passes={passes},function(instnamer)", *options], ir)
