"""The commands that open the app."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from screens.cli.options import (
    HERE,
    Arch,
    As,
    Branch,
    BuildCommand,
    BuildSystem,
    Defines,
    Folder,
    PortStyle,
    Targets,
    Yes,
)
from screens.tui.app import Opened, run_workbench
from screens.words import has_terminal, printable
from workbench.errors import WorkbenchError
from workbench.port import Port
from workbench.session.demo import DEFAULT_SAMPLE, make_demo
from workbench.triage.logs.lines import read_log_file


def open_workbench(
    path: Folder = HERE,
    arch: Arch = None,
    style: PortStyle = None,
    branch: Branch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    log: Annotated[Path | None, typer.Option("--log", help="Triage this build log.")] = None,
    build_system: BuildSystem = None,
    defines: Defines = None,
    targets: Targets = None,
    person: As = None,
) -> Opened:
    """Open the workbench. The word `open` may be left out."""
    options = {
        "arch": arch,
        "style": style,
        "branch": branch,
        "build_command": build_command,
        "build_system": build_system,
        "configure_options": defines,
        "targets": targets,
    }
    port = Port(path, options)
    if not has_terminal():
        raise WorkbenchError(
            "the workbench needs a terminal: use `ssh -t`, or `hipwb scan` and `hipwb port` in scripts"
        )
    if log:
        read_log_file(log)  # a wrong path ends the app, as any wrong argument does
    return Opened(port, yes, log)


def demo(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="A sample project.")] = DEFAULT_SAMPLE,
    arch: Arch = None,
    style: PortStyle = None,
    yes: Yes = False,
) -> int:
    """Copy a sample project into a fresh repository, and open it."""
    folder = make_demo(name)
    status = run_workbench(name, partial(open_workbench, folder, arch, style, yes=yes)) if has_terminal() else 0
    print(printable(f"The demo repository is {folder}"))
    return status
