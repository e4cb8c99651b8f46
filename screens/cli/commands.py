"""The commands and their options."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from screens import reference
from screens.cli import building, deciding, questions
from screens.cli.doctor import show_diagnosis
from screens.cli.machine_output import print_json, print_sarif
from screens.cli.opening import opened, scanned
from screens.cli.options import (
    HERE,
    AllowDirty,
    Arch,
    As,
    Branch,
    BuildCommand,
    BuildSystem,
    Folder,
    Format,
    Investigate,
    Output,
    PortStyle,
    Repo,
    ScanFormat,
    Untried,
    Yes,
)
from screens.cli.printing import show, show_caveats, show_findings
from screens.report import report_lines
from workbench.configuration import Configuration
from workbench.demo import DEFAULT_SAMPLE, make_demo
from workbench.errors import WorkbenchError
from workbench.model import Impact
from workbench.port import Port
from workbench.sharing import is_owned_by
from workbench.vcs.repository import root_of

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        show(f"hipwb {version('hip-workbench')}")
        raise typer.Exit


@app.callback()
def _hipwb(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Port a CUDA repository to AMD's HIP. `hipwb [PATH]` opens the workbench."""


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@app.command("open")
def open_workbench(
    path: Folder = HERE,
    arch: Arch = None,
    style: PortStyle = None,
    branch: Branch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    log: Annotated[Path | None, typer.Option("--log", help="Triage this build log.")] = None,
    build_system: BuildSystem = None,
    person: As = None,
) -> int:
    """Open the workbench. The word `open` may be left out."""
    with Port(
        path,
        {"arch": arch, "style": style, "branch": branch, "build_command": build_command, "build_system": build_system},
    ) as port:
        if not _has_terminal():
            raise WorkbenchError(
                "the workbench needs a terminal: use `ssh -t`, or `hipwb scan` and `hipwb port` in scripts"
            )
        from screens.tui.app import run_workbench  # Textual takes long to import, and no other command needs it

        return run_workbench(port, yes=yes, log=log)


@app.command("demo")
def demo(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="A sample project.")] = DEFAULT_SAMPLE,
    arch: Arch = None,
    style: PortStyle = None,
    yes: Yes = False,
) -> int:
    """Copy a sample project into a fresh repository, and open it."""
    folder = make_demo(name)
    status = open_workbench(folder, arch, style, yes=yes) if _has_terminal() else 0
    show(f"The demo repository is {folder}")
    return status


@app.command("scan")
def scan(
    path: Folder = HERE,
    quick: Annotated[bool, typer.Option("--quick", help="The token pass alone, without libclang.")] = False,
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
    person: As = None,
) -> int:
    """List the findings. Changes nothing."""
    with scanned(path, quick=quick, arch=arch, style=style, build_system=build_system) as port:
        findings = [each for each in port.findings() if owner is None or is_owned_by(port, each, owner)]
        if output is ScanFormat.JSON:
            depth = port.scanner and port.scanner.depths(port.scanner.paths())
            print_json(
                port,
                findings,
                depth=depth,
                disputes=[{"id": each.id, "message": each.message} for each in port.disputes()],
            )
        elif output is ScanFormat.SARIF:
            print_sarif(findings)
        else:
            show_findings(findings)
            show_caveats(port)
        failing = list(Impact)[: list(Impact).index(fail_on) + 1] if fail_on else []
        return int(any(finding.impact in failing for finding in findings))


@app.command("port")
def port_repository(
    path: Folder = HERE,
    review: Annotated[bool, typer.Option("--review", help="Also accept the fixes that ask for review.")] = False,
    style: PortStyle = None,
    arch: Arch = None,
    branch: Branch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    allow_dirty: AllowDirty = False,
    output: Output = Format.TEXT,
    build_system: BuildSystem = None,
    person: As = None,
) -> int:
    """Accept the safe fixes, build, fix what the build reveals, and repeat."""
    with opened(
        path, arch=arch, style=style, branch=branch, build_command=build_command, build_system=build_system
    ) as port:
        return building.run_port(port, output, review=review, yes=yes, allow_dirty=allow_dirty)


@app.command("build")
def build(
    path: Folder = HERE,
    arch: Arch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    quick: Untried = False,
    investigate: Investigate = False,
    output: Output = Format.TEXT,
    build_system: BuildSystem = None,
    person: As = None,
) -> int:
    """Build with hipcc, and list the problems."""
    with opened(path, arch=arch, build_command=build_command, build_system=build_system) as port:
        return building.run_build(port, output, yes=yes, quick=quick, investigate=investigate)


@app.command("triage")
def triage(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A build's log; - for standard input.")],
    repo: Repo = HERE,
    arch: Arch = None,
    quick: Untried = False,
    investigate: Investigate = False,
    output: Output = Format.TEXT,
) -> int:
    """List the problems in a log that was made elsewhere."""
    with opened(repo, arch=arch) as port:
        return building.run_triage(port, log, output, quick=quick, investigate=investigate)


for command in (deciding.accept, deciding.reject, deciding.note, deciding.claim, deciding.sync, deciding.undo):
    app.command(command.__name__)(command)


@app.command("report")
def report(path: Folder = HERE, style: PortStyle = None, arch: Arch = None, build_system: BuildSystem = None) -> None:
    """Describe the port so far, in Markdown."""
    with scanned(path, style=style, arch=arch, build_system=build_system) as port:
        show("\n".join(report_lines(port)))


@app.command("explain")
def explain(subject: Annotated[str, typer.Argument(metavar="RULE_OR_NAME")]) -> None:
    """Explain a rule, or say what a CUDA name is in HIP."""
    configuration = Configuration(root_of(HERE), {})
    configuration.probe()
    show(reference.explain(subject, configuration.toolchain))


@app.command("doctor")
def doctor(path: Folder = HERE, arch: Arch = None, yes: Yes = False) -> None:
    """Say which tools were found, what is missing, and how to get it."""
    configuration = Configuration(root_of(path), {"arch": arch})
    questions.confirm_settings(configuration, yes=yes)
    configuration.probe()
    show_diagnosis(configuration)
