"""Finds the project that a folder or a file belongs to."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain

from workbench.buildsys.cmake.project import CMakeProject
from workbench.buildsys.loose import LooseFiles
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.project import Project
from workbench.buildsys.torch.project import TorchProject
from workbench.buildsys.unedited import AutotoolsProject, MesonProject, ScriptProject, SetuptoolsProject
from workbench.cxx.tree import Tree
from workbench.text.paths import GPU_SUFFIXES, SOURCE_SUFFIXES, folders_above, is_inside

KINDS: tuple[type[Project], ...] = (
    *(MakeProject, CMakeProject, TorchProject),
    *(MesonProject, AutotoolsProject, SetuptoolsProject, ScriptProject),
)
_NAMES_GPU_COMPILERS = re.compile(r"(?i)cuda|nvcc|(?<![a-z])hip|rocm|\.cu\b")


def is_build_file(path: str) -> bool:
    is_source = path.endswith(SOURCE_SUFFIXES) and not path.endswith(".inc")  # as Makefile.inc and make.inc do
    return not is_source and any(kind.is_build_file(path) for kind in KINDS)


def _buildable_at(tree: Tree, folder: str) -> Iterator[Project]:
    prefix = f"{folder}/" if folder else ""
    named = ((kind, prefix + name) for kind in KINDS for name in kind.main_files)
    return (each for kind, path in named if path in tree.paths and (each := kind(tree, folder, path)).can_be_built)


def is_project(tree: Tree, folder: str) -> bool:
    return any(_buildable_at(tree, folder))


def projects_at(tree: Tree, folder: str) -> list[Project]:
    """Those that build GPU code come first: a Makefile may only call CMake, or a linter."""
    found = list(_buildable_at(tree, folder))
    return sorted(found, key=lambda each: not each.builds_gpu_code) if found[1:] else found


def project_at(tree: Tree, folder: str, kind: str | None = None) -> Project | None:
    return next((project for project in projects_at(tree, folder) if kind in (None, project.kind)), None)


def project_above(tree: Tree, path: str) -> Project | None:
    return next(filter(None, (project_at(tree, folder) for folder in folders_above(path))), None)


def all_projects(tree: Tree, scope: str) -> list[Project]:
    """Inner ones too, for a person to choose from."""
    names = {name for kind in KINDS for name in kind.main_files}
    paths = (path for name in names for path in tree.by_name.get(name, []) if is_inside(path, scope))
    found = [project for folder in sorted(set(map(posixpath.dirname, paths))) for project in projects_at(tree, folder)]
    with_gpu_code = {folder for path in tree.under(scope, GPU_SUFFIXES) for folder in folders_above(path)}
    for each in found:
        if each.folder not in with_gpu_code and each.is_for_gpus.search(each.text):
            with_gpu_code.update(folders_above(each.main_file))
    return [each for each in found if each.folder in with_gpu_code] or found


def projects_in(tree: Tree, scope: str, kind: str | None = None) -> list[Project]:
    """The outermost ones, and one for each folder: a project's subfolders are its own business."""
    by_folder = {each.folder: each for each in reversed(all_projects(tree, scope)) if kind in (None, each.kind)}
    outermost = [
        each
        for folder, each in sorted(by_folder.items())
        if not folder or by_folder.keys().isdisjoint(folders_above(folder))
    ]
    if with_kernels := list(filter(_may_compile_kernels, outermost)):
        return with_kernels
    loose = LooseFiles(tree, scope, "")
    return [loose] if kind in (None, loose.kind) and loose.named_files() else outermost


def _may_compile_kernels(project: Project) -> bool:
    """Not a sibling for another API, such as OpenCL."""
    if project.tree.under(project.folder, GPU_SUFFIXES):
        return True
    own = (project.tree.text_of(path) for path in project.tree.under(project.folder) if project.is_build_file(path))
    named = (project.tree.text_of(path) for path in project.named_files() if is_build_file(path))
    return any(_NAMES_GPU_COMPILERS.search(text or "") for text in chain([project.text], own, named))


def scope_of(tree: Tree, opened: str) -> str:
    """The folder to work on. Opening `src/` means the project that `src/` is part of."""
    enclosing = None if not opened or all_projects(tree, opened) else project_above(tree, opened)
    return enclosing.folder if enclosing else opened
