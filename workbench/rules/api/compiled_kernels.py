"""A file's kernels as the toolchain's clang compiles them, and what interpreting them shows."""

import os
import re

from workbench.catalog.warps import WARP_FUNCTION
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.cxx.warps.both_widths import Judgement, Outcome
from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.compiling import CompiledFile
from workbench.cxx.warps.uses import has_warps
from workbench.model import Location
from workbench.rules.api.context import Context
from workbench.text.paths import is_compat
from workbench.toolchain.ir import can_emit_ir

_OF_THE_HARDWARE = re.compile(
    r"[wW]arpSize\b|(?<![\w.>])(?:__lane_id|__shfl(?:_up|_down|_xor)?|__ballot|__any|__all)\b"
)
_SYNCED = re.compile(WARP_FUNCTION)
# An arm that only leaves, as a test of bounds does, holds no call.
_HAS_TWO_ARMS = re.compile(
    r"\b(?:else|case)\b|\?[^;:]*\(|\)\s*;\s*(?:return|continue)\b[^;]*;\s*\}|\)\s*\{?\s*return\b[^;]*\("
)


def _codes(sources: list[SourceFile]) -> list[str]:
    return [each.code for each in sources if has_warps(each) and not is_compat(each.path)]


def _takes_the_hardwares_width(unit: ParsedUnit, context: Context) -> bool:
    return any(map(_OF_THE_HARDWARE.search, _codes(context.visible_from(unit.path))))


def _compiled_file(unit: ParsedUnit, context: Context) -> CompiledFile:
    def locate(location: Location) -> Location | None:
        path = os.path.relpath(location.path, context.tree.root)
        return Location(path, location.line) if path in context.tree.paths and not is_compat(path) else None

    return context.once(
        ("compiled", unit.path),
        lambda: CompiledFile(unit.parser, context.tree.root / unit.path, locate),
    )


def compiled_kernels(unit: ParsedUnit, context: Context) -> list[CompiledKernel]:
    """For 64 lanes. Code with only *_sync calls keeps 32, and is worth the time only where those may diverge."""
    is_worthwhile = _takes_the_hardwares_width(unit, context) or _may_diverge(_codes(context.visible_from(unit.path)))
    return all_kernels(unit, context) if is_worthwhile else []


def _may_diverge(codes: list[str]) -> bool:
    return any(map(_SYNCED.search, codes)) and any(map(_HAS_TWO_ARMS.search, codes))


def all_kernels(unit: ParsedUnit, context: Context) -> list[CompiledKernel]:
    return _compiled_file(unit, context).kernels if can_emit_ir(unit.parser.toolchain) else []


def has_one_thread(kernel: CompiledKernel, unit: ParsedUnit, context: Context) -> bool:
    return _compiled_file(unit, context).has_one_thread(kernel)


def judgement_of(kernel: CompiledKernel, unit: ParsedUnit, context: Context) -> Judgement:
    if not _takes_the_hardwares_width(unit, context):
        return Judgement(Outcome.UNKNOWN)
    return context.once(("judgement", kernel), lambda: _compiled_file(unit, context).judge(kernel))
