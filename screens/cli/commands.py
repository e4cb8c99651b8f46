"""The commands. Only the module of the one that runs is imported."""

from importlib import import_module
from typing import Annotated, Any

import typer

from screens.cli.names import COMMANDS
from workbench.errors import WorkbenchError


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hipwb {version('hip-workbench')}")
        raise typer.Exit


def _hipwb(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Port a CUDA repository to AMD's HIP. `hipwb [PATH]` opens the workbench."""


def run(arguments: list[str]) -> Any:
    """Returns what the command does."""
    app = typer.Typer(
        callback=_hipwb,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (module, function) in COMMANDS.items():
        if arguments[0] in (name, "--help", "-h"):
            app.command(name)(getattr(import_module(f"screens.cli.{module}"), function))
    try:
        return app(arguments, prog_name="hipwb", standalone_mode=False) or 0
    except typer.TyperException as error:
        raise WorkbenchError(f"{' '.join(error.format_message().split()).rstrip('.')}: see `hipwb --help`") from None
    except typer.Abort:
        raise KeyboardInterrupt from None
