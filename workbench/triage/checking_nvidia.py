"""Asks nvcc whether a fix breaks or changes what it compiles, and whether it has an error of hipcc's too."""

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workbench.model import Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.sandbox.sandbox import Sandbox, Sandboxes
from workbench.text.changes import Change
from workbench.text.file import decode
from workbench.triage import scratch
from workbench.triage.compile_check import Check, Shown
from workbench.triage.scratch import Compilation

# A fix that adds a line has not changed the code of those below it.
_FLAGS = ("-w", "-x", "cu", "--extended-lambda", "--expt-relaxed-constexpr", "-DNDEBUG", "-U__LINE__", "-D__LINE__=0")
_NO_PART_OF_THE_CODE = re.compile(r"(?m)^#(?: \d|line).*|^//.*|(?<=_)[0-9a-f]{8}(?=_)|_cu_[0-9a-f]{8}(?:_\d+)?|\s+")


def _output(context: Context, compilation: Compilation, sandbox: Sandbox, *action: str) -> tuple[str | None, str]:
    """What it makes, or else its first error."""
    root = context.tree.root
    folders = [root / posixpath.dirname(compilation.unit), *map(Path, compilation.flags.include_folders)]
    inside = [os.path.relpath(each, root) for each in folders if each.is_relative_to(root)]
    includes = (f"-I{each}" for each in (*inside, *map(str, folders)) if "hip_compat" not in each)
    macros = (each for each in compilation.flags.others if re.match(r"-[DU](?!USE_HIP|__HIP)|-std=c\+\+2", each))
    # Like hipcc, nvcc hands its arguments to a shell.
    words = [*filter(scratch.is_plain, (*includes, *macros)), *_FLAGS, *action, f"./{compilation.unit}", "-o", "made"]
    status, output = sandbox.run(shlex.join(["nvcc", *words]))
    if status:
        lines = output.splitlines() or [f"exit status {status}"]
        return None, next((each for each in lines if "error" in each), lines[-1]).removeprefix("./")
    return _NO_PART_OF_THE_CODE.sub("", decode((sandbox.root / "made").read_bytes()).replace(sandbox.prefix, "")), ""


def check_with_nvcc(
    context: Context, compilation: Compilation, sandboxes: Sandboxes, changes: Sequence[Change]
) -> Check:
    if not shutil.which("nvcc"):
        return Check(Shown.NOT_CHECKED, "it is not installed")
    if not scratch.is_plain(compilation.unit):
        return Check(Shown.NOT_CHECKED, "it is not safe with such a file name")
    here = sandboxes.without_launcher()  # nvcc is this machine's
    with (
        scratch.sandbox_for(context, compilation, here, ()) as original,
        scratch.sandbox_for(context, compilation, here, changes) as fixed,
        ThreadPoolExecutor(1) as meanwhile,
    ):
        for action, if_same in (("-E", Shown.SAME_TEXT), ("-ptx", Shown.SAME_PTX)):
            of_fixed = meanwhile.submit(_output, context, compilation, fixed, action)
            before, why_not = _output(context, compilation, original, action)
            if before is None:
                return Check(Shown.NOT_CHECKED, f"it refuses the file as it is ({why_not})")
            after, error = of_fixed.result()
            if after is None or after == before:
                return Check(Shown.CAUSES_ERROR, error) if after is None else Check(if_same)
    return Check(Shown.CHANGES_CODE)


def nvccs_error_at(context: Context, error: BuildError, sandboxes: Sandboxes) -> str:
    """Its first, if that is on the error's line. A task for a worker."""
    place = error.location
    if not (place and error.unit and context.style is Style.DUAL and shutil.which("nvcc")):
        return ""
    compilation = scratch.compilation_of(context, error, ())
    if not (scratch.is_plain(compilation.unit) and compilation.unit.endswith(".cu")):
        return ""
    with scratch.sandbox_for(context, compilation, sandboxes.without_launcher(), ()) as sandbox:
        # The project's own build may well have what a later GPU or OpenMP declares.
        openmp = ["-Xcompiler", "-fopenmp"] * ("-fopenmp" in compilation.options)
        said = _output(context, compilation, sandbox, "-arch=sm_90", *openmp, "-ptx")[1]
    found = re.search(rf"(?:\A|/){re.escape(posixpath.basename(place.path))}[(:]{place.line}\b.*?error: (.*)", said)
    return found[1] if found else ""
