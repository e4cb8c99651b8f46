"""Notices saved files, and commits or switches made from outside, and what other apps on the checkout do."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from workbench.buildsys.flags import DATABASE
from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.project import BUILD_FOLDER
from workbench.errors import WorkbenchError
from workbench.session.sharing import look_at_others
from workbench.session.workspace import NEWS_FILE, Workspace
from workbench.text.paths import SOURCE_SUFFIXES

_QUIET_MILLISECONDS = 500
_SECONDS_BETWEEN_LOOKS = 2


def _is_from_others(path: str) -> bool:
    """Another hipwb's cursor, build or decision."""
    return (
        "/.git/" in path
        and "/hipwb/" in path
        and path.endswith((".json", "/decisions"))
        and "/." not in path.rpartition("/hipwb/")[2]
    )


def _matters(_: watchfiles.Change, path: str) -> bool:
    if path.endswith((f"-{os.getpid()}.json", "-draft")):  # this app's own cursor, or a file that it is writing
        return False
    if "/.git/" in path:
        return (
            _is_from_others(path)
            or path.endswith(("/HEAD", "/index", f"/hipwb/{NEWS_FILE}"))
            or ("/refs/" in path and not path.endswith(".lock"))
        )
    return f"/{BUILD_FOLDER}/" not in path and (path.endswith((*SOURCE_SUFFIXES, DATABASE)) or is_build_file(path))


def _batches(folders: list[Path], stop: threading.Event) -> Iterator[list[str] | None]:
    """The paths that have changed; None where some may have been missed."""
    is_polling, has_missed = None, False
    while not stop.is_set():
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=_matters,
                stop_event=stop,
                debounce=250,
                step=15,
                rust_timeout=_QUIET_MILLISECONDS,
                yield_on_timeout=True,
                force_polling=is_polling,
                poll_delay_ms=700,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                if changes or has_missed:
                    yield None if has_missed else [path for _, path in changes]
                has_missed = False
        except RuntimeError:  # watchfiles gives up at a name that is not UTF-8
            if has_missed:
                yield None
        except (OSError, UnicodeError):  # the system has run out of watches, or the folder's own name is such a one
            if is_polling:
                stop.wait(_SECONDS_BETWEEN_LOOKS)
                yield None
            is_polling = True
        has_missed = True


def follow_changes(workspace: Workspace, stop: threading.Event, on_error: Callable[[Exception], None]) -> None:
    """Blocks until `stop` is set."""
    for paths in _batches([workspace.repository.root, workspace.repository.common_folder], stop):
        try:
            # Before the scan has begun the toolchain is not known, and another's build could not be checked.
            if workspace.scanner and (paths is None or any(map(_is_from_others, paths))):
                look_at_others(workspace)
            if paths is None or not all(map(_is_from_others, paths)):
                workspace.take_in(paths or ())
        except (WorkbenchError, OSError) as error:
            on_error(error)
