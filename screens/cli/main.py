"""The entry point: whatever goes wrong leaves as one line and an exit status."""

import os
import signal
import sys

from screens.crash import crash_notice
from screens.words import printable
from workbench.errors import WorkbenchError

UNUSABLE = 2
CRASHED = 3


def _run(arguments: list[str]) -> int:
    import typer

    from screens.cli.commands import app

    commands = {command.name for command in app.registered_commands}
    if not arguments or (arguments[0] not in commands and arguments[0] not in ("--help", "-h", "--version")):
        arguments = ["open", *arguments]
    try:
        return app(arguments, prog_name="hipwb", standalone_mode=False) or 0
    except typer.TyperException as error:
        raise WorkbenchError(f"{' '.join(error.format_message().split()).rstrip('.')}: see `hipwb --help`") from None
    except typer.Abort:
        raise KeyboardInterrupt from None


def main() -> None:
    # As an exception, this ends a build too. A hang-up just ends hipwb: the build goes on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (WorkbenchError, OSError) as error:
        print(f"hipwb: {printable(str(error))}", file=sys.stderr)
        status = UNUSABLE
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        print(f"hipwb: {printable(crash_notice(error))}", file=sys.stderr)
        status = CRASHED
    sys.exit(status)
