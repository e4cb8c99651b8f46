"""The kernels in the sources, and which of them a run has launched."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from workbench.cxx.functions import function_holding, functions_of
from workbench.cxx.tree import Tree
from workbench.model import Location
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_inside
from workbench.verify.events import LaunchedKernel


@dataclass(frozen=True)
class Kernel:
    """With all instances of a template."""

    name: str
    location: Location | None  # none for a library's
    launches: int


def _defined(tree: Tree, scope: str) -> Iterator[Kernel]:
    paths = (path for path in tree.paths if is_inside(path, scope) and path.endswith(SOURCE_SUFFIXES))
    for source in (tree.get(path) for path in sorted(paths) if not is_compat(path)):
        if source and source.has_any("__global__"):
            for function in functions_of(source):
                if "__global__" in function.head(source):
                    yield Kernel(function.name, Location(source.path, source.location(function.name_at).line), 0)


def all_kernels(launched: Iterable[LaunchedKernel], tree: Tree, scope: str) -> list[Kernel]:
    """Those that ran come first."""
    kernels: dict[tuple[str, Location | None], Kernel] = {}
    for each in launched:
        name = each.name.partition("<")[0]
        earlier = kernels.get((name, each.location))
        kernels[name, each.location] = Kernel(name, each.location, each.launches + (earlier.launches if earlier else 0))
    return [*kernels.values(), *(each for each in _defined(tree, scope) if (each.name, each.location) not in kernels)]


def lines_around(location: Location, tree: Tree) -> range:
    """Of the function that holds it. Optimising leaves many a line without an instruction."""
    source = tree.get(location.path)
    function = source and function_holding(source, max(source.line_span(location.line)[1] - 2, 0))
    if not (source and function):
        return range(location.line, location.line + 1)
    return range(source.location(function.start).line, source.location(function.end).line + 1)


def kernels_holding(location: Location, kernels: Sequence[LaunchedKernel], tree: Tree) -> list[LaunchedKernel]:
    lines = lines_around(location, tree)
    return [each for each in kernels if any(line.path == location.path and line.line in lines for line in each.lines)]
