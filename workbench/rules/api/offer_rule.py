"""What the rules have in common that offer something for a ported project's maintainer."""

from collections.abc import Iterator

from workbench.buildsys.project import Project
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import COMPAT_FOLDER, README_NAMES, join

# For examples.
PORTED_MAKEFILE = "app: main.cu\n\thipcc -Ihip_compat --offload-arch=$(HIP_ARCH) -o app main.cu\n"


def readme_of(folder: str, context: Context) -> SourceFile | None:
    paths = (path for name in README_NAMES if (path := join(folder, name)) in context.tree.paths)
    return next(filter(None, map(context.tree.get, paths)), None)


class OfferRule(Rule):
    impact = Impact.NOTE
    stage = Stage.HANDING_OVER

    def offer(self, project: Project, context: Context) -> Finding | None:
        raise NotImplementedError

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        """Only for the project that was opened, and once its build is ported."""
        if COMPAT_FOLDER in file.text and context.build_files.chosen == {file.path}:
            yield from filter(None, [self.offer(context.build_files.project_of(file.path), context)])
