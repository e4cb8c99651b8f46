"""A project's kernels, each with all that it calls, and what they say about the width of a warp."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

from workbench.cxx.call_graph import CallGraph, Definition, SourceRange, definitions_of
from workbench.cxx.includes import reach
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile
from workbench.cxx.warps import assumptions
from workbench.cxx.warps.assumptions import Assumption
from workbench.cxx.warps.uses import WarpUses
from workbench.model import Location

R = TypeVar("R", bound=SourceRange)


@dataclass(frozen=True, eq=False)
class Kernel:
    """Or a function that no kernel in sight calls."""

    analysis: "WarpAnalysis"
    entry: Definition
    definitions: list[Definition]
    launchers: list[Definition]

    def uses(self, kind: Callable[[WarpUses], Iterable[R]]) -> list[R]:
        return [use for definition in self.definitions for use in kind(self.analysis.uses[definition])]

    @cached_property
    def widths(self) -> list[SourceRange]:
        return self.uses(lambda uses: uses.widths)

    @cached_property
    def host_widths(self) -> list[SourceRange]:
        return [use for host in self.launchers for use in self.analysis.uses[host].host_widths]

    @cached_property
    def shuffling(self) -> set[str]:
        """What shuffles with no width of its own."""
        calls = self.uses(lambda uses: uses.shuffles + [each for each in uses.synced if len(uses.arguments(each)) == 3])
        return {name for call in calls for name in (call.text, call.definition.name)}

    def counting_by(self, width: int) -> list[Assumption]:
        found = (
            use
            for definition in self.definitions
            for use in (
                *assumptions.trees(definition, width, self.shuffling),
                *assumptions.lane_numbers(definition, width),
            )
            if definition.function or "(" in definition.code
        )
        return [use for use in found if not self.analysis.preprocessor.is_nvidia_only(use.definition.source, use.start)]

    @cached_property
    def assumptions_of_32(self) -> list[Assumption]:
        searches = (
            assumptions.first_warp_tests,
            assumptions.fixed_shapes,
            assumptions.lane_sized,
            assumptions.warp_counts,
        )
        return self.counting_by(32) + [
            found for search in searches for each in self.definitions if each.function for found in search(each)
        ]

    @cached_property
    def launches_for_32(self) -> list[Assumption]:
        """Where the host asks for the width, 17 warps of 64 lanes are too many for a block."""
        least = 17 if self.host_widths else 32
        return [use for host in self.launchers for use in assumptions.launch_shapes(host, least)]

    @cached_property
    def is_cuda(self) -> bool:
        return self.analysis.is_cuda(self.entry.source)

    @cached_property
    def is_written_for_amd(self) -> bool:
        if any(self.analysis.uses[definition].is_written_for_amd for definition in self.definitions):
            return True
        return not self.is_cuda and bool(self.counting_by(64))


class WarpAnalysis:
    def __init__(
        self,
        sources: list[SourceFile],
        preprocessor: Preprocessor,
        is_cuda: Callable[[SourceFile], bool],
    ) -> None:
        """CUDA may count on 32 lanes without showing it."""
        self.is_cuda = is_cuda
        self.preprocessor = preprocessor
        self.definitions = [definition for source in sources for definition in definitions_of(source, preprocessor)]
        self.uses = {definition: WarpUses(definition, preprocessor) for definition in self.definitions}
        self._using_warps = {definition for definition in self.definitions if self.uses[definition].has_any}
        self.kernels = list(self._kernels(CallGraph(self.definitions, preprocessor))) if self._using_warps else []

    def _kernels(self, calls: CallGraph) -> Iterator[Kernel]:
        @cache
        def called_by(definition: Definition) -> list[Definition]:
            return [each for each in calls.used_by(definition) if not each.is_kernel]

        callers = set(
            reach(self._using_warps, lambda definition: [] if definition.is_kernel else calls.users_of(definition))
        )
        launched = {each for host in self._using_warps for each in calls.used_by(host) if each.is_kernel}
        for entry in self.definitions:
            if (entry in callers or entry in launched) and entry.is_kernel:
                yield Kernel(self, entry, reach([entry], called_by), calls.users_of(entry))
            elif entry in callers and not calls.users_of(entry):
                is_host = entry.function and (
                    entry.name == "main" or any(each.is_kernel for each in calls.used_by(entry))
                )
                if not is_host:
                    yield Kernel(self, entry, reach([entry], called_by), [])

    @cached_property
    def _components(self) -> dict[Kernel, list[Kernel]]:
        using_warps = {
            each: [definition for definition in (*each.definitions, *each.launchers) if definition in self._using_warps]
            for each in self.kernels
        }
        users = defaultdict(list)
        for kernel, definitions in using_warps.items():
            for definition in definitions:
                users[definition].append(kernel)
        components: dict[Kernel, list[Kernel]] = {}
        for kernel in self.kernels:
            if kernel not in components:
                component = reach(
                    [kernel],
                    lambda one: [other for definition in using_warps[one] for other in users.pop(definition, [])],
                )
                components |= dict.fromkeys(component, component)
        return components

    def kernel_at(self, location: Location | None) -> Kernel | None:
        for kernel in self.kernels if location else ():
            source, entry = kernel.entry.source, kernel.entry
            lines = range(source.location(entry.start).line, source.location(entry.end - 1).line + 1)
            if location and source.path == location.path and location.line in lines:
                return kernel
        return None

    def sharing_code_with(self, kernel: Kernel) -> list[Kernel]:
        """What must be converted together."""
        return self._components[kernel]
