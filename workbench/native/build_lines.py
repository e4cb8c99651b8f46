"""Writes a project's native build lines, from what its translator was seen to do."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from workbench.buildsys.cmake import module
from workbench.buildsys.cmake.layout import CMakeBuild
from workbench.buildsys.cmake.native import NativeBuild, without_module
from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.commands import Invocation, Language, compilations_of, link_of
from workbench.buildsys.make.driver import include_of
from workbench.buildsys.make.native import NativeMakefile, without_driver
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import Makefile
from workbench.buildsys.native import Needs, VendorVariables
from workbench.buildsys.project import Project
from workbench.catalog.libraries import link_name
from workbench.cxx.tree import Tree
from workbench.model import Edit
from workbench.rules.api.context import Context
from workbench.text.changes import apply_edits
from workbench.text.paths import GPU_SUFFIXES, is_compat

_FOR_OLD_CODE = ("-Wno-error=register", "-Wno-error=dynamic-exception-spec")


def carriers(context: Context) -> list[Project]:
    """The build files that include the driver or the module."""

    def is_one(project: Project) -> bool:
        if project.kind == "make":
            return include_of(project.file.derive(Makefile)) is not None
        return project.kind == "cmake" and module.inclusion(project.file.derive(CMakeFile)) is not None

    return [each for each in context.build_files.nearest(None) if "hip_compat" in each.text and is_one(each)]


def files_of(project: Project) -> list[str]:
    """Those that `native_texts` may change."""
    return [each.file.path for each in project.family] if isinstance(project, MakeProject) else [project.main_file]


def needs_seen_in(cuda: Sequence[Invocation], carried: Sequence[Invocation], given: Needs, context: Context) -> Needs:
    """`cuda` are the commands of NVIDIA's build, and `carried` what the translator has made of them."""
    compiled = [each for command in carried for each in compilations_of(command)]
    for_gpu = [each for each in compiled if each.language is Language.GPU]
    links = [(command, link) for command in carried if (link := link_of(command))]
    asked = {link_name(name) for command in cuda if (link := link_of(command)) for name in link.libraries}
    is_old = any((each.standard or 17) < 17 for command in cuda if command.is_nvcc for each in compilations_of(command))
    root = f"{context.tree.root}/"
    for_host = (each.source.removeprefix(root) for each in compiled if not each.source.endswith(GPU_SUFFIXES))
    seen_by_host = context.sources(context.graph.closure(each for each in for_host if each in context.tree.paths))
    shims = {posixpath.basename(path) for path in context.tree.compat_files}
    seen_by_gpu = context.sources(
        context.graph.closure(
            path for each in for_gpu if (path := each.source.removeprefix(root)) in context.tree.paths
        )
    )
    has_old_code = is_old and any(each.has_any("register ", "throw(", "throw (") for each in seen_by_gpu)
    has_level = any("-Xarch_device -O3" in " ".join(each.words) for each in carried)
    return replace(
        given,
        overrides=(*["-std=c++17"] * is_old, *_FOR_OLD_CODE * has_old_code, *["-Xarch_device -O3"] * has_level),
        is_relocatable=any(each.is_relocatable for each in for_gpu),
        is_linked_by_host=any(not command.is_hipcc or "-shared" in command.words for command, _ in links) or not links,
        has_host_includes=any(
            posixpath.basename(each.header) in shims for source in seen_by_host for each in source.includes
        ),
        has_gpu_openmp=any(each.has_openmp for each in for_gpu),
        has_openmp=any(each.has_openmp for each in compiled),
        absent_libraries=frozenset(filter(None, asked))
        - {"amdhip64"}
        - {name for _, link in links for name in link.libraries},
    )


def _applied(tree: Tree, edits: Iterable[Edit]) -> dict[str, str]:
    by_path = groupby(sorted(set(edits)), attrgetter("path"))
    return {
        path: apply_edits(file.text, own) for path, own in by_path if (file := tree.get(path)) and not is_compat(path)
    }


def native_texts(project: Project, needs: Needs) -> dict[str, str]:
    if not isinstance(project, MakeProject):
        build = CMakeBuild(project.tree, project.file.derive(CMakeFile))
        return _applied(project.tree, NativeBuild(project.tree, build, needs).ported())
    plain = [without_driver(each) for each in project.family]
    variables = VendorVariables(needs.style, (each.file.text for each, _ in plain))
    added = [line for _, lines in plain for line in lines]
    texts = {}
    for makefile, _ in plain:
        native = NativeMakefile(makefile, needs, variables)
        texts[makefile.file.path] = native.ported(added) if native.has_work else makefile.file.text
    return texts


def unported_texts(project: Project) -> dict[str, str]:
    """As the build files were before the port."""
    if isinstance(project, MakeProject):
        return {each.file.path: without_driver(each)[0].file.text for each in project.family}
    return _applied(project.tree, [without_module(project.file.derive(CMakeFile))])
