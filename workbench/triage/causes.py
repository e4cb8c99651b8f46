"""Asks the rules for the cause of each build error. This runs in a worker process."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from workbench.analysis.identity import with_ids
from workbench.analysis.registry import rules_for
from workbench.model import Finding, Impact
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import parse
from workbench.rules.api.rule import Rule


def unexplained(error: BuildError) -> Finding:
    explanation = ""
    if error.is_in_library and error.location:
        explanation = (
            f"The error is inside {error.frames[0].shown}. This line is the nearest of yours that leads there."
        )
    return Finding(
        None, Impact.BUILD, error.location or error.recipe, error.message, explanation, subject=error.message
    )


def explain_errors(context: Context, errors: Sequence[BuildError]) -> list[Finding]:
    causes = (next(_causes(error, context), None) or unexplained(error) for error in errors)
    return list(context.policy.without_vendored_edits(causes))


def _causes(error: BuildError, context: Context) -> Iterator[Finding]:
    for rule in rules_for(context):
        if finding := rule.in_error(error, context) or _scan_finding(rule, error, context):
            yield finding


def _scan_finding(rule: Rule, error: BuildError, context: Context) -> Finding | None:
    """A finding that the scan has on the error's line, if the error is that finding's symptom."""
    symptom = re.search(rule.symptom, error.message) if rule.symptom else None
    if symptom is None:
        return None
    subject = next(filter(None, symptom.groups()), None)
    for location in dict.fromkeys(each.location for each in error.frames[:4] if each.location):
        for finding in context.once(
            (rule.name, location.path), partial(_scan, rule, location.path, error.unit, context)
        ):
            if finding.location and finding.location.line == location.line and subject in (None, finding.subject):
                return finding
    return None


def _scan(rule: Rule, path: str, unit_path: str | None, context: Context) -> list[Finding]:
    source = context.tree.get(path)
    found = list(rule.in_source(source, context)) if source else []
    if type(rule).in_unit is not Rule.in_unit and (unit := parse(unit_path or path, context)):
        found += (each for each in rule.in_unit(unit, context) if each.location and each.location.path == path)
    return with_ids(found, context.tree)
