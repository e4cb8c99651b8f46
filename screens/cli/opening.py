"""Opens a port for a command, says what a person should hear first, and waits for no more than the command needs."""

from collections.abc import Sequence
from pathlib import Path

from screens.cli import questions
from screens.cli.printing import say
from workbench.port import Port

_SECONDS_BETWEEN_REPORTS = 5
_SURE_ID_LENGTH = 6  # so much of an id will not also begin one that libclang has yet to find


def opened(path: Path, **options: object) -> Port:
    port = Port(path, options)
    for notice in port.notices():
        say(notice)
    return port


def wait_for_analysis(port: Port, *, quick: bool = False, with_types: bool = True) -> None:
    while not port.wait_for_analysis(quick=quick, seconds=_SECONDS_BETWEEN_REPORTS, with_types=with_types):
        say(str(port.progress()))


def scanned(
    path: Path,
    *,
    quick: bool = False,
    until_found: Sequence[str] = (),
    is_for_a_verdict: bool = False,
    **options: object,
) -> Port:
    """`until_found` are the beginnings of ids. Where the token pass has them all, libclang is not waited for."""
    port = opened(path, **options)
    questions.warn_of_unconfirmed(port)
    if notice := port.fetch_decisions(even_if_known=is_for_a_verdict):
        say(notice)
    wait_for_analysis(port, quick=quick, with_types=not until_found)
    if until_found:
        known = [each.id for each in (*port.findings(), *port.rejected())]
        if not all(len(each) >= _SURE_ID_LENGTH and any(id.startswith(each) for id in known) for each in until_found):
            wait_for_analysis(port, quick=quick)
    return port
