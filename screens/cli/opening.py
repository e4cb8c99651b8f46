"""Opens a port for a command, and says what a person should hear first."""

from pathlib import Path

from screens.cli import questions
from screens.cli.printing import say
from workbench.port import Port
from workbench.session.sharing import notices


def opened(path: Path, **options: object) -> Port:
    port = Port(path, options)
    for notice in notices(port):
        say(notice)
    return port


def scanned(path: Path, *, quick: bool = False, **options: object) -> Port:
    port = opened(path, **options)
    questions.warn_of_unconfirmed(port.configuration)
    port.analyse(quick=quick).wait()
    return port
