"""Chooses the files whose kernels are analysed together."""

from collections import defaultdict
from functools import partial

from workbench.cxx.includes import reach
from workbench.cxx.tokens import SourceFile
from workbench.cxx.warps.kernels import WarpAnalysis
from workbench.cxx.warps.uses import has_warps
from workbench.model import Style
from workbench.rules.api.context import Context
from workbench.text.paths import SOURCE_SUFFIXES, is_compat


def analyse_project(folder: str, context: Context) -> WarpAnalysis:
    def make() -> WarpAnalysis:
        sources = context.sources(context.graph.closure(_files_of(folder, context)))
        using_warps = [each.path for each in sources if has_warps(each)]
        includers = defaultdict(list)
        for each in sources if using_warps else ():
            for included in context.graph.included_by(each.path):
                includers[included].append(each.path)
        wanted = set(reach(using_warps, includers.__getitem__))
        chosen = (each.path for each in sources if using_warps and (each.path in wanted or each.has_any("<<<", "GGL")))
        return _analyse(context.graph.closure(chosen), context)

    return context.once(("warps", folder), make)


def _files_of(folder: str, context: Context) -> list[str]:
    """With those of the projects inside it. A folder that is no project takes only those that use its warp code."""
    project_folder = context.build_files.project_folder
    under = context.tree.under(folder, SOURCE_SUFFIXES)
    projects = {path: project_folder(path) for path in under if not (is_compat(path) or context.policy.excludes(path))}
    own = [path for path, project in projects.items() if project == folder]
    if len(own) == len(projects) or context.build_files.is_project(folder):
        return list(projects)
    using_warps = (each.path for each in context.sources(context.graph.closure(own)) if has_warps(each))
    shared = (path for path in using_warps if project_folder(path) == folder)
    users = {folder, *map(projects.get, context.graph.dependents(shared))}
    return [path for path, project in projects.items() if project in users]


def _analyse(paths: list[str], context: Context) -> WarpAnalysis:
    """Vendored code is left out, since no fix may edit it."""
    sources = context.sources(path for path in paths if not context.policy.is_vendored(path))
    return WarpAnalysis(sources, context.preprocessor, partial(_is_cuda, context))


def _is_cuda(context: Context, source: SourceFile) -> bool:
    if context.style is Style.CONVERT:
        return not source.path.endswith(".hip")
    return context.once(
        ("is CUDA", source.path),
        lambda: not any(map(context.compat.renames_in_place, context.visible_from(source.path))),
    )
