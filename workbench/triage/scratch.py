"""Compiles a file by itself, in a sandbox. This runs in worker processes."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from workbench.buildsys.flags import Flags, read_flags
from workbench.buildsys.kinds import project_above
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandbox, Sandboxes
from workbench.text.changes import Change
from workbench.text.file import encode
from workbench.text.paths import UNIT_SUFFIXES, join
from workbench.toolchain.diagnostic import Diagnostic
from workbench.toolchain.hipcc import Toolchain
from workbench.triage.logs.lines import log_lines
from workbench.triage.logs.reading import read_log

_CHANGES_THE_RESULT = re.compile(r"-O[0-3sz]?|-g|-w|-W(?![lpa],)[\w=+-]+|-f(?:gpu-rdc|openmp|fast-math|PIC)")
# hipcc hands its arguments to a shell, and a log may come from anyone.
_PLAIN = re.compile(r"[\w=./+,: -]+")


def is_plain(word: str) -> bool:
    return _PLAIN.fullmatch(word) is not None


class NotTriedError(Exception):
    """Says why."""


@dataclass(frozen=True)
class Compilation:
    """One file as a log's command compiled it, as far as that is safe to repeat."""

    unit: str
    flags: Flags
    options: tuple[str, ...]
    targets: tuple[str, ...]


def _with_paths_here(words: Iterable[str], context: Context) -> list[str]:
    """Behind a launcher, the repository may lie elsewhere."""
    root = str(context.tree.root)
    there = re.escape(context.toolchain.launcher.there(root) if context.toolchain else root)
    return [re.sub(rf"\A(-\w+|){there}(?=/|\Z)", lambda found: found[1] + root, word) for word in words]


def compilation_of(context: Context, error: BuildError, near: Iterable[str]) -> Compilation:
    """`near` are files that the compilation has to read, for an error that names no file of its own."""
    units = (path for path in context.graph.dependents(near) if path.endswith(UNIT_SUFFIXES))
    unit = error.unit or next(units, None)
    if unit is None:
        raise NotTriedError("no tracked file is known to include it")
    project = project_above(context.tree, unit)
    own = context.flags.flags(unit)
    folder = context.tree.root / (project.folder if project else context.scope)
    logged = read_flags(_with_paths_here(error.words, context), folder)
    folders = tuple(dict.fromkeys(filter(os.path.isdir, (*logged.include_folders, *own.include_folders))))
    options = tuple(word for word in error.words if _CHANGES_THE_RESULT.fullmatch(word))
    others = logged.others if error.words else own.others
    return Compilation(unit, Flags(folders, others), options, tuple(error.targets) or context.targets)


def require_toolchain(context: Context) -> Toolchain:
    if context.toolchain is None:
        raise NotTriedError("there is no hipcc here")
    return context.toolchain


def _forced_headers(context: Context, compilation: Compilation) -> dict[str, str]:
    """The tracked files that the command names with -include, by its words for them."""
    named = {word: os.path.relpath(word, context.tree.root) for word in compilation.flags.others if os.path.isabs(word)}
    return {word: path for word, path in named.items() if path in context.tree.paths}


def sandbox_for(
    context: Context, compilation: Compilation, sandboxes: Sandboxes, changes: Sequence[Change]
) -> AbstractContextManager[Sandbox]:
    """With the files that it reads."""
    read = context.graph.closure([compilation.unit, *_forced_headers(context, compilation).values()])
    paths = [*read, *context.tree.compat_files]
    return sandboxes.without_writable().temporary(Contents(context.tree.root, paths).with_changes(changes))


def hipcc_command(context: Context, compilation: Compilation, copy: Path, *more: str) -> str:
    """To be run in the copy. Headers that the copy lacks, such as generated ones, come from the real tree."""
    toolchain, root = require_toolchain(context), context.tree.root
    inside = [
        os.path.relpath(folder, root)
        for folder in compilation.flags.include_folders
        if Path(folder).is_relative_to(root)
    ]
    beside = str(root / posixpath.dirname(compilation.unit))
    outside = [toolchain.launcher.there(folder) for folder in (beside, *compilation.flags.include_folders)]
    compat = [folder] if (copy / (folder := context.compat.folder(compilation.unit))).is_dir() else []
    forced = _forced_headers(context, compilation)  # the copy's, or a fix to one would not be seen
    words = [
        *(f"-I{folder}" for folder in dict.fromkeys([*inside, *compat, *outside])),
        *(f"./{forced[word]}" if word in forced else word for word in compilation.flags.others),
        *compilation.options,
        *(f"--offload-arch={target}" for target in compilation.targets),
        *more,
    ]
    source = "./" + join("", compilation.unit)
    if not is_plain(source):
        raise NotTriedError("hipcc is not safe with such a file name")
    return shlex.join([toolchain.hipcc, *filter(is_plain, words), "-x", "hip", source])


def errors_of(output: str) -> list[Diagnostic]:
    return read_log(log_lines(encode(output)))
