"""Opens a port for a command, and says what a person should hear first."""

from pathlib import Path

from screens.cli import questions
from screens.cli.printing import say
from workbench.port import Port


def opened(path: Path, **options: object) -> Port:
    port = Port(path, options)
    for notice in port.notices():
        say(notice)
    return port


def scanned(path: Path, *, quick: bool = False, **options: object) -> Port:
    port = opened(path, **options)
    questions.warn_of_unconfirmed(port)
    port.wait_for_analysis(quick=quick)
    return port
