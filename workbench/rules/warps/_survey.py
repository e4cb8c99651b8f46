"""A project's kernels, each with all that it calls, and what they say about the width of a warp."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from workbench.model import Style
from workbench.projects.kinds import project_above
from workbench.rules.context import Context
from workbench.rules.warps import _evidence as evidence
from workbench.rules.warps._marks import ABOUT_WARPS, Marks
from workbench.rules.warps._pieces import Mark, Piece, Uses, pieces_of
from workbench.source.includes import reach
from workbench.source.tokens import SourceFile
from workbench.source.tree import SOURCE_SUFFIXES, is_compat, is_inside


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
        uses = Uses(self.pieces, context)
        used = {piece: uses.by(piece) for piece in self.pieces}
        launchers = defaultdict(list)
        for host, others in used.items():
            for kernel in (each for each in others if each.is_kernel):
                launchers[kernel].append(host)
        self.used = {piece: [each for each in others if not each.is_kernel] for piece, others in used.items()}
        called = {each for others in self.used.values() for each in others}
        self._telling = {piece for piece in self.pieces if self.marks[piece].is_telling}
        self.kernels = []
        for entry in self.pieces:
            is_host = entry.function is not None and (
                entry.name == "main" or any(each.is_kernel for each in used[entry])
            )
            if entry.is_kernel or not (entry in called or is_host):
                pieces = reach([entry], self.used.__getitem__)
                if not self._telling.isdisjoint([*pieces, *launchers[entry]]):
                    self.kernels.append(Kernel(self, entry, pieces, launchers[entry]))

    def is_cuda(self, source: SourceFile) -> bool:
        """CUDA promises 32 lanes, so its code may count on them without showing it."""
        context = self.context
        if context.style is Style.CONVERT:
            return not source.path.endswith(".hip")
        visible = partial(context.graph.closure, [source.path])
        return context.once(
            ("is CUDA", source.path), lambda: not any(map(context.renames_in_place, context.sources(visible())))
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


def survey_around(source: SourceFile, context: Context, known: Mapping[str, int] | None = None) -> Survey | None:
    """Of the file's project. None where the file has nothing to do with warps."""

    def is_about_warps(each: SourceFile) -> bool:
        return context.once(("about warps", each.path), lambda: ABOUT_WARPS.search(each.text) is not None)

    if not any(map(is_about_warps, context.sources(context.graph.closure([source.path])))):
        return None
    project = project_above(context.tree, source.path)
    folder = project.folder if project and is_inside(project.folder, context.scope) else context.scope

    def make() -> Survey:
        own = sorted(
            path
            for path in context.tree.paths
            if is_inside(path, folder)
            and path.endswith(SOURCE_SUFFIXES)
            and not (is_compat(path) or context.policy.excludes(path))
        )
        sources = context.sources(context.graph.closure(own))
        telling = [each.path for each in sources if is_about_warps(each)]
        wanted = {
            *context.graph.dependents(telling),
            *(each.path for each in sources if re.search(r"<<<|GGL", each.text)),
        }
        paths = context.graph.closure(each.path for each in sources if each.path in wanted)
        # A library that the project carries along keeps its own counsel.
        mine = [path for path in paths if not context.policy.is_others(path)]
        return Survey(context.sources(mine), context, known or {})

    return context.once(("warps", folder, tuple(sorted((known or {}).items()))), make)
