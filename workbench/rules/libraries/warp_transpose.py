import re

from workbench.catalog.headers import HIPCUB, is_cub_header
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit import supplies

_TITLE = "Transpose CUB's loads and stores by the block in the AMD build"
_ALGORITHM = re.compile(r"\b(BLOCK_(?:LOAD|STORE))_WARP_TRANSPOSE(?:_TIMESLICED)?\b")
_OF_ROCPRIM = re.compile(r"rocprim::block_(?:load|store)<.*warp_transpose")
_KERNEL = """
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
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "hipCUB transposes by the wavefront, so it refuses a block that is no multiple of 64 threads. Transposing by "
        "the block gives each thread the same items."
    )
    examples = (
        Failure(
            "A block of one warp",
            _KERNEL.format(32, " // <- here", 0),
            becomes="hipcub::BLOCK_LOAD_TRANSPOSE>",
            needs=HIPCUB,
        ),
        Failure("A block of two warps, with another error", _KERNEL.format(64, "", "item"), needs=HIPCUB),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        is_about_size = "multiple of hardware warpsize" in error.message or "storage_type" in error.message
        if not (is_about_size and error.location and _OF_ROCPRIM.search(error.diagnostic.full_text)):
            return None
        sources = context.visible_from(error.unit or error.location.path)
        uses = [(source, use) for source in sources for use in _ALGORITHM.finditer(source.code)]
        edits = (
            source.edit(*use.span(), f"{use[1]}_TRANSPOSE")
            for source, use in uses
            if not context.compat.has_stand_ins(source)
        )
        # In each shim, after hipCUB has declared both names.
        headers = {each.header for source in sources for each in source.includes if is_cub_header(each.header)}
        lines = {supplies.alias_line(use[0], f"{use[1]}_TRANSPOSE") for _, use in uses}
        folder = context.compat.folder(error.location.path)
        shims = (
            supplies.shim_line(folder, header, HIPCUB, line) for header in sorted(headers) for line in sorted(lines)
        )
        look_at = "It needs barriers, so every thread of the block must make the call, as CUB asks anyway."
        fix = Fix(_TITLE, Safety.REVIEW, tuple(edits), tuple(shims), look_at)
        message = "hipCUB cannot transpose by warp in a block of this size"
        return self.finding(error.location, message, fix if fix.paths else None, subject="transpose")
