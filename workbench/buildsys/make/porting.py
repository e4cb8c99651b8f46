"""Decides how a Makefile is ported: through the driver, or, in the convert style and where that is sure, in place."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from workbench.buildsys.make.converting import convert_in_place
from workbench.buildsys.make.driver import DriverPort, driver_files, include_of
from workbench.buildsys.make.native import NativeMakefile, anchor_of, needs_of
from workbench.buildsys.make.syntax import Makefile
from workbench.buildsys.make.translation import Rewrite, Translator
from workbench.buildsys.native import VendorVariables
from workbench.buildsys.nvcc_flags import UNSET_VALUES
from workbench.buildsys.ported import PortedFile, UnportedLine
from workbench.model import Location, Style
from workbench.toolkit import supplies

# Only the driver gets these right: commands that functions make, steps that hipcc lacks, run paths, C files, and
# hipRTC, which some releases have inside the runtime.
_NEEDS_THE_DRIVER = re.compile(
    r"\$[({](?:foreach|call|eval|shell) [^\n]*(?i:nvcc)"
    r"|(?<!\S)--?(?:dlink|device-link|ptx|cubin|fatbin|lib)\b|rpath|-lnvrtc|\.c\b(?!\+)"
)


@dataclass(frozen=True)
class Family:
    """The Makefiles around one. Those that another runs inherit its PATH, and with that the driver."""

    is_run_by_another: bool = False
    is_below_native: bool = False  # it is run by one that has native lines, and inherits nothing
    runs: Sequence[Makefile] = ()
    shares_variables_with: Sequence[Makefile] = ()  # those that it includes, or that may include it
    has_shuffles: bool = False  # in their sources
    settings: Sequence[Makefile] = ()  # those that it includes and that are not named like one, so get no block
    tests_openmp: bool = False  # nvcc defines _OPENMP for GPU code too, and hipcc by itself does not


@lru_cache(maxsize=64)
def _rewrites(makefile: Makefile) -> list[Rewrite]:
    return Translator(makefile).rewrites()


def _line(makefile: Makefile, rewrite: Rewrite) -> UnportedLine:
    words = " ".join(word.text for word in rewrite.found)
    what = "calls nvcc" if rewrite.names_compiler else f"has {words}"
    message = f"{rewrite.statement.name or posixpath.basename(makefile.file.path)} {what}"
    return UnportedLine(makefile.file.location(rewrite.found[0].start), message, words)


def _unguarded(makefile: Makefile) -> str:
    return "\n".join(each.value for each in makefile.statements if each.words and not makefile.is_for_hip_or_not(each))


def uses_cuda(makefile: Makefile) -> bool:
    """A flag alone is no reason where the Makefile runs hipcc itself: the driver would never see it."""
    rewrites = _rewrites(makefile)
    if any(rewrite.names_compiler for rewrite in rewrites):
        return True
    return bool(rewrites) and "hipcc" not in makefile.file.text


def port_makefile(makefile: Makefile, style: Style, compat_folder: str, family: Family | None = None) -> PortedFile:
    family = family or Family()
    if anchor := anchor_of(makefile):
        needs = needs_of(makefile)
        native = NativeMakefile(makefile, needs, VendorVariables(needs.style, [makefile.file.text]))
        lines, edits = [_line(makefile, each) for each in native.rewrites], list(native.update())
        if family.has_shuffles and UNSET_VALUES not in makefile.file.text:
            message = "hipcc lacks the flag that warp functions need"
            lines.append(UnportedLine(makefile.file.location(anchor.start), message))
            edits.append(makefile.file.insert_lines(anchor.end, f"HIP_CC += {UNSET_VALUES}\n"))
        return PortedFile(tuple(lines), tuple(edits))
    return _first_port(makefile, style, compat_folder, family)


def _first_port(makefile: Makefile, style: Style, compat_folder: str, family: Family) -> PortedFile:
    file, rewrites = makefile.file, _rewrites(makefile)
    if family.is_below_native and not any(each.names_compiler for each in rewrites):
        return PortedFile()
    lines = tuple(_line(makefile, rewrite) for rewrite in rewrites)
    is_set_elsewhere = any(map(uses_cuda, family.settings))
    if style is Style.CONVERT and not (
        is_set_elsewhere
        or family.tests_openmp
        or include_of(makefile)
        or _NEEDS_THE_DRIVER.search(_unguarded(makefile))
    ):
        return PortedFile(lines, tuple(convert_in_place(makefile, rewrites, has_shuffles=family.has_shuffles)))
    driver = DriverPort(makefile, family.settings)
    edits = driver.word_edits()
    is_inherited = family.is_run_by_another and style is Style.DUAL and not driver.overrides()
    runs_cuda = style is Style.DUAL and any(
        uses_cuda(each) and not (include_of(each) or anchor_of(each)) for each in family.runs
    )
    if include_of(makefile) or is_inherited or not (uses_cuda(makefile) or edits or runs_cuda or is_set_elsewhere):
        named = (UnportedLine(file.location(edit.start), "nvcc is named by its path", "nvcc") for edit in edits)
        return PortedFile(tuple(named), tuple(edits))
    lines = lines or (UnportedLine(Location(file.path, 1), f"{posixpath.basename(file.path)} leads to nvcc", "nvcc"),)
    files = driver_files([makefile, *family.runs, *family.shares_variables_with], compat_folder)
    return PortedFile(
        lines,
        (driver.block(style, compat_folder), *edits),
        files + supplies.implicit_header(compat_folder, style),
    )
