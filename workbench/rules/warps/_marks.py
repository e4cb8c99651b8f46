"""The places in one function or macro that take their width from the hardware, or need a warp function."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from workbench.compat.contents import WARP_FUNCTION, WARP_GROUP
from workbench.cxx.definitions import is_declared_at, is_member
from workbench.cxx.tokens import SourceFile, word
from workbench.rules.api.context import Context
from workbench.rules.api.divergences import KNOWS_OF_AMD
from workbench.rules.warps._pieces import Mark, Piece

# Each starts with plain letters, so that the search can skip ahead.
_ABOUT_WARPS = tuple(
    map(
        re.compile,
        (
            r"arp(?:Size(?<=[wW]arpSize)|(?<=Warp)[RSLE])",
            rf"__(?:shfl|ballot|any\b|all\b|lane_id|{WARP_FUNCTION.removeprefix('__')})",
            "WARP_THREADS",
            *WARP_GROUP.split("|", 2),
        ),
    )
)
_PRINTS = re.compile(r"printf|\bc(?:out|err)\b|\bLOG")
# Where the width stands among each class's template arguments.
_LIBRARY_WIDTH = {"WarpReduce": 1, "WarpScan": 1, "WarpExchange": 2, "WarpMergeSort": 2, "WarpLoad": 3, "WarpStore": 3}
_WIDE = (
    r"[_CH0](?<!\w.)(?:_AMDGCN_WAVEFRONT_SIZE_*|10_WARP_SIZE|IPCUB_\w*WARP_THREADS|_builtin_amdgcn_\w+"
    r"|[xX][fF]{16}\w*)\b"
)


def is_about_warps(text: str) -> bool:
    return any(pattern.search(text) for pattern in _ABOUT_WARPS)


@lru_cache(maxsize=2**14)
def _names_a_width(name: str) -> bool:
    return re.search(r"(?i)(warp|wave)\w*(size|width|lanes|threads)|lanes", name) is not None


def has_warps(source: SourceFile) -> bool:
    return is_about_warps(source.text)


class Marks:
    def __init__(self, piece: Piece, context: Context) -> None:
        self.piece = piece
        self._context = context
        self.is_telling = piece.source.derive(has_warps) and is_about_warps(piece.code)

    def _find(self, pattern: str, *clues: str) -> Iterator[Mark]:
        """Each match has one of the clues, which are far quicker to look for."""
        is_worthwhile = self.is_telling and any(clue in self.piece.code for clue in clues)
        for match in self.piece.find(pattern) if is_worthwhile else ():
            if not self._context.is_nvidia_only(self.piece.source, match.start()):
                yield Mark(self.piece, *match.span())

    def _calls(self, names: str) -> Iterator[Mark]:
        """`names` is a pattern for what follows their two underscores."""
        for mark in self._find(rf"{word('__')}(?:{names})(?=\s*\()", "__"):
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
            for mark in self._find(
                r"\b(?:warpSize\b|CUB_PTX_WARP_THREADS\b|__lane_id\s*\(\s*\)(?!\s*(?:% 32|& 31)))",
                "warpSize",
                "WARP_THREADS",
                "__lane_id",
            )
            if not is_member(source, mark.start)
        ]
        is_own = any(is_declared_at(source, mark.start, mark.end) for mark in found)
        return [] if is_own or self.piece.constants.named("warpSize", self.piece.function) else found

    @cached_property
    def host_widths(self) -> list[Mark]:
        members = self._find(
            r"\b\w+(?:\[\w+\]|\(\s*\)|(?:\.|->|::)\w+)*(?:\.|->)warpSize\b(?!\s*=[^=])", ".warpSize", ">warpSize"
        )
        queries = self._find(
            r"&\s*\w+\s*,\s*(?:cudaDevAttr|hipDeviceAttribute)WarpSize\b(?![^;]*;\s*\w+ = 32;)", "WarpSize"
        )
        return [*(mark for mark in members if not _PRINTS.search(mark.before)), *queries]

    @cached_property
    def shuffles(self) -> list[Mark]:
        """Of the old kind, without a width."""
        return [call for call in self._calls(r"shfl(?:_up|_down|_xor)?") if len(self.arguments(call)) == 2]

    @cached_property
    def votes(self) -> list[Mark]:
        return list(self._calls(r"ballot|any|all"))

    @cached_property
    def synced(self) -> list[Mark]:
        return list(self._calls(WARP_FUNCTION.removeprefix("__")))

    @cached_property
    def groups(self) -> list[Mark]:
        return list(self._find(rf"\b(?:{WARP_GROUP})\b", "tile", "coalesced_"))

    @cached_property
    def library_types(self) -> list[Mark]:
        """Up to the closing bracket, with what it lacks before a width as the remark."""
        found = []
        for mark in self._find(rf"\b(?:{'|'.join(_LIBRARY_WIDTH)})\s*<(?:[^<>;]|<[^<>;]*>)*(?=>)", "Warp"):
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
        names = filter(_names_a_width, piece.words)
        if any(not context.is_nvidia_only(piece.source, each.start()) for each in piece.find(_WIDE)) or any(
            piece.value(name) == 64 and "per" not in name.lower() for name in names
        ):
            return True
        around = (branch for mark in self.widths for branch in context.branches_around(piece.source, mark.start))
        return any(KNOWS_OF_AMD.search(branch.opening.argument) for branch in around)
