"""A project's kernels, each with all that it calls, and what they say about the width of a warp."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from workbench.buildsys.kinds import project_at
from workbench.cxx.constants import Constant
from workbench.cxx.includes import reach
from workbench.cxx.tokens import SourceFile
from workbench.model import Style
from workbench.rules.api.context import Context
from workbench.rules.warps import _evidence as evidence
from workbench.rules.warps._marks import Marks, has_warps
from workbench.rules.warps._pieces import Mark, Piece, Uses, pieces_of
from workbench.text.paths import SOURCE_SUFFIXES, is_compat


@dataclass(frozen=True, eq=False)
class Kernel:
    """Or a function that no kernel in sight calls."""

    survey: "Survey"
    entry: Piece
    pieces: list[Piece]
    launchers: list[Piece]

    def marks(self, kind: Callable[[Marks], Iterable[Mark]]) -> list[Mark]:
        return [mark for piece in self.pieces for mark in kind(self.survey.marks[piece])]

    @cached_property
    def widths(self) -> list[Mark]:
        return self.marks(lambda marks: marks.widths)

    @cached_property
    def host_widths(self) -> list[Mark]:
        return [mark for host in self.launchers for mark in self.survey.marks[host].host_widths]

    @cached_property
    def shuffling(self) -> set[str]:
        """What shuffles with no width of its own."""
        calls = self.marks(
            lambda marks: marks.shuffles + [each for each in marks.synced if len(marks.arguments(each)) == 3]
        )
        return {name for call in calls for name in (call.text, call.piece.name)}

    def counting_by(self, width: int) -> list[Mark]:
        found = (
            mark
            for piece in self.pieces
            for mark in (*evidence.trees(piece, width, self.shuffling), *evidence.lane_numbers(piece, width))
            if piece.function or "(" in piece.code
        )
        return [mark for mark in found if not self.survey.context.is_nvidia_only(mark.piece.source, mark.start)]

    @cached_property
    def signs_of_32(self) -> list[Mark]:
        signs = (evidence.first_warp_tests, evidence.fixed_shapes, evidence.lane_sized, evidence.warp_counts)
        return self.counting_by(32) + [
            mark for sign in signs for each in self.pieces if each.function for mark in sign(each)
        ]

    @cached_property
    def launches_for_32(self) -> list[Mark]:
        return [mark for host in self.launchers for mark in evidence.launch_shapes(host, self.entry.name)]

    @cached_property
    def is_cuda(self) -> bool:
        return self.survey.is_cuda(self.entry.source)

    @cached_property
    def is_written_for_amd(self) -> bool:
        if any(self.survey.marks[piece].is_written_for_amd for piece in self.pieces):
            return True
        return not self.is_cuda and bool(self.counting_by(64))


class Survey:
    def __init__(self, sources: list[SourceFile], context: Context, known: Mapping[str, int]) -> None:
        self.context = context
        self.pieces = [piece for source in sources for piece in pieces_of(source, context, known)]
        self.marks = {piece: Marks(piece, context) for piece in self.pieces}
        self._telling = {piece for piece in self.pieces if self.marks[piece].is_telling}
        self.kernels = list(self._kernels(Uses(self.pieces, context))) if self._telling else []

    def _kernels(self, uses: Uses) -> Iterator[Kernel]:
        @cache
        def called_by(piece: Piece) -> list[Piece]:
            return [each for each in uses.by(piece) if not each.is_kernel]

        leading_there = set(reach(self._telling, lambda piece: [] if piece.is_kernel else uses.of(piece)))
        launched = {each for host in self._telling for each in uses.by(host) if each.is_kernel}
        for entry in self.pieces:
            if entry.is_kernel and (entry in leading_there or entry in launched):
                yield Kernel(self, entry, reach([entry], called_by), uses.of(entry))
            elif entry in leading_there and not uses.of(entry):
                is_host = entry.function and (entry.name == "main" or any(each.is_kernel for each in uses.by(entry)))
                if not is_host:
                    yield Kernel(self, entry, reach([entry], called_by), [])

    def is_cuda(self, source: SourceFile) -> bool:
        """CUDA promises 32 lanes, so its code may count on them without showing it."""
        context = self.context
        if context.style is Style.CONVERT:
            return not source.path.endswith(".hip")
        return context.once(
            ("is CUDA", source.path), lambda: not any(map(context.renames_in_place, context.visible_from(source.path)))
        )

    @cached_property
    def _families(self) -> dict[Kernel, list[Kernel]]:
        telling = {
            each: [piece for piece in (*each.pieces, *each.launchers) if piece in self._telling]
            for each in self.kernels
        }
        users = defaultdict(list)
        for kernel, pieces in telling.items():
            for piece in pieces:
                users[piece].append(kernel)
        families: dict[Kernel, list[Kernel]] = {}
        for kernel in self.kernels:
            if kernel not in families:
                family = reach(
                    [kernel], lambda one: [other for piece in telling[one] for other in users.pop(piece, [])]
                )
                families |= dict.fromkeys(family, family)
        return families

    def sharing_code_with(self, kernel: Kernel) -> list[Kernel]:
        """What must be converted together."""
        return self._families[kernel]


def survey_of(folder: str, context: Context, known: Mapping[str, int] | None = None) -> Survey:
    """Of the project in that folder."""

    def make() -> Survey:
        sources = context.sources(context.graph.closure(_files_of(folder, context)))
        telling = [each.path for each in sources if each.derive(has_warps)]
        includers = defaultdict(list)
        for each in sources if telling else ():
            for included in context.graph.included_by(each.path):
                includers[included].append(each.path)
        wanted = set(reach(telling, includers.__getitem__))
        chosen = (each.path for each in sources if telling and (each.path in wanted or each.has_any("<<<", "GGL")))
        return _survey(context.graph.closure(chosen), context, known or {})

    return context.once(("warps", folder, tuple(sorted((known or {}).items()))), make)


def _files_of(folder: str, context: Context) -> list[str]:
    """With those of the projects inside it. A folder that is no project takes only those that use its warp code."""
    under = context.tree.under(folder, SOURCE_SUFFIXES)
    homes = {path: context.home_of(path) for path in under if not (is_compat(path) or context.policy.excludes(path))}
    own = [path for path, home in homes.items() if home == folder]
    if len(own) == len(homes) or project_at(context.tree, folder):
        return list(homes)
    telling = (each.path for each in context.sources(context.graph.closure(own)) if each.derive(has_warps))
    shared = (path for path in telling if context.home_of(path) == folder)
    users = {folder, *map(homes.get, context.graph.dependents(shared))}
    return [path for path, home in homes.items() if home in users]


def unknown_constants(path: str, context: Context) -> set[Constant]:
    """Those that the kernels in sight of a file use, and that tokens cannot work out."""
    if not any(each.derive(has_warps) for each in context.visible_from(path)):
        return set()
    kernels = _survey(context.graph.closure([path]), context, {}).kernels
    pieces = {piece for kernel in kernels for piece in (*kernel.pieces, *kernel.launchers)}
    return {constant for piece in pieces for constant in piece.unknown_constants()}


def _survey(paths: list[str], context: Context, known: Mapping[str, int]) -> Survey:
    """A library that the project carries along keeps its own counsel."""
    return Survey(context.sources(path for path in paths if not context.policy.is_others(path)), context, known)
