"""The port at a glance: what is done and left, what it needs, and what has been checked."""

from collections import Counter
from dataclasses import dataclass

from workbench.catalog.headers import HIP_RUNTIME, PACKAGES, package_for
from workbench.model import Finding, Impact
from workbench.port import Port
from workbench.text.paths import SOURCE_SUFFIXES


@dataclass(frozen=True)
class Package:
    title: str
    debian: str
    amd: str
    is_installed: bool | None  # None without a toolchain to ask


@dataclass(frozen=True)
class Overview:
    automatic: list[Finding]
    to_review: list[Finding]
    by_hand: list[Finding]
    hazards: list[Finding]  # among those three
    packages: list[Package]
    checks: list[str]  # sentences


def overview_of(port: Port) -> Overview:
    findings = port.findings()
    return Overview(
        automatic=[each for each in findings if each.is_safe],
        to_review=[each for each in findings if each.fix and not each.is_safe],
        by_hand=[each for each in findings if not each.fix and each.impact is not Impact.NOTE],
        hazards=port.hazards(),
        packages=_packages(port),
        checks=[_analysis(port), _build(port), "Nothing was run: the workbench only compiles."],
    )


def _packages(port: Port) -> list[Package]:
    paths = (path for path in (port.scanner.paths() if port.scanner else ()) if path.endswith(SOURCE_SUFFIXES))
    headers = {each.header for path in paths if (source := port.tree.get(path)) for each in source.includes}
    keys = dict.fromkeys(filter(None, map(package_for, [HIP_RUNTIME, *sorted(headers)])))
    toolchain = port.configuration.toolchain
    return [
        Package(*PACKAGES[key], any(each.startswith(f"{key}/") for each in toolchain.headers) if toolchain else None)
        for key in keys
    ]


def _analysis(port: Port) -> str:
    scanner = port.scanner
    depths = scanner.depths(path for path in scanner.paths() if path.endswith(SOURCE_SUFFIXES)) if scanner else {}
    shallow = Counter(depth.partition(": ")[2] for depth in depths.values() if depth.startswith("tokens only"))
    reason = f" (mostly because {shallow.most_common(1)[0][0]})" if shallow else ""
    return (
        f"Source files analysed with libclang's types: {len(depths) - shallow.total()}. By tokens alone: "
        f"{shallow.total()}{reason}."
    )


def _build(port: Port) -> str:
    record = port.builder.record
    if record is None or record.summary is None:
        return "No build has finished here."
    since = "" if record.sources.head == port.repository.head() else " Commits have been made since."
    edited = " with uncommitted edits" if record.sources.edited else ""
    summary = port.with_hazards(record.summary) if record.summary.startswith("built") else record.summary
    return f"{record.toolchain} ran `{record.command}` on {record.sources.head[:7]}{edited}: {summary}.{since}"
