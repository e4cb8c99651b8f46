"""Compiles the files that a fix edits, in a scratch copy. `prove` is a task for worker processes."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher

from workbench.catalog.names import in_hip_spelling
from workbench.model import Style
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import is_gpu_source
from workbench.rules.api.symptoms import MISSING_HEADER
from workbench.sandbox.sandbox import Sandboxes
from workbench.text.changes import Change
from workbench.text.paths import GPU_SUFFIXES, SOURCE_SUFFIXES, UNIT_SUFFIXES, is_compat
from workbench.toolchain.diagnostic import Diagnostic, Frame, Step
from workbench.toolkit.installation import IMPLICIT_HEADER, installed
from workbench.toolkit.supplies import header_names
from workbench.triage import scratch
from workbench.triage.checking_nvidia import check_with_nvcc
from workbench.triage.compile_check import Check, CompileCheck, Shown
from workbench.triage.scratch import Compilation, NotTriedError

MAX_UNITS = 8
_MAX_AT_ONCE = 4
_LAUNCH_BRACKET = re.compile(r"[ \t]*([<>])[ \t]*\1[ \t]*\1[ \t]*")


def edits_code(path: str) -> bool:
    return path.endswith(SOURCE_SUFFIXES) and not is_compat(path)


def _with_toolkit(context: Context, unit: str, sandboxes: Sandboxes) -> tuple[list[Change], list[str]]:
    """The rest of the port, so that a file is not stopped by what later fixes will provide. And the flags for that."""
    toolchain = scratch.require_toolchain(context)
    toolkit = installed(toolchain, sandboxes.shared_home, context.policy.names)
    folder = context.compat.folder(unit)
    texts = toolkit.in_place_of_ports(
        [*context.tree.compat_files, *(f"{folder}/{each}" for each in header_names())], context.tree.text_of
    )
    first = ["-include", IMPLICIT_HEADER] * is_gpu_source(unit, context)
    flags = ["-DHIPWB_PARSING", f"-I{toolchain.launcher.there(toolkit.include)}", *first]
    return [Change(path, None, text) for path, text in texts.items()], flags


def _errors(
    context: Context, compilation: Compilation, sandboxes: Sandboxes, changes: Sequence[Change]
) -> list[Diagnostic]:
    shims, toolkit = _with_toolkit(context, compilation.unit, sandboxes)
    with scratch.sandbox_for(context, compilation, sandboxes, [*changes, *shims]) as sandbox:
        standard = [] if any(each.startswith("-std=") for each in compilation.flags.others) else ["-std=c++17"]
        flags = ["-fsyntax-only", "-ferror-limit=0", "-w", *standard, *toolkit]
        status, output = sandbox.run(scratch.hipcc_command(context, compilation, sandbox.root, *flags))
    errors = [each for each in scratch.errors_of(output) if not each.is_consequence]
    if status and not any(each.place for each in errors):
        raise NotTriedError(errors[0].message if errors else f"hipcc ends with status {status}")
    return errors


def _written_lines(changes: Iterable[Change]) -> Iterator[tuple[str, int]]:
    """Closing up a launch's brackets writes no line, since it only uncovers the errors that the gaps had hidden."""
    for change in changes:
        before, after = (_LAUNCH_BRACKET.sub(r"\1\1\1", each or "") for each in (change.before, change.after))
        matcher = SequenceMatcher(None, before.split("\n"), after.split("\n"))
        for kind, _, _, first, end in matcher.get_opcodes():
            yield from ((change.path, index + 1) for index in range(first, end) if kind != "equal")


def _spelt_at(error: Diagnostic) -> list[Frame]:
    """Its own line, and those of the macros that are expanded there."""
    return [*error.frames[:1], *(each for each in error.frames if each.step is Step.MACRO)]


def _check_with_hipcc(
    context: Context, compilation: Compilation, sandboxes: Sandboxes, changes: Sequence[Change]
) -> Check:
    """An error counts if it is new and on a line that the fix has written. Any other has merely been uncovered."""
    try:
        if not (after := _errors(context, compilation, sandboxes, changes)):
            return Check(Shown.COMPILES)
        written = set(_written_lines(each for each in changes if edits_code(each.path)))
        suspects = [
            error
            for error in after
            if any((posixpath.normpath(each.path), each.line) in written for each in _spelt_at(error))
            and not re.search(MISSING_HEADER, error.message)
        ]
        before = _errors(context, compilation, sandboxes, ()) if suspects else []
    except NotTriedError as why:
        return Check(Shown.NOT_CHECKED, str(why))
    # Once for each place: a template repeats its errors.
    places = ({(in_hip_spelling(each.message), each.frames[0].line) for each in errors} for errors in (after, before))
    counts = [Counter(message for message, _ in each) for each in places]
    was_cut_short = any(re.search(MISSING_HEADER, each.message) for each in before)
    for error in () if was_cut_short else suspects:
        if counts[0][key := in_hip_spelling(error.message)] > counts[1][key]:
            place = error.frames[0]
            return Check(Shown.CAUSES_ERROR, f"{posixpath.normpath(place.path)}:{place.line}: {error.message}")
    missing = next((each.message for each in after if re.search(MISSING_HEADER, each.message)), "")
    return Check(Shown.NOT_CHECKED, missing) if missing else Check(Shown.NO_NEW_ERROR)


def _units_reading(context: Context, paths: Sequence[str]) -> tuple[list[str], int]:
    """Enough of them to read each path, up to a limit, and how many of the paths they read."""
    units: list[str] = []
    read: set[str] = set()
    for path in sorted(paths, key=lambda each: not each.endswith(UNIT_SUFFIXES)):
        if path not in read and len(units) < MAX_UNITS:
            readers = [each for each in context.graph.dependents([path]) if each.endswith(UNIT_SUFFIXES)]
            units += sorted(readers, key=lambda each: (each != path, not each.endswith(GPU_SUFFIXES)))[:1]
            read.update(context.graph.closure(units[-1:]))
    return units, len(read.intersection(paths))


def _worst(checks: Iterable[Check]) -> Check:
    return min(checks, key=lambda each: each.shown.value, default=Check(Shown.NOT_CHECKED, "no source includes it"))


def files_compiled(context: Context, paths: Sequence[str]) -> set[str]:
    """Those that a compile check of changes to these paths reads."""
    return set(context.graph.closure(_units_reading(context, paths)[0]))


def prove(context: Context, paths: Sequence[str], changes: Sequence[Change], sandboxes: Sandboxes) -> CompileCheck:
    """`paths` are all the code that changes. `changes` may leave out what is not compiled."""
    units, checked = _units_reading(context, paths)
    targets = context.targets[:1] or ("gfx90a",)
    compilations = [Compilation(each, context.flags.flags(each), (), targets) for each in units]
    needed = set(context.graph.closure(units))
    changes = [each for each in changes if each.path in needed or is_compat(each.path)]
    cuda = [each for each in compilations if context.style is Style.DUAL and _is_for_nvcc(context, each.unit)]
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MAX_AT_ONCE)) as threads:
        by_nvcc = threads.map(lambda each: check_with_nvcc(context, each, sandboxes, changes), cuda)
        by_hipcc = threads.map(lambda each: _check_with_hipcc(context, each, sandboxes, changes), compilations)
        with_hipcc, with_nvcc = _worst(by_hipcc), _worst(by_nvcc) if cuda else None
    return CompileCheck(with_hipcc, with_nvcc, checked, len(paths) - checked)


def _is_for_nvcc(context: Context, unit: str) -> bool:
    return not any(map(context.compat.renames_in_place, context.visible_from(unit)))
