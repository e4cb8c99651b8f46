"""Findings for other programs: the workbench's own JSON, and SARIF."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from screens.cli.printing import trial_of
from workbench.analysis.registry import all_rules
from workbench.building.observer import BuildComparison
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix, Impact, Location
from workbench.port import Port
from workbench.text.diff import unified
from workbench.text.file import encode

SCHEMA = 1
_SARIF_LEVELS = {
    Impact.WRONG_RESULT: "error",
    Impact.BUILD: "error",
    Impact.PERFORMANCE: "warning",
    Impact.NOTE: "note",
}


_LISTED = "\0"  # stands for the long list in a document
_KEPT_DESCRIPTIONS = 2000


def _print(document: dict[str, Any], entries: Iterable[dict[str, Any]]) -> None:
    """An entry a line, each written as it is made, so that 100,000 take no memory."""
    head, tail = json.dumps(document).split(json.dumps(_LISTED), 1)
    sys.stdout.write(f"{head}[")
    for number, entry in enumerate(entries):
        sys.stdout.write(f"{',' * bool(number)}\n{json.dumps(entry)}")
    sys.stdout.write(f"\n]{tail}\n")


def place_json(location: Location | None) -> dict[str, Any]:
    return {"file": location and location.path, "line": (location and location.line) or None}


def comparison_json(comparison: BuildComparison) -> dict[str, Any]:
    """The differences themselves are among the findings."""
    return {**vars(comparison), "differences": len(comparison.differences)}


def print_json(port: Port, findings: Sequence[Finding], *, tries: bool = False, **more: object) -> None:
    described: dict[Fix, dict[str, Any]] = {}

    def describe(finding: Finding, fix: Fix) -> dict[str, Any]:
        if fix not in described:
            if len(described) > _KEPT_DESCRIPTIONS:
                described.clear()
            chosen = [replace(finding, fix=fix)]
            try:
                changes = port.preview(chosen)
            except WorkbenchError:  # it touches lines that are not committed yet
                changes = port.changes(chosen)
            described[fix] = {
                "safety": fix.safety,
                "title": fix.title,
                "diff": unified(changes),
                "look_at": fix.look_at,
            }
            described[fix]["trial"] = trial_of(port, finding, fix, tries=tries)
        return described[fix]

    listed = (
        {
            "id": finding.id,
            "rule": finding.rule,
            "impact": finding.impact,
            **place_json(finding.location),
            "message": finding.message,
            "explanation": finding.explanation,
            "unconfirmed": finding.is_unconfirmed,
            "related": [{**place_json(related.location), "message": related.message} for related in finding.related],
            "fix": finding.fix and describe(finding, finding.fix),
            "alternatives": [describe(finding, fix) for fix in finding.alternatives],
            "owners": port.discussion(finding).owners,
            "notes": [{"author": note.author, "text": note.text} for note in port.discussion(finding).notes],
        }
        for finding in findings
    )
    _print({"schema": SCHEMA, "findings": _LISTED, **more}, listed)


def _sarif_location(location: Location) -> dict[str, Any]:
    artifact = {"uri": quote(encode(location.path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": location.line or 1}}}


def print_sarif(findings: Sequence[Finding]) -> None:
    from importlib.metadata import version  # slow to import

    rules = [
        {"id": rule.name, "shortDescription": {"text": rule.title}, "fullDescription": {"text": rule.explanation}}
        for rule in all_rules().values()
    ]
    results = (
        {
            "ruleId": finding.rule,
            "level": _SARIF_LEVELS[finding.impact],
            "message": {
                "text": f"{finding.message}. {finding.explanation.partition(chr(10))[0]}"
                if finding.impact is Impact.WRONG_RESULT
                else finding.message
            },
            "locations": [_sarif_location(finding.location)] if finding.location else [],
            "relatedLocations": [
                {**_sarif_location(each.location), "message": {"text": each.message}} for each in finding.related
            ],
            "partialFingerprints": {"hipwb/v1": finding.id},
        }
        for finding in findings
    )
    driver = {"name": "hipwb", "version": version("hip-workbench"), "rules": rules}
    _print(
        {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": _LISTED}],
        },
        results,
    )
