"""What a rule is: its code, its explanation and its examples, in one class."""

import re
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.model import Finding, Fix, Impact, Location, Related, Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.stage import Stage

HERE = re.compile(r"[ \t]*(?://|#) <- here")


@dataclass(frozen=True)
class Example:
    """A small project. It becomes a test of its rule and an entry in the rule reference.

    The comment `<- here` marks each line where the rule must fire; with no mark, it must stay quiet. A project
    without a Makefile is given a plain one.
    """

    title: str
    code: str = ""  # of main.cu
    files: Mapping[str, str] = field(default_factory=dict)
    becomes: str = ""  # text that the fix brings, in the dual style
    converted: str = ""  # the same in the convert style, where it differs
    needs: str = ""  # a header without which it cannot be built
    hip: str = ""  # the one release that behaves this way
    only_hip: bool = False  # it is not for nvcc
    target: str = "gfx90a"

    @property
    def marked_files(self) -> dict[str, str]:
        named = {**({"main.cu": self.code} if self.code else {}), **self.files}
        return {path: textwrap.dedent(text).lstrip("\n").rstrip(" ") for path, text in named.items()}

    @property
    def places(self) -> set[tuple[str, int]]:
        lines = ((path, *row) for path, text in self.marked_files.items() for row in enumerate(text.split("\n"), 1))
        return {(path, number) for path, number, line in lines if HERE.search(line)}


@dataclass(frozen=True)
class Failure(Example):
    """An example that fails to build. The rule must explain its first problem, and its fix must make it build.

    With no mark, it is a similar failure that the rule must not claim. Without a Makefile, main.cu is
    compiled for gfx90a.
    """

    log: str = ""  # where no toolchain at hand fails this way: a log that stands in for the build


class Rule:
    """Override the hooks that apply. They run in worker processes and return plain data."""

    name: ClassVar[str]
    title: ClassVar[str]
    explanation: ClassVar[str]
    examples: ClassVar[Sequence[Example]]
    impact: ClassVar[Impact] = Impact.BUILD
    mechanical: ClassVar[bool] = False  # its findings are many and alike: they are listed last, and folded
    skips_torch: ClassVar[bool] = False  # torch does this to the copies that it compiles, or needs none of it
    stage: ClassVar[Stage] = Stage.GENERAL
    after: ClassVar[tuple[str, ...]] = ()  # the names of rules in its stage that must go first
    cascades: ClassVar[bool] = False  # the file's later errors all follow from this one
    commit_title: ClassVar[str] = ""  # for a commit of several fixes with different titles
    converted_commit_title: ClassVar[str] = ""  # the same in the convert style, where it differs
    keywords: ClassVar[tuple[str, ...]] = ()  # `in_source` is spared the files with none of these outside comments
    # A pattern for the errors that this rule's scan findings cause on their own line. A group is their subject.
    symptom: ClassVar[str] = ""

    def in_source(self, source: SourceFile, context: Context) -> Iterable[Finding]:
        """The token pass: no compiler, every #if branch.

        It may look at the file, at those that include it, and at all that those include. It runs again only when one
        of them changes.
        """
        return ()

    def in_project(self, folder: str, context: Context) -> Iterable[Finding]:
        """The token pass, for what takes all of a project's files to see."""
        return ()

    def in_build_file(self, file: SourceFile, context: Context) -> Iterable[Finding]:
        return ()

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterable[Finding]:
        """The libclang pass."""
        return ()

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """The cause of a build's error, if this rule knows it."""
        return None

    @property
    def reason(self) -> str:
        """The explanation's first paragraph."""
        return self.explanation.partition("\n\n")[0]

    def commit_subject(self, style: Style) -> str:
        converted = self.converted_commit_title if style is Style.CONVERT else ""
        return converted or self.commit_title or f"Fix for HIP: {self.title}"

    def finding(
        self,
        location: Location | None,
        message: str,
        fix: Fix | None = None,
        *,
        subject: str = "",
        advice: str = "",
        related: Iterable[Related] = (),
        impact: Impact | None = None,
        alternatives: Iterable[Fix] = (),
    ) -> Finding:
        explanation = f"{advice}\n\n{self.explanation}" if advice else self.explanation
        fixes = [fix, *alternatives] if fix else list(alternatives)
        return Finding(
            rule=self.name,
            impact=impact or self.impact,
            location=location,
            message=sys.intern(message),  # thousands are alike, and stay shared when pickled
            explanation=explanation,
            fix=next(iter(fixes), None),
            related=tuple(related),
            subject=subject,
            alternatives=tuple(fixes[1:]),
        )
