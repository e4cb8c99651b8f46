"""Asks the toolchain's clang for a file's device code as optimised IR, with all calls inlined and loops unrolled."""

import os
import posixpath
import re
import subprocess
import tempfile
from pathlib import Path

from workbench.text.file import decode, encode
from workbench.toolchain.parser import OVERLAY, Parser

_EMITTING = ("--cuda-device-only", "-O2", "-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-S", "-emit-llvm")
_OPTIMISING = ("-passes=default<O2>,function(instnamer)", "-inline-threshold=20000", "-unroll-threshold=2000")
_DEFINITION = re.compile(
    r"^define [a-z_ ]*?(?<=\s)(?:linkonce_odr|internal) (?:hidden )?(.*?@(\w+)\(.*\)) .*\n(?:.*\n)*?\}\n", re.M
)


def _output(words: list[str], text: str = "") -> str | None:
    done = subprocess.run(words, input=encode(text), capture_output=True, cwd="/", check=False)
    return None if done.returncode else decode(done.stdout)


def _unoptimised(parser: Parser, file: Path) -> str | None:
    with tempfile.TemporaryDirectory(prefix="hipwb-overlay-") as folder:
        for name, text in parser.overlay.items():
            (header := Path(name.replace(OVERLAY, folder))).parent.mkdir(exist_ok=True)
            header.write_bytes(encode(text.replace(OVERLAY, folder)))
        # Without the first header where the project defines some of CUDA's functions itself.
        for first in dict.fromkeys([parser.first, "hip/hip_runtime.h"]):
            flags = parser.arguments([*_EMITTING, *(("-include", first) if first else ()), *parser.flags])
            words = [parser.toolchain.clang, *(each.replace(OVERLAY, folder) for each in flags), str(file), "-o", "-"]
            if ir := _output(words):
                return ir
    return None


def device_ir(parser: Parser, file: Path, kept: re.Pattern[str]) -> str | None:
    """Calls stay calls where their symbol matches `kept`. None where the file does not compile here."""
    opt = posixpath.join(posixpath.dirname(parser.toolchain.clang), "opt")
    if parser.toolchain.launcher.words or not os.path.exists(opt) or not (ir := _unoptimised(parser, file)):
        return None
    ir = _DEFINITION.sub(lambda found: f"declare {found[1]} convergent\n" if kept.match(found[2]) else found[0], ir)
    ir = re.sub(r"(?m)^attributes #.*", lambda group: re.sub(r" (?:noinline|optnone)(?= )", "", group[0]), ir)
    return _output([opt, "-S", "-disable-verify", *_OPTIMISING], ir)
