"""Asks nvcc whether a fix breaks or changes what it compiles."""

import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from workbench.rules.api.context import Context
from workbench.text.changes import Change
from workbench.text.file import decode
from workbench.triage import scratch
from workbench.triage.proof import Check, Shown
from workbench.triage.scratch import Compilation

# A fix that adds a line has not changed the code of those below it.
_FLAGS = ("-w", "-x", "cu", "--extended-lambda", "--expt-relaxed-constexpr", "-DNDEBUG", "-U__LINE__", "-D__LINE__=0")
_NO_PART_OF_THE_CODE = re.compile(r"(?m)^#(?: \d|line).*|^//.*|(?<=_)[0-9a-f]{8}(?=_)|_cu_[0-9a-f]{8}(?:_\d+)?|\s+")


def _output(context: Context, compilation: Compilation, copy: Path, action: str) -> tuple[str | None, str]:
    """What it makes, or else its first error."""
    root = context.tree.root
    folders = [root / posixpath.dirname(compilation.unit), *map(Path, compilation.flags.include_folders)]
    inside = [os.path.relpath(each, root) for each in folders if each.is_relative_to(root)]
    includes = (f"-I{each}" for each in (*inside, *map(str, folders)) if "hip_compat" not in each)
    macros = (each for each in compilation.flags.others if re.match(r"-[DU](?!USE_HIP|__HIP)|-std=c\+\+2", each))
    # Like hipcc, nvcc hands its arguments to a shell.
    words = [*filter(scratch.is_plain, (*includes, *macros)), *_FLAGS, action, f"./{compilation.unit}", "-o", "made"]
    done = subprocess.run(["nvcc", *words], cwd=copy, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        lines = decode(done.stderr + done.stdout).splitlines() or [f"exit status {done.returncode}"]
        return None, next((each for each in lines if "error" in each), lines[-1]).removeprefix("./")
    return _NO_PART_OF_THE_CODE.sub("", decode((copy / "made").read_bytes())), ""


def check_with_nvcc(context: Context, compilation: Compilation, home: Path, changes: Sequence[Change]) -> Check:
    if not shutil.which("nvcc"):
        return Check(Shown.NOT_CHECKED, "it is not installed")
    if not scratch.is_plain(compilation.unit):
        return Check(Shown.NOT_CHECKED, "it is not safe with such a file name")
    files = scratch.files_of(context, compilation)
    with (
        scratch.scratch_copy(context, home, files, ()) as original,
        scratch.scratch_copy(context, home, files, changes) as fixed,
    ):
        for action, if_same in (("-E", Shown.SAME_TEXT), ("-ptx", Shown.SAME_PTX)):
            before, why_not = _output(context, compilation, original, action)
            if before is None:
                return Check(Shown.NOT_CHECKED, f"it refuses the file as it is ({why_not})")
            after, error = _output(context, compilation, fixed, action)
            if after is None or after == before:
                return Check(Shown.CAUSES_ERROR, error) if after is None else Check(if_same)
    return Check(Shown.CHANGES_CODE)
