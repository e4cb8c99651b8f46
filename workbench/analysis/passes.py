"""The token pass and the libclang pass over one file. They run in worker processes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from workbench.analysis.identity import with_ids
from workbench.model import Finding
from workbench.projects.kinds import is_build_file
from workbench.rules.build_files.unreadable_file import UnreadableFile
from workbench.rules.context import Context
from workbench.rules.parsing import parse
from workbench.rules.registry import rules_for
from workbench.source.tree import UnreadableError


@dataclass(frozen=True)
class TokenReport:
    findings: tuple[Finding, ...] = ()
    includes: tuple[str, ...] = ()
    is_gpu_code: bool = False

    @cached_property
    def leans_on(self) -> frozenset[str]:
        """The files that its fixes change, and that its findings point to."""
        fixes = {id(finding.fix): finding.fix for finding in self.findings if finding.fix and finding.fix.edits}
        related = (each.location.path for finding in self.findings for each in finding.related)
        return frozenset(related).union(*(fix.paths for fix in fixes.values()))


@dataclass(frozen=True)
class TypeReport:
    findings: tuple[Finding, ...] = ()
    parsed: bool = False
    remark: str = ""  # why it was not parsed, or only in part


def unreadable(path: str, reason: str, context: Context) -> TokenReport:
    return TokenReport(_reported([UnreadableFile().for_file(path, reason)], context))


def _reported(findings: Iterable[Finding], context: Context) -> tuple[Finding, ...]:
    wanted = (each for each in with_ids(findings, context.tree) if not context.policy.silences(each, context.tree))
    return tuple(map(context.policy.sparing_others_code, wanted))


def token_pass(context: Context, path: str) -> TokenReport:
    try:
        source = context.tree.read(path)
    except UnreadableError as error:
        return unreadable(path, str(error), context)
    if source is None:
        return TokenReport()
    rules = rules_for(context)
    if is_build_file(path):
        return TokenReport(_reported((each for rule in rules for each in rule.in_build_file(source, context)), context))
    findings = _reported((each for rule in rules for each in rule.in_source(source, context)), context)
    has_kernels = "__global__" in source.statements
    is_gpu_code = bool(findings) or has_kernels or any(each.header.startswith("hip/") for each in source.includes)
    return TokenReport(findings, tuple(context.graph.included_by(path)), is_gpu_code)


def type_pass(context: Context, path: str) -> TypeReport:
    unit = parse(path, context)
    if unit is None:
        return TypeReport()
    errors = unit.errors(unit.host)
    findings = _reported((each for rule in rules_for(context) for each in rule.in_unit(unit, context)), context)
    remark = f"line {errors[0].location.line}: {errors[0].spelling}" if errors else ""
    return TypeReport(findings, parsed=True, remark=remark)
