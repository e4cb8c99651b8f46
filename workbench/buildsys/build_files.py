"""All the build files in and above the opened folder."""

import re
from functools import cached_property

from workbench.buildsys.kinds import is_build_file, project_above, project_at
from workbench.cxx.memo import Memo
from workbench.cxx.tree import Tree
from workbench.text.paths import is_compat, is_inside

_HIP_SWITCH = re.compile(
    r"(?:-D|(?i:_definitions)\s*\([^()]*?\b)((?:[A-Z]+_)*(?:USE|WITH|ENABLE|HAVE)_(?:HIP|ROCM))\b(?!=O)"
)


def _switches_in(text: str) -> list[str]:
    return _HIP_SWITCH.findall(text) if "_HIP" in text or "_ROCM" in text else []


class BuildFiles:
    """Remembers its answers, so make a new one when a build file has changed."""

    def __init__(self, tree: Tree, scope: str) -> None:
        self._tree = tree
        self._scope = scope
        self._once = Memo()

    def project_folder(self, path: str) -> str:
        """The folder of the file's project, unless that lies outside the opened one."""

        def find() -> str:
            project = project_above(self._tree, path)
            return project.folder if project and is_inside(project.folder, self._scope) else self._scope

        return self._once(("folder", path.rpartition("/")[0]), find)

    def is_project(self, folder: str) -> bool:
        return project_at(self._tree, folder) is not None

    @cached_property
    def hip_switches(self) -> list[str]:
        """The macros that a project's own AMD build defines."""
        paths = (path for path in self._tree.under(self._scope) if is_build_file(path) and not is_compat(path))
        return sorted({name for path in paths for name in self._tree.summary(path, _switches_in)})
