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
from workbench.toolchain.parser import OVERLAY, Parser, prune_precompiled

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


class _Clang:
    def __init__(self, parser: Parser, side: str, home: Path) -> None:
        self._parser, self._side = parser, side
        self._folder = home / "overlays" / key_of(parser.overlay)
        for name, text in parser.overlay.items():
            _write_once(Path(self._on_disk(name)), self._on_disk(text))

    def _on_disk(self, text: str) -> str:
        return text.replace(OVERLAY, str(self._folder))

    def _run(self, flags: Sequence[str], file: Path, output: Path | str = "-") -> str | None:
        arguments = map(self._on_disk, self._parser.arguments([self._side, *_EMITTING, *flags]))
        return _output([self._parser.toolchain.clang, *arguments, str(file), "-o", str(output)])

    def _precompiled(self, text: str) -> list[str]:
        """The flags that have that text read first."""
        parser = self._parser
        header = _write_once(self._folder / f"{key_of(text)}.h", self._on_disk(text))
        key = key_of(parser.toolchain.fingerprint, parser.target, self._side, parser.system_flags, header)
        if not (made := user_cache() / "headers" / f"{key}.pch").exists():
            with suppress(OSError):
                self._run([*_PRECOMPILING, *parser.system_flags], header, draft := draft_of(made))
                draft.replace(made)
                prune_precompiled()
        # Its name stands for all that went into it.
        taking = ["-Xclang", "-include-pch", "-Xclang", str(made), "-Xclang", "-fno-validate-pch"]
        return taking if made.exists() else ["-include", str(header)]

    def ir_of(self, file: Path, first: str, prelude: str) -> str | None:
        return self._run([*self._precompiled(f'#include "{first}"\n{prelude}'), *self._parser.flags], file)


def ir_of(parser: Parser, file: Path, side: str, home: Path, prelude: str = "") -> str | None:
    """Not yet optimised. None where the file does not compile here. `home` is a folder that can be written."""
    clang = _Clang(parser, side, home)
    # Without the first header where the project defines some of CUDA's functions itself.
    firsts = dict.fromkeys(filter(None, [parser.first, "hip/hip_runtime.h"]))
    return next(filter(None, (clang.ir_of(file, first, prelude) for first in firsts)), None)


def optimised(toolchain: Toolchain, ir: str, passes: str, options: Sequence[str]) -> str | None:
    """Every value and block gets a name."""
    return _output([_opt_of(toolchain), "-S", "-disable-verify", f"-passes={passes},function(instnamer)", *options], ir)
