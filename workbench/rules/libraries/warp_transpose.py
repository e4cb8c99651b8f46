import re
from dataclasses import replace

from workbench.catalog.headers import HIPCUB, is_cub_header
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import provide_header
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit import supplies
from workbench.toolkit.contents import CUB_ONE_WARP

_OF_ROCPRIM = re.compile(r"rocprim::block_(?:load|store)<.*warp_transpose")
_OF_ONE_WARP = re.compile(r"rocprim::block_(?:load|store)<.*, 32, \d+, [\w:]*warp_transpose")
_KERNEL = """
#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
using Load = hipcub::BlockLoad<int, {}, 4, hipcub::BLOCK_LOAD_WARP_TRANSPOSE>;
__global__ void first(int *cells) {{
  __shared__ Load::TempStorage storage;{}
  int own[4];
  Load(storage).Load(cells, own), *cells = own[{}];
}}
"""


class WarpTranspose(Rule):
    name = "warp-transpose"
    title = "CUB's loads and stores by warp, in a small block"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "hipCUB transposes by the wavefront, so it refuses a block that is no multiple of 64 threads. In a block "
        "of one warp, transposing by the block is the same."
    )
    examples = (
        Failure(
            "A block of one warp",
            _KERNEL.format(32, " // <- here", 0),
            becomes='#include "hip_compat/cub_one_warp.h"',
            needs=HIPCUB,
        ),
        Failure("A block of two warps, with another error", _KERNEL.format(64, "", "item"), needs=HIPCUB),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        is_about_size = "multiple of hardware warpsize" in error.message or "storage_type" in error.message
        if not (is_about_size and error.location and _OF_ROCPRIM.search(error.diagnostic.full_text)):
            return None
        source = context.tree.get(error.unit or error.location.path)
        fix = _fix(source, context) if source and _OF_ONE_WARP.search(error.diagnostic.full_text) else None
        advice = "" if fix else "Take BLOCK_LOAD_TRANSPOSE or BLOCK_STORE_TRANSPOSE, with a barrier before each reuse."
        message = "hipCUB cannot transpose by warp in a block of this size"
        return self.finding(error.location, message, fix, advice=advice, subject="transpose")


def _fix(source: SourceFile, context: Context) -> Fix:
    """Through CUB's shims where there are any, so that no other file has to read hipCUB."""
    fix, folder = provide_header(source, CUB_ONE_WARP, context), context.compat.folder(source.path)
    includes = (each.header for other in context.visible_from(source.path) for each in other.includes)
    headers = sorted(set(filter(is_cub_header, includes))) if context.compat.has_stand_ins(source) else []
    lines = (
        supplies.shim_line(folder, each, HIPCUB, f'#include "{"../" * each.count("/")}{CUB_ONE_WARP.file}"')
        for each in headers
    )
    return replace(fix, supplies=(supplies.own_header(folder, CUB_ONE_WARP.file), *lines)) if headers else fix
