"""Fixes that give the AMD build one of the port's own headers."""

import posixpath

from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Edit, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.text.changes import is_supplied
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_leftover, join
from workbench.toolkit import supplies
from workbench.toolkit.contents import Provided
from workbench.toolkit.parts import DIVISIBLE, cut_to, words_in


def needs_no_port(source: SourceFile, include: Include, context: Context) -> bool:
    """A dual port leaves an include as it is if hipcc never reads it."""
    return context.preprocessor.is_dead_on_amd(source, include.start) and context.compat.has_stand_ins(source)


def path_to(source: SourceFile, header: Provided, context: Context) -> str:
    path = posixpath.join(context.compat.folder(source.path), header.file)
    folder = posixpath.dirname(source.path) or "."
    return context.shared(("path to", path, folder), lambda: posixpath.relpath(path, folder))


def provide_header(source: SourceFile, header: Provided, context: Context, *edits: Edit, name: str = "") -> Fix:
    """A dual port includes it from the names' header, and edits no source. `edits` include it some other way.

    `name` is the one function that is needed, where that is known.
    """
    folder = context.compat.folder(source.path)
    files = cut_to(folder, header.file, name)
    if context.compat.has_stand_ins(source):
        files += (supplies.included(folder, header.file),)
    elif not edits and not _is_included(source, header, context):
        edits = (add_include_at_top(source, path_to(source, header, context), quoted=True),)
    title = f"Provide {header.what} to the AMD build"
    return Fix(title, Safety.of(header.look_at), edits, files, header.look_at)


def provide_everywhere(source: SourceFile, header: Provided, context: Context) -> Fix | None:
    """For a header that changes a type. All files must agree on it, and only in a dual port can they."""
    can_supply = context.compat.has_stand_ins(source) and not has_header(source, header, context)
    return provide_header(source, header, context) if can_supply else None


def has_header(source: SourceFile, header: Provided, context: Context, name: str = "") -> bool:
    parts = cut_to(context.compat.folder(source.path), header.file, name) if header.file in DIVISIBLE else ()
    return _is_included(source, header, context) and all(
        is_supplied(each, context.tree.get(each.path)) for each in parts
    )


def include_for_both(source: SourceFile, header: Provided, context: Context) -> Fix:
    """By its path, so that nvcc finds it too with the commands that it has."""
    path = path_to(source, header, context)
    is_there = any(each.header == path for each in source.includes)
    edits = () if is_there else (add_include_at_top(source, path, quoted=True),)
    files = supplies.with_its_includes(context.compat.folder(source.path), header.file)
    return Fix(f"Provide {header.what}", Safety.SAFE, edits, files)


def compat_to_check(folder: str, context: Context) -> str | None:
    """A project's hip_compat/ folder. Where hundreds share one, only the first of them checks it."""

    def by_first_project() -> dict[str, str]:
        sources = (path for path in context.tree.under(context.scope, SOURCE_SUFFIXES) if not is_compat(path))
        analysed = (path for path in sources if not context.policy.excludes(path))
        projects = sorted(set(map(context.build_files.project_folder, analysed)), reverse=True)
        first = {context.compat.folder(join(each, "-")): each for each in projects}
        return {project: compat for compat, project in first.items()}

    return context.shared("compat to check", by_first_project).get(folder) if context.tree.compat_files else None


def sources_served_by(folder: str, context: Context) -> list[SourceFile]:
    """Given a hip_compat/ folder. With those that they include from elsewhere."""
    sources = context.tree.under(context.scope, SOURCE_SUFFIXES)
    inside = (path for path in sources if not (is_compat(path) or is_leftover(path)))
    own = dict.fromkeys(
        [*inside, *(path for path in context.build_files.named_files() if path.endswith(SOURCE_SUFFIXES))]
    )
    return context.sources(context.graph.closure(path for path in own if context.compat.folder(path) == folder))


def names_in_use(folder: str, header: str, context: Context) -> frozenset[str]:
    """All words in the sources that a hip_compat/ folder serves, and in its headers other than this one."""
    others = (path for path in context.tree.under(folder, SOURCE_SUFFIXES) if path != posixpath.join(folder, header))
    paths = [*(each.path for each in sources_served_by(folder, context)), *others]
    return frozenset[str]().union(*(context.tree.summary(path, words_in) for path in paths))


def _is_included(source: SourceFile, header: Provided, context: Context) -> bool:
    if context.compat.has_stand_ins(source):
        line = supplies.included(context.compat.folder(source.path), header.file)
        return is_supplied(line, context.tree.get(line.path))
    return any(
        include.header == path_to(other, header, context) and is_unconditional(other, include.start)
        for other in context.visible_from(source.path)
        for include in other.includes
    )
