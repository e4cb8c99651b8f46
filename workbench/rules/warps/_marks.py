"""The places in one function or macro that take their width from the hardware, or need a warp function."""

import re
from collections.abc import Iterator
from functools import cached_property

from workbench.compat.contents import WARP_FUNCTION, WARP_GROUP
from workbench.rules.context import Context
from workbench.rules.divergences import KNOWS_OF_AMD
from workbench.rules.warps._pieces import Mark, Piece
from workbench.source.definitions import is_declared_at, is_member

ABOUT_WARPS = re.compile(
    rf"[wW]arpSize|__shfl|__ballot|__an[y]\b|__all\b|__lane_id|Warp[RSLE]|WARP_THREADS|{WARP_FUNCTION}|{WARP_GROUP}"
)
_PRINTS = re.compile(r"printf|\bc(?:out|err)\b|\bLOG")
# Where the width stands among each class's template arguments.
_LIBRARY_WIDTH = {"WarpReduce": 1, "WarpScan": 1, "WarpExchange": 2, "WarpMergeSort": 2, "WarpLoad": 3, "WarpStore": 3}
_WIDE = r"\b(?:__AMDGCN_WAVEFRONT_SIZE_*|C10_WARP_SIZE|HIPCUB_\w*WARP_THREADS|__builtin_amdgcn_\w+|0[xX][fF]{16}\w*)\b"


class Marks:
    def __init__(self, piece: Piece, context: Context) -> None:
        self.piece = piece
        self._context = context
        self.is_telling = ABOUT_WARPS.search(piece.code) is not None

    def _find(self, pattern: str) -> Iterator[Mark]:
        for match in self.piece.find(pattern) if self.is_telling else ():
            if not self._context.is_nvidia_only(self.piece.source, match.start()):
                yield Mark(self.piece, *match.span())

    def _calls(self, names: str) -> Iterator[Mark]:
        for mark in self._find(rf"\b(?:{names})(?=\s*\()"):
            source = self.piece.source
            if not (is_member(source, mark.start) or is_declared_at(source, mark.start, mark.end)):
                yield mark

    def arguments(self, call: Mark) -> list[str]:
        return self.piece.arguments(self.piece.source.code.index("(", call.end))

    @cached_property
    def widths(self) -> list[Mark]:
        """In device code."""
        source = self.piece.source
        found = [
            mark
            for mark in self._find(r"\b(?:warpSize\b|CUB_PTX_WARP_THREADS\b|__lane_id\s*\(\s*\)(?!\s*(?:% 32|& 31)))")
            if not is_member(source, mark.start)
        ]
        is_own = any(is_declared_at(source, mark.start, mark.end) for mark in found)
        return [] if is_own or self.piece.constants.named("warpSize", self.piece.function) else found

    @cached_property
    def host_widths(self) -> list[Mark]:
        members = self._find(r"\b\w+(?:\[\w+\]|\(\s*\)|(?:\.|->|::)\w+)*(?:\.|->)warpSize\b(?!\s*=[^=])")
        queries = self._find(r"&\s*\w+\s*,\s*(?:cudaDevAttr|hipDeviceAttribute)WarpSize\b(?![^;]*;\s*\w+ = 32;)")
        return [*(mark for mark in members if not _PRINTS.search(mark.before)), *queries]

    @cached_property
    def shuffles(self) -> list[Mark]:
        """Of the old kind, without a width."""
        return [call for call in self._calls(r"__shfl(?:_up|_down|_xor)?") if len(self.arguments(call)) == 2]

    @cached_property
    def votes(self) -> list[Mark]:
        return list(self._calls(r"__ballot|__any|__all"))

    @cached_property
    def synced(self) -> list[Mark]:
        return list(self._calls(WARP_FUNCTION))

    @cached_property
    def groups(self) -> list[Mark]:
        return list(self._find(rf"\b(?:{WARP_GROUP})\b"))

    @cached_property
    def library_types(self) -> list[Mark]:
        """Up to the closing bracket, with what it lacks before a width as the remark."""
        found = []
        for mark in self._find(rf"\b(?:{'|'.join(_LIBRARY_WIDTH)})\s*<(?:[^<>;]|<[^<>;]*>)*(?=>)"):
            name, _, arguments = mark.text.partition("<")
            missing = _LIBRARY_WIDTH[name.strip()] - len(re.sub(r"<[^<>]*>", "", arguments).split(","))
            scope = re.search(r"\b(\w*cub::)\Z", mark.before)
            if missing in (0, 1) and (scope or re.search(r"using namespace (?:hip)?cub\b", self.piece.source.code)):
                default = f", {scope[1] if scope else ''}WARP_{name.strip()[4:].upper()}_DIRECT" * missing
                found.append(Mark(self.piece, mark.start, mark.end, default))
        return found

    @cached_property
    def is_written_for_amd(self) -> bool:
        """Whether someone has thought of 64 lanes here already."""
        piece, context = self.piece, self._context
        names = (word for word in piece.words if re.search(r"(?i)(warp|wave)\w*(size|width|lanes|threads)|lanes", word))
        if any(not context.is_nvidia_only(piece.source, each.start()) for each in piece.find(_WIDE)) or any(
            piece.value(name) == 64 and "per" not in name.lower() for name in names
        ):
            return True
        around = (branch for mark in self.widths for branch in context.branches_around(piece.source, mark.start))
        return any(KNOWS_OF_AMD.search(branch.opening.argument) for branch in around)
