"""Findings as SARIF 2.1.0, with all that GitHub's code scanning requires."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from screens.cli.machine_output import LISTED, print_document
from workbench.analysis.registry import all_rules
from workbench.model import Finding, Impact, Location
from workbench.text.file import TextFile, encode

_LEVELS = {Impact.WRONG_RESULT: "error", Impact.BUILD: "error", Impact.PERFORMANCE: "warning", Impact.NOTE: "note"}
_MAX_DESCRIPTION = 1024
_HASHED, _FACTOR, _END_OF_FILE = 100, 37, 65535

Sources = Callable[[str], TextFile | None]


def line_hashes(text: str) -> list[str]:
    """GitHub's fingerprint of each line: a hash of the 100 UTF-16 units from its start, without spaces and tabs."""
    data = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", text)).encode("utf-16-le", "replace")
    units = [*memoryview(data).cast("H"), _END_OF_FILE]
    starts = [0, *(at + 1 for at, unit in enumerate(units) if unit == ord("\n"))]
    units += [0] * _HASHED
    value, outgoing, windows = 0, pow(_FACTOR, _HASHED, 2**64), []
    for at, unit in enumerate(units):
        value = (value * _FACTOR + unit - (outgoing * units[at - _HASHED] if at >= _HASHED else 0)) % 2**64
        windows.append(value)
    seen: Counter[int] = Counter()
    hashes = []
    for each in (windows[start + _HASHED - 1] for start in starts):
        seen[each] += 1
        hashes.append(f"{each:x}:{seen[each]}")
    return hashes


def _place(location: Location, sources: Sources) -> dict[str, Any]:
    """From the column, or else from the line's first word, to the line's end."""
    number, source = location.line or 1, sources(location.path)
    line = source.line(number) if source else ""
    start = min(location.column or len(line) - len(line.lstrip()) + 1, len(line) + 1)
    region = {
        "startLine": number,
        "startColumn": start,
        "endLine": number,
        "endColumn": max(len(line.rstrip()) + 1, start),
    }
    artifact = {"uri": quote(encode(location.path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def print_sarif(findings: Sequence[Finding], sources: Sources) -> None:
    hashes_of = lru_cache(64)(lambda path: line_hashes(source.text if (source := sources(path)) else ""))

    def result(finding: Finding, location: Location) -> dict[str, Any]:
        hashes, advice = hashes_of(location.path), finding.explanation.partition("\n")[0]
        related = dict.fromkeys((each.location.path, each.location.line, each.message) for each in finding.related)
        return {
            "ruleId": finding.rule,
            "level": _LEVELS[finding.impact],
            "message": {"text": finding.message + f". {advice}" * (finding.impact is Impact.WRONG_RESULT)},
            "locations": [_place(location, sources)],
            "relatedLocations": [
                {"id": number, **_place(Location(path, line), sources), "message": {"text": message}}
                for number, (path, line, message) in enumerate(related, 1)
            ],
            "partialFingerprints": {
                "primaryLocationLineHash": hashes[min(location.line or 1, len(hashes)) - 1],
                "hipwb/v1": finding.id,
            },
        }

    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.title},
            "fullDescription": {"text": rule.reason[:_MAX_DESCRIPTION]},
            "help": {"text": rule.explanation},
            "defaultConfiguration": {"level": _LEVELS[rule.impact]},
        }
        for rule in all_rules().values()
    ]
    driver = {"name": "hipwb", "version": version("hip-workbench"), "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": LISTED}
    # Code scanning refuses a result that has no place.
    print_document(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]},
        (result(each, each.location or Location(".")) for each in findings),
    )
