"""The entry point: whatever goes wrong leaves as one line and an exit status."""

import gc
import os
import signal
import sys
from functools import partial
from typing import Any

from screens.cli.names import COMMANDS
from screens.words import has_terminal, printable
from workbench.errors import WorkbenchError

UNUSABLE = 2
CRASHED = 3
_HELP = {"--help", "-h"}


def _start_workers_for_a_scan() -> None:
    """One core imports the engine, which a scan and its workers both need, while the other asks hipcc."""
    gc.set_threshold(100_000)  # it has no screen that a longer pause would hold up
    from workbench.session.configuration import probe_soon

    probe_soon()  # none of its flags chooses another hipcc
    from workbench.analysis import fork_server, worker

    worker.load_engine()
    fork_server.start_as_fork(worker.fork_on_request)


def _command(arguments: list[str]) -> Any:
    if arguments[0] == "scan" and _HELP.isdisjoint(arguments):
        _start_workers_for_a_scan()
    elif arguments[0] in ("open", "port") and _HELP.isdisjoint(arguments):
        from workbench.analysis import fork_server

        fork_server.start()  # it imports the rules on another core meanwhile
    from screens.cli.commands import run

    return run(arguments)


def _run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*COMMANDS, *_HELP, "--version"):
        arguments = ["open", *arguments]
    path = next((word for word in arguments[1:2] if word and not word.startswith("-")), ".")
    if arguments[0] != "open" or _HELP & set(arguments) or not (has_terminal() and os.path.exists(path)):
        return int(_command(arguments))
    # Reading the arguments takes a third as long as starting Textual, so the first screen comes before it.
    gc.disable()  # until the app has loaded: importing makes many objects, and no garbage
    from screens.tui.app import run_workbench

    return run_workbench(os.path.basename(os.path.abspath(path)), partial(_command, arguments))


def main() -> None:
    gc.set_threshold(5000, 10, 200)  # findings are many and hold no cycles, so looking for those only costs time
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
        from screens.crash import crash_notice

        print(f"hipwb: {printable(crash_notice(error))}", file=sys.stderr)
        status = CRASHED
    gc.freeze()  # or Python would go through every finding on its way out
    sys.exit(status)
