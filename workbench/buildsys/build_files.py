"""All the build files in and above the opened folder."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property, partial

from workbench.buildsys.kinds import (
    KINDS,
    is_build_file,
    is_project,
    project_above,
    project_at,
    projects_at,
    projects_in,
)
from workbench.buildsys.loose import LooseFiles
from workbench.buildsys.project import Project
from workbench.cxx.memo import Memo
from workbench.cxx.tree import Tree
from workbench.text.paths import COMPAT_FOLDER, SOURCE_SUFFIXES, folders_above, is_compat, is_inside

_HIP_SWITCH = re.compile(
    r"(?:-D|(?i:_definitions)\s*\([^()]*?\b)((?:[A-Z]+_)*(?:USE|WITH|ENABLE|HAVE)_(?:HIP|ROCM))\b(?!=O)"
)


def _switches_in(text: str) -> list[str]:
    return _HIP_SWITCH.findall(text) if "_HIP" in text or "_ROCM" in text else []


class BuildFiles:
    """Remembers its answers, so make a new one when a build file has changed."""

    def __init__(self, tree: Tree, scope: str, kind: str | None = None) -> None:
        """`kind` is the one that the user has chosen, for a folder with several."""
        self._kind = kind
        self._tree = tree
        self._scope = scope
        self._once = Memo()

    def project_folder(self, path: str) -> str:
        """The folder of the file's project, unless that lies outside the opened one."""

        def find() -> str:
            folder = next(filter(self.is_project, folders_above(path)), self._scope)
            return folder if is_inside(folder, self._scope) else self._scope

        return self._once(("folder", path.rpartition("/")[0]), find)

    @cached_property
    def chosen(self) -> set[str]:
        """The files that build the outermost projects, one for each."""
        return {each.main_file for each in projects_in(self._tree, self._scope, self._kind)}

    def names_compat_in(self, folder: str) -> bool:
        """Whether the opened project's own build takes its hip_compat/ from that subfolder."""
        if folder == self._scope or not is_inside(folder, self._scope):
            return False
        named = re.compile(rf"(?<![\w/]){re.escape(posixpath.relpath(folder, self._scope or '.'))}/{COMPAT_FOLDER}")
        return any(named.search(each.text) for each in projects_at(self._tree, self._scope))

    def named_files(self) -> list[str]:
        """The builds in an opened folder may compile files from outside it."""

        def find() -> list[str]:
            projects = projects_in(self._tree, self._scope) if self._scope else ()
            return [path for project in projects for path in project.named_files() if not is_compat(path)]

        return self._once("named files", find)

    def project_above(self, path: str) -> Project | None:
        return self._once(("project", path.rpartition("/")[0]), lambda: project_above(self._tree, path))

    def is_project(self, folder: str) -> bool:
        return self._once(("is project", folder), lambda: is_project(self._tree, folder))

    def project_of(self, path: str) -> Project:
        """For finding and editing in this one file, though it may be a fragment that another includes."""
        kinds = [kind for kind in KINDS if kind.is_build_file(path)] or [LooseFiles]
        projects = [kind(self._tree, posixpath.dirname(path), path) for kind in kinds]
        return next((each for each in projects[1:] if each.can_be_built), projects[0])

    def nearest(self, source: str | None, first: str | None = None) -> list[Project]:
        """One for each build file: `first`, then those nearest to the source."""

        def distance(path: str) -> tuple[bool, int, int, str]:
            folder = posixpath.dirname(path)
            shared = len(folder) if is_inside(source or self._scope, folder) else -1
            return path != first, -shared, path.count("/"), path

        return list(map(self.project_of, sorted(self._paths, key=distance)))

    def bearing_on(self, folder: str) -> list[str]:
        """The build files that may give a project its flags: its own, and those of the projects around it."""

        def by_project() -> dict[str, list[str]]:
            paths = defaultdict(list)
            for path in self._paths:
                paths[self.project_folder(path)].append(path)
            return paths

        paths = self._once("by project", by_project)
        return [path for each in dict.fromkeys([folder, *folders_above(folder)]) for path in paths.get(each, ())]

    def sources_of(self, folder: str) -> list[str]:
        """Without those of the projects inside it."""
        paths = (path for path in self._tree.under(folder, SOURCE_SUFFIXES) if not is_compat(path))
        return [path for path in paths if self.project_folder(path) == folder]

    def has_own_hip(self, project: Project) -> bool:
        """Whether it is part of a project of its kind that builds for AMD already."""

        def check(folder: str) -> bool:
            found = project_at(self._tree, folder, project.kind)
            return found is not None and found.has_own_hip

        folders = folders_above(project.main_file)
        return any(self._once(("own HIP", project.kind, folder), partial(check, folder)) for folder in folders)

    @cached_property
    def _paths(self) -> list[str]:
        near = (
            path
            for path in self._tree.paths
            if is_inside(path, self._scope) or is_inside(self._scope, posixpath.dirname(path))
        )
        return [path for path in near if is_build_file(path) and not is_compat(path)]

    @cached_property
    def hip_switches(self) -> list[str]:
        """The macros that a project's own AMD build defines."""
        paths = (path for path in self._tree.under(self._scope) if is_build_file(path) and not is_compat(path))
        return sorted({name for path in paths for name in self._tree.summary(path, _switches_in)})
