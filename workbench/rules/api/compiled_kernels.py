"""The kernels of a file as the toolchain's clang compiles them for 64 lanes."""

import os
import re
from dataclasses import replace

from workbench.catalog.warps import WARP_FUNCTION
from workbench.cxx.ir.module import Module
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.cxx.warps.compiled import WARP_FUNCTIONS, CompiledKernel
from workbench.cxx.warps.uses import has_warps
from workbench.model import Location
from workbench.rules.api.context import Context
from workbench.text.paths import is_compat
from workbench.toolchain.device_ir import device_ir

_OF_THE_HARDWARE = re.compile(r"(?<![\w.>])(?:warpSize|__lane_id|__shfl(?:_up|_down|_xor)?|__ballot|__any|__all)\b")
_SYNCED = re.compile(WARP_FUNCTION)


def _is_worth_compiling(sources: list[SourceFile]) -> bool:
    """It takes a second or two. Code with only *_sync calls keeps 32 lanes, and goes wrong only where they diverge."""
    codes = [each.code for each in sources if each.derive(has_warps) and not is_compat(each.path)]
    return any(map(_OF_THE_HARDWARE.search, codes)) or any("else" in each and _SYNCED.search(each) for each in codes)


def _compile(unit: ParsedUnit, context: Context) -> list[CompiledKernel]:
    def locate(location: Location) -> Location | None:
        path = os.path.relpath(location.path, context.tree.root)
        return Location(path, location.line) if path in context.tree.paths and not is_compat(path) else None

    if not _is_worth_compiling(context.visible_from(unit.path)):
        return []
    ir = device_ir(replace(unit.parser, target="gfx90a"), context.tree.root / unit.path, WARP_FUNCTIONS)
    module = Module(ir or "")
    kernels = (CompiledKernel(module, each, locate) for each in module.functions.values() if each.is_kernel)
    return [each for each in kernels if each.location]


def compiled_kernels(unit: ParsedUnit, context: Context) -> list[CompiledKernel]:
    """None for a file that does not compile yet."""
    return context.once(("compiled kernels", unit.path), lambda: _compile(unit, context))
