"""Findings for other programs, as JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from screens.cli.printing import trial_of
from workbench.building.observer import BuildComparison
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix, Location
from workbench.port import Port
from workbench.text.diff import unified

SCHEMA = 1
LISTED = "\0"  # stands for the long list in a document
_KEPT_DESCRIPTIONS = 2000


def print_document(document: dict[str, Any], entries: Iterable[dict[str, Any]]) -> None:
    """An entry a line, each written as it is made, so that 100,000 take no memory."""
    head, tail = json.dumps(document).split(json.dumps(LISTED), 1)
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
    print_document({"schema": SCHEMA, "findings": LISTED, **more}, listed)
