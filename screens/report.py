"""The port so far: in Markdown for a pull request or a hand-over, and in short for the app."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from screens.words import count, fix_kind, printable
from workbench.analysis.registry import all_rules
from workbench.model import Finding
from workbench.port import Port
from workbench.session.overview import Overview, Package, overview_of
from workbench.vcs.repository import name_of

_MAX_ROWS = 50
_INSTALLED = {True: "installed", False: "not installed", None: "not checked"}


def _text(text: object) -> str:
    return re.sub(r"([\\`*_<>\[\]|@~&])", r"\\\1", printable(str(text)))


def _shares(port: Port, overview: Overview) -> list[tuple[str, int]]:
    return [
        ("Commits made", sum(commit.is_standing for commit in port.commits)),
        ("Findings with an automatic fix", len(overview.automatic)),
        ("Findings with a fix to review", len(overview.to_review)),
        ("Findings that need a person", len(overview.by_hand)),
        ("Hazards among them: these compile, and go wrong", len(overview.hazards)),
    ]


def _package(package: Package) -> str:
    return f"{package.title}: {package.debian} (Debian) or {package.amd} (AMD), {_INSTALLED[package.is_installed]}"


def _project(port: Port) -> str:
    kinds = ", ".join(sorted({project.kind for project in port.projects})) or "none found"
    several = f" ({count(len(port.projects), 'project')})" if len(port.projects) > 1 else ""
    return (
        f"Build: {kinds}{several}. Style: {'none, as torch does the renaming' if port.setup.is_torch else port.style}."
    )


def overview_text(port: Port) -> str:
    overview = overview_of(port)
    shares = (f"{number:>7,}  {what}" for what, number in _shares(port, overview))
    packages = (f"  {_package(each)}" for each in overview.packages)
    checks = (f"  {each}" for each in overview.checks)
    return "\n".join([_project(port), "", *shares, "", "ROCm packages", *packages, "", "What was checked", *checks])


def _listed(port: Port, heading: str, findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        yield f"\n## {heading}\n"
    for finding in findings[:_MAX_ROWS]:
        owners = ", ".join(map(name_of, port.decisions.owners(finding.id)))
        place = f"{finding.location}: " if finding.location else ""
        yield f"- {_text(place + finding.message)} ({finding.id}{f', claimed by {_text(owners)}' * bool(owners)})"
        records = [*filter(None, [port.decisions.rejected.get(finding.id)]), *port.decisions.notes.get(finding.id, [])]
        yield from (f"  - {_text(name_of(each.author))}: {_text(each.text or 'no reason given')}" for each in records)
    if len(findings) > _MAX_ROWS:
        yield f"- and {len(findings) - _MAX_ROWS} more"


def report_lines(port: Port) -> Iterator[str]:
    overview, findings, decisions = overview_of(port), port.findings(), port.decisions
    yield (
        f"# HIP port of {_text(port.scope or port.repository.root.name)}\n\n{_project(port)}\n\n"
        "| what | number |\n|---|---|"
    )
    yield from (f"| {what} | {number:,} |" for what, number in _shares(port, overview))
    yield "\n## What was checked\n"
    yield from (f"- {_text(check)}" for check in overview.checks)
    yield "\n## ROCm packages\n"
    yield from (f"- {_package(package)}" for package in overview.packages)
    if standing := [commit for commit in reversed(port.commits) if commit.is_standing]:
        yield "\n## Commits\n"
        yield from (f"- {commit.id[:7]} {_text(commit.subject)} ({_text(commit.author)})" for commit in standing)
    if findings:
        yield "\n## Open\n\n| what | fix | findings |\n|---|---|---|"
        for (rule, kind), number in Counter((each.rule or "", fix_kind(each)) for each in findings).items():
            yield f"| {_text(all_rules()[rule].title)} | {kind} | {number} |"
    shown = {each.id for each in (*overview.hazards, *overview.by_hand)}
    discussed = [
        each for each in findings if each.id not in shown and (each.id in decisions.notes or decisions.owners(each.id))
    ]
    yield from _listed(port, "Disputed", port.disputes())
    yield from _listed(port, "Hazards", overview.hazards)
    yield from _listed(port, "For a person", [each for each in overview.by_hand if each not in overview.hazards])
    yield from _listed(port, "Claimed or discussed", discussed)
    yield from _listed(port, "Rejected", port.rejected())
