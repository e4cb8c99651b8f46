"""What the rules that port a whole build file have in common."""

from collections.abc import Iterator
from typing import ClassVar

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage


class BuildFileRule(Rule):
    kinds: ClassVar[tuple[str, ...]]  # of the projects that it ports
    stage = Stage.BUILD_FILES

    def fix_title(self, context: Context) -> str:
        return self.commit_subject(context.style)

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        project = context.build_files.project_of(file.path)
        if project.kind not in self.kinds or context.build_files.has_own_hip(project):
            return
        ported = project.port(context.style, context.compat.folder(file.path))
        fix = Fix(self.fix_title(context), Safety.of(ported.look_at), ported.edits, ported.supplies, ported.look_at)
        for line in ported.lines:
            yield self.finding(line.location, line.message, fix if fix.paths else None, subject=line.subject)
