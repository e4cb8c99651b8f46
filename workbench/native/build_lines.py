"""Writes a project's native build lines, from what its translator was seen to do."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from workbench.buildsys.cmake import module
from workbench.buildsys.cmake.layout import CMakeBuild
from workbench.buildsys.cmake.native import NativeBuild, is_native, without_module
from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.commands import Compilation, Invocation, Language, compilations_of, link_of
from workbench.buildsys.make.driver import include_of
from workbench.buildsys.make.native import NativeMakefile, anchor_of, without_driver
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import Makefile
from workbench.buildsys.native import Needs, NotNativeError, VendorVariables
from workbench.buildsys.nvcc_flags import UNSET_VALUES
from workbench.buildsys.project import Project
from workbench.catalog.libraries import link_name
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.model import Edit
from workbench.rules.api.context import Context
from workbench.text.changes import apply_edits
from workbench.text.paths import UNIT_SUFFIXES, is_compat, join

_OLD_CODE = re.compile(r"\bregister\s|\)\s*throw\s*\(")
_ASKS_FOR_COMPILER = re.compile(r"(?!.*__HIP_PLATFORM_AMD__).*\b__HIP(?:CC)?__\b", re.DOTALL)
_OPENMP_FOR_THE_DEVICE = "-Xarch_device -D_OPENMP=201511"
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


def check_host_sources(carried: Sequence[Invocation], native: Sequence[Invocation], context: Context) -> None:
    """nvcc hands a C++ file to the host compiler, and hipcc compiles it itself. Code that asks would change."""

    def sources(commands: Sequence[Invocation], language: Language) -> set[str]:
        return {each.source for command in commands for each in compilations_of(command) if each.language is language}

    for source in sorted(sources(carried, Language.CXX) & sources(native, Language.GPU)):
        path = source.removeprefix(f"{context.tree.root}/")
        for file in (each for each in context.visible_from(path) if not is_compat(each.path)):
            if any(_ASKS_FOR_COMPILER.match(each.argument) for each in file.directives):
                raise NotNativeError(f"hipcc would take {path} for GPU code, and {file.path} asks whether it is")


def needs_seen_in(cuda: Sequence[Invocation], carried: Sequence[Invocation], given: Needs, context: Context) -> Needs:
    """`cuda` are the commands of NVIDIA's build, and `carried` what the translator has made of them."""
    compiled = [each for command in carried for each in compilations_of(command)]
    for_gpu = [each for each in compiled if each.language is Language.GPU]
    links = [(command, link) for command in carried if (link := link_of(command))]
    asked = {link_name(name) for command in cuda if (link := link_of(command)) for name in link.libraries}
    is_old = any((each.standard or 17) < 17 for command in cuda for each in compilations_of(command))
    shims = {posixpath.basename(path) for path in context.tree.compat_files}

    def read_for(compilation: Compilation) -> list[SourceFile]:
        return context.visible_from(compilation.source.removeprefix(f"{context.tree.root}/"))

    def folders_of(commands: Iterable[Invocation]) -> frozenset[str]:
        return frozenset(join("", posixpath.relpath(each.folder, context.tree.root)) for each in commands)

    def reads_shims(command: Invocation) -> bool:
        includes = (
            include for each in compilations_of(command) for file in read_for(each) for include in file.includes
        )
        return any(posixpath.basename(each.header) in shims for each in includes)

    host_folders = folders_of(each for each in cuda if not each.is_nvcc and reads_shims(each))
    linking = (each for each in cuda if (link := link_of(each)) and any(map(link_name, link.libraries)))
    has_old_code = any(_OLD_CODE.search(source.code) for each in for_gpu for source in read_for(each))
    paths = (each.source.removeprefix(f"{context.tree.root}/") for each in for_gpu)
    folders = [posixpath.dirname(each) for each in paths if each.endswith(".cu") and each in context.tree.paths]
    has_level = any("-Xarch_device -O3" in " ".join(each.words) for each in carried)
    has_gpu_openmp = any(each.has_openmp for each in for_gpu)
    tests_openmp = has_gpu_openmp and any(source.has_word("_OPENMP") for each in compiled for source in read_for(each))
    return replace(
        given,
        standard=(standard := min((each.standard or 17 for each in for_gpu), default=17)),
        overrides=(
            *[f"-std=c++{standard}"] * is_old,
            *_FOR_OLD_CODE * has_old_code,
            *["-Xarch_device -O3"] * has_level,
            *[_OPENMP_FOR_THE_DEVICE] * tests_openmp,
        ),
        has_shuffles=any(UNSET_VALUES in " ".join(each.words) for each in carried),
        is_relocatable=any(each.is_relocatable for each in for_gpu),
        is_partly_relocatable=len({each.is_relocatable for each in for_gpu}) > 1,
        sources_folder=posixpath.commonpath(folders) if folders else None,
        is_linked_by_host=any(not command.is_hipcc or "-shared" in command.words for command, _ in links) or not links,
        has_libraries_first=any(_has_libraries_first(each) for each in cuda if each.is_nvcc and link_of(each)),
        cuda_folders=host_folders | folders_of([*linking, *(each for each in cuda if each.is_nvcc)]),
        host_folders=host_folders,
        has_gpu_openmp=has_gpu_openmp,
        has_openmp=any(each.has_openmp for each in compiled),
        absent_libraries=frozenset(filter(None, asked))
        - {"amdhip64"}
        - {name for _, link in links for name in link.libraries},
    )


def _has_libraries_first(command: Invocation) -> bool:
    """The system's libraries and CUDA's are shared ones, so only those in the project's own folders count."""
    folders = [each[2:] or after for each, after in pairwise([*command.words, ""]) if each.startswith("-L")]
    has_own_folder = any(not posixpath.isabs(each) or each.startswith(command.folder) for each in folders)
    last = max((at for at, each in enumerate(command.words) if each.endswith((".o", *UNIT_SUFFIXES))), default=0)
    return any(
        each.endswith(".a") or (has_own_folder and each.startswith("-l") and not link_name(each[2:]))
        for each in command.words[:last]
        if each != "-lineinfo"
    )


def _applied(tree: Tree, edits: Iterable[Edit]) -> dict[str, str]:
    by_path = groupby(sorted(set(edits)), attrgetter("path"))
    return {
        path: apply_edits(file.text, own) for path, own in by_path if (file := tree.get(path)) and not is_compat(path)
    }


def native_texts(project: Project, needs: Needs) -> dict[str, str]:
    if not isinstance(project, MakeProject):
        build = CMakeBuild(project.tree, project.file.derive(CMakeFile))
        return {} if is_native(build.top) else _applied(project.tree, NativeBuild(project.tree, build, needs).ported())
    plain = [without_driver(each) for each in project.family if not anchor_of(each)]
    variables = VendorVariables(needs.style, (each.file.text for each in project.family))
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
