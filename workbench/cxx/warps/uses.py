"""Where one function or macro takes its width from the hardware, or needs a warp function."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from workbench.catalog.warps import MATRIX_FUNCTION, TENSOR_CORES_HEADER, WARP_FUNCTION, WARP_GROUP
from workbench.cxx.call_graph import Definition, SourceRange
from workbench.cxx.conditions import MENTIONS_AMD, NVCC_MACROS, Branch, branches_around, evaluate
from workbench.cxx.definitions import is_declared_at, is_member
from workbench.cxx.macros import macros_of
from workbench.cxx.nvcc_conditionals import NVCC_MACRO
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile, word

# Each starts with plain letters, so that the search can skip ahead.
_ABOUT_WARPS = tuple(
    map(
        re.compile,
        (
            r"arp(?:Size(?<=[wW]arpSize)|(?<=Warp)[RSLE])",
            rf"__(?:shfl|ballot|any\b|all\b|lane_id|{WARP_FUNCTION.removeprefix('__')})",
            "WARP_THREADS",
            "_sync(?:(?<=matrix_sync)|(?<=mma_sync))",
            *WARP_GROUP.split("|", 2),
        ),
    )
)
_PRINTS = re.compile(r"printf|\bc(?:out|err)\b|\bLOG")
# Where the width stands among each class's template arguments.
_LIBRARY_WIDTH = {"WarpReduce": 1, "WarpScan": 1, "WarpExchange": 2, "WarpMergeSort": 2, "WarpLoad": 3, "WarpStore": 3}
_WIDE = (
    r"[_CH](?<!\w.)(?:_AMDGCN_WAVEFRONT_SIZE_*|10_WARP_SIZE|IPCUB_\w*WARP_THREADS|_builtin_amdgcn_\w+)\b"
    # Wide integers have such literals too, so it must be a warp function's mask, or be named as the lanes'.
    r"|(?:_sync\s*\(|__syncwarp\s*\(|(?i:lane|warp|wave|full_?mask)\w*[\s=]|__ballot[^;]*?)[\s(]*0[xX][fF]{16}"
)


def _may_be_wide(source: SourceFile) -> bool:
    vocabulary = source.vocabulary.lower()
    return any(each in vocabulary for each in ("amdgcn", "10_warp_size", "warp_threads", "f" * 16))


def _follows_nvcc(branch: Branch) -> bool:
    """Its test only lets hipcc into code that was written for nvcc."""
    return bool(NVCC_MACRO.search(branch.opening.argument)) and evaluate(branch.condition, NVCC_MACROS) is not False


def _patterns_in(source: SourceFile) -> list[re.Pattern[str]]:
    return [pattern for pattern in _ABOUT_WARPS if pattern.search(source.vocabulary)]


def _warp_offsets(source: SourceFile) -> list[int]:
    return sorted(each.start() for pattern in source.derive(_patterns_in) for each in pattern.finditer(source.code))


@lru_cache(maxsize=2**14)
def _names_a_width(name: str) -> bool:
    return re.search(r"(?i)(warp|wave)\w*(size|width|lanes|threads)|lanes", name) is not None


def has_warps(source: SourceFile) -> bool:
    return bool(source.derive(_patterns_in))


def includes_wmma(source: SourceFile, preprocessor: Preprocessor) -> bool:
    """CUDA's, or the port's. rocWMMA has the same names."""
    headers = (each.header for other in preprocessor.visible_from(source.path) for each in other.includes)
    return any(each.rpartition("/")[2] in ("mma.h", TENSOR_CORES_HEADER) for each in headers)


@dataclass(frozen=True)
class LibraryType(SourceRange):
    """One of CUB's warp classes with no width, up to its closing bracket."""

    defaults: str  # the template arguments that must be spelled out before a width can follow


