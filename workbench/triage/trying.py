"""Tries a fix without touching the work tree. These are tasks for worker processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import parse
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandboxes
from workbench.text.changes import Change
from workbench.text.paths import is_compat
from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.triage import scratch
from workbench.triage.logs.comparison import Comparison, compare
from workbench.triage.scratch import Compilation, NotTriedError


@dataclass(frozen=True)
class Verdict:
    judge: str = ""  # what tried the fix; empty where nothing did
    comparison: Comparison | None = None
    why_not: str = ""
    is_final: bool = True

    @property
    def is_worse(self) -> bool:
        return self.comparison is not None and self.comparison.is_worse

    @property
    def is_in_vain(self) -> bool:
        return self.comparison is not None and self.comparison.is_in_vain

    def __str__(self) -> str:
        if self.comparison is None:
            return f"Not tried: {self.why_not}." if self.is_final else "Trying it on a scratch copy…"
        rest = (
            "; hipcc is checking…"
            if not self.is_final
            else f"; hipcc did not try it: {self.why_not}."
            if self.why_not
            else "."
        )
        return f"Tried with {self.judge}: {self.comparison}{rest}"


def _parse_errors(context: Context, compilation: Compilation, changes: Sequence[Change]) -> list[Diagnostic]:
    unit = parse(compilation.unit, context, compilation.flags.words, changes)
    return [
        Diagnostic(
            Tool.COMPILER,
            each.spelling,
            0,
            [Frame(Step.HERE, each.location.file.name, each.location.line, each.location.column)],
        )
        for each in (unit.errors(unit.host, anywhere=True) if unit else [])
    ]


def try_with_libclang(context: Context, error: BuildError, changes: Sequence[Change]) -> Verdict:
    """The quick answer. It counts only where libclang sees the error too."""
    if all(is_compat(change.path) for change in changes):  # it reads the whole toolkit in place of those
        return Verdict(is_final=False)
    try:
        compilation = scratch.compilation_of(context, error, (change.path for change in changes))
    except NotTriedError:
        return Verdict(is_final=False)
    before = context.once(("parsed", compilation), lambda: _parse_errors(context, compilation, ()))
    if not any(each.message in error.message for each in before):
        return Verdict(is_final=False)
    after = _parse_errors(context, compilation, changes)
    return Verdict("libclang", compare(before, after, changes=changes), is_final=False)


def _compile_errors(
    context: Context, compilation: Compilation, sandboxes: Sandboxes, changes: Sequence[Change], action: str
) -> list[Diagnostic]:
    with scratch.sandbox_for(context, compilation, sandboxes, changes) as sandbox:
        command = scratch.hipcc_command(context, compilation, sandbox.root, "-ferror-limit=0", action, "-o", "trial.o")
        return scratch.errors_of(sandbox.run(command)[1])


def try_with_hipcc(context: Context, error: BuildError, changes: Sequence[Change], sandboxes: Sandboxes) -> Verdict:
    try:
        compilation = scratch.compilation_of(context, error, (change.path for change in changes))
        # Generating code may take minutes, and only some errors need it.
        for action in ("-fsyntax-only", "-c"):
            errors_with = partial(_compile_errors, context, compilation, sandboxes, action=action)
            before = context.once((action, compilation), partial(errors_with, ()))
            causes = [each for each in before if not each.is_consequence]
            if any(each.message[:40] == error.message[:40] for each in causes):
                return Verdict("hipcc", compare(before, errors_with(changes), changes=changes))
            if causes:
                break
        instead = f"it stops at: {causes[0].message[:100]}" if causes else "the file compiles"
        raise NotTriedError(f"this error does not occur with the hipcc here ({instead})")
    except NotTriedError as why:
        return Verdict(why_not=str(why))


def try_with_build(
    context: Context,
    before: list[Diagnostic],
    commands: list[str],
    changes: Sequence[Change],
    sandboxes: Sandboxes,
    build: tuple[str, str],
) -> Verdict:
    """For a fix to a build file: the whole confirmed build, given as its folder and command."""
    contents = Contents.of_work_tree(context.tree.root, sorted(context.tree.paths)).with_changes(changes)
    folder, command = build
    with sandboxes.without_writable().temporary(contents) as sandbox:
        output = sandbox.run(sandbox.relocated(command), folder, scratch.require_toolchain(context).environment)[1]
    return Verdict("a scratch build", compare(before, scratch.errors_of(output), commands))
