"""Finds the project that a folder or a file belongs to."""

import posixpath

from workbench.projects.make.project import MakeProject
from workbench.projects.project import Project
from workbench.source.tree import Tree, folders_above, is_inside, join

KINDS: tuple[type[Project], ...] = (MakeProject,)


def is_build_file(path: str) -> bool:
    return any(kind.is_build_file(path) for kind in KINDS)


def project_at(tree: Tree, folder: str) -> Project | None:
    for kind in KINDS:
        for name in kind.main_files:
            if (path := join(folder, name)) in tree.paths:
                return kind(tree, folder, path)
    return None


def project_above(tree: Tree, path: str) -> Project | None:
    return next(filter(None, (project_at(tree, folder) for folder in folders_above(path))), None)


def projects_in(tree: Tree, scope: str) -> list[Project]:
    """The outermost ones: a project's subfolders are its own business."""
    names = {name for kind in KINDS for name in kind.main_files}
    folders = {
        posixpath.dirname(path) for name in names for path in tree.by_name.get(name, []) if is_inside(path, scope)
    }
    outermost = (folder for folder in folders if not folder or folders.isdisjoint(folders_above(folder)))
    return [project for folder in sorted(outermost) if (project := project_at(tree, folder))]


def scope_of(tree: Tree, opened: str) -> str:
    """The folder to work on. Opening `src/` means the project that `src/` is part of."""
    enclosing = None if projects_in(tree, opened) else project_above(tree, opened)
    return enclosing.folder if enclosing else opened