class WarpUses:
    def __init__(self, definition: Definition, preprocessor: Preprocessor) -> None:
        self.definition = definition
        self._preprocessor = preprocessor
        offsets = definition.source.derive(_warp_offsets)
        self.has_any = bisect_left(offsets, definition.start) < bisect_left(offsets, definition.end)

    def _find(self, pattern: str, *keywords: str) -> Iterator[SourceRange]:
        """Each match has one of the keywords, which are far quicker to look for."""
        is_worthwhile = self.has_any and any(map(self.definition.code.__contains__, keywords))
        for match in self.definition.find(pattern) if is_worthwhile else ():
            if not self._preprocessor.is_nvidia_only(self.definition.source, match.start()):
                yield SourceRange(self.definition, *match.span())

    def _calls(self, names: str) -> Iterator[SourceRange]:
        """`names` is a pattern for what follows their two underscores."""
        for use in self._find(rf"{word('__')}(?:{names})(?=\s*\()", "__"):
            source = self.definition.source
            if not (is_member(source, use.start) or is_declared_at(source, use.start, use.end)):
                yield use

    def arguments(self, call: SourceRange) -> list[str]:
        return self.definition.arguments(self.definition.source.code.index("(", call.end))

    @cached_property
    def widths(self) -> list[SourceRange]:
        """In device code."""
        source = self.definition.source
        found = [
            use
            for use in self._find(
                r"\b(?:warpSize\b|CUB_PTX_WARP_THREADS\b|__lane_id\s*\(\s*\)(?!\s*(?:% 32|& 31)))",
                "warpSize",
                "WARP_THREADS",
                "__lane_id",
            )
            if not is_member(source, use.start)
        ]
        is_own = any(is_declared_at(source, use.start, use.end) for use in found)
        return [] if is_own or self.definition.constants.named("warpSize", self.definition.function) else found

    @cached_property
    def host_widths(self) -> list[SourceRange]:
        members = self._find(
            r"\b\w+(?:\[\w+\]|\(\s*\)|(?:\.|->|::)\w+)*(?:\.|->)warpSize\b(?!\s*=[^=])", ".warpSize", ">warpSize"
        )
        queries = self._find(
            r"&\s*\w+\s*,\s*(?:cudaDevAttr|hipDeviceAttribute)WarpSize\b(?![^;]*;\s*\w+ = 32;)", "WarpSize"
        )
        return [*(use for use in members if not _PRINTS.search(use.before)), *queries]

    @cached_property
    def shuffles(self) -> list[SourceRange]:
        """Of the old kind, without a width."""
        calls = self._calls(r"shfl(?:_up|_down|_xor)?")
        return [call for call in calls if len(self.arguments(call)) == 2 and not self._is_own_macro(call)]

    def _is_own_macro(self, call: SourceRange) -> bool:
        """Then it is what the macro says, and that is looked at where it is defined."""
        sources = (
            each for each in self._preprocessor.visible_from(self.definition.source.path) if call.text in each.text
        )
        macros = ((source, at) for source in sources for at, macro in macros_of(source) if macro.name == call.text)
        return any(not self._preprocessor.is_dead_on_amd(source, at.start) for source, at in macros)

    @cached_property
    def votes(self) -> list[SourceRange]:
        return [call for call in self._calls(r"ballot|any|all") if not self._is_own_macro(call)]

    @cached_property
    def synced(self) -> list[SourceRange]:
        return list(self._calls(WARP_FUNCTION.removeprefix("__")))

    @cached_property
    def matrices(self) -> list[SourceRange]:
        """Calls of nvcuda::wmma."""
        calls = list(self._find(rf"\b(?:{MATRIX_FUNCTION})(?=\s*\()", "_sync"))
        return calls if calls and includes_wmma(self.definition.source, self._preprocessor) else []

    @cached_property
    def groups(self) -> list[SourceRange]:
        return list(self._find(rf"\b(?:{WARP_GROUP})\b", "tile", "coalesced_"))

    @cached_property
    def library_types(self) -> list[LibraryType]:
        found = []
        for use in self._find(rf"\b(?:{'|'.join(_LIBRARY_WIDTH)})\s*<(?:[^<>;]|<[^<>;]*>)*(?=>)", "Warp"):
            name, _, arguments = use.text.partition("<")
            missing = _LIBRARY_WIDTH[name.strip()] - len(re.sub(r"<[^<>]*>", "", arguments).split(","))
            scope = re.search(r"\b(\w*cub::)\Z", use.before)
            if missing in (0, 1) and (
                scope or re.search(r"using namespace (?:hip)?cub\b", self.definition.source.code)
            ):
                default = f", {scope[1] if scope else ''}WARP_{name.strip()[4:].upper()}_DIRECT" * missing
                found.append(LibraryType(self.definition, use.start, use.end, default))
        return found

    @cached_property
    def is_written_for_amd(self) -> bool:
        """Whether someone has thought of 64 lanes here already."""
        definition, preprocessor = self.definition, self._preprocessor
        names = filter(_names_a_width, definition.words)
        wide = definition.find(_WIDE) if definition.source.derive(_may_be_wide) else ()
        if any(not preprocessor.is_nvidia_only(definition.source, each.start()) for each in wide):
            return True
        if any(definition.value(name) == 64 and "per" not in name.lower() for name in names):
            return True
        around = (branch for use in self.widths for branch in branches_around(definition.source, use.start))
        return any(MENTIONS_AMD.search(branch.opening.argument) and not _follows_nvcc(branch) for branch in around)
