"""The commands that look and change nothing."""

from typing import Annotated

import typer

from screens.cli.machine_output import print_json
from screens.cli.opening import scanned, wait_for_analysis
from screens.cli.options import (
    HERE,
    Arch,
    As,
    BuildSystem,
    Folder,
    PortStyle,
    ScanFormat,
)
from screens.cli.printing import show, show_caveats, show_findings
from workbench.model import Impact
from workbench.port import Port


def _found_at(revision: str, port: Port, *, quick: bool) -> set[tuple[str, Impact]]:
    """With today's toolchain."""
    settings = port.environment().settings
    options = {name: getattr(settings, name) for name in ("build_system", "hipcc", "launcher", "sysroot")}
    with Port(
        port.checkout_of(revision), {**options, "style": port.style, "arch": port.environment().targets or None}
    ) as earlier:
        wait_for_analysis(earlier, quick=quick)
        return {(each.id, each.impact) for each in earlier.findings()}


def scan(
    path: Folder = HERE,
    quick: Annotated[
        bool, typer.Option("--quick", help="Only read the text, without parsing it with libclang.")
    ] = False,
    output: Annotated[ScanFormat, typer.Option("--format")] = ScanFormat.TEXT,
    arch: Arch = None,
    style: PortStyle = None,
    build_system: BuildSystem = None,
    fail_on: Annotated[
        Impact | None, typer.Option("--fail-on", help="Exit with 1 if a finding is this bad, or worse.")
    ] = None,
    owner: Annotated[
        str | None, typer.Option("--owner", help="Only what this person has claimed; `me` is you.")
    ] = None,
    since: Annotated[
        str | None, typer.Option("--since", metavar="REF", help="Only what is new since HEAD parted from this commit.")
    ] = None,
    person: As = None,
) -> int:
    """List the findings. Changes nothing."""
    options = {"arch": arch, "style": style, "build_system": build_system}
    with scanned(path, quick=quick, until_found=(), is_for_a_verdict=fail_on is not None, **options) as port:
        findings = [each for each in port.findings() if owner is None or port.is_owned_by(each, owner)]
        if since is not None:
            earlier = _found_at(since, port, quick=quick)
            findings = [each for each in findings if (each.id, each.impact) not in earlier]
        if output is ScanFormat.JSON:
            depth = {path: str(depth) for path, depth in port.depths().items()}
            print_json(
                port,
                findings,
                depth=depth,
                disputes=[{"id": each.id, "message": each.message} for each in port.disputes()],
            )
        elif output is ScanFormat.SARIF:
            from screens.cli.sarif import print_sarif  # the package's metadata is slow to import

            print_sarif(findings, port.source)
        else:
            show_findings(findings)
            show_caveats(port)
        failing = list(Impact)[: list(Impact).index(fail_on) + 1] if fail_on else []
        return int(any(finding.impact in failing for finding in findings))


def report(path: Folder = HERE, style: PortStyle = None, arch: Arch = None, build_system: BuildSystem = None) -> None:
    """Describe the port so far, in Markdown."""
    from screens.report import report_lines  # it imports the emulator, which a scan does not need

    with scanned(path, style=style, arch=arch, build_system=build_system) as port:
        show("\n".join(report_lines(port)))
