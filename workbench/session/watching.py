"""Notices saved files, and commits or switches made from outside, and what other apps on the checkout do."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from workbench.buildsys.flags import DATABASE
from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.project import BUILD_FOLDER
from workbench.text.paths import SOURCE_SUFFIXES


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
            or path.endswith(("/HEAD", "/index"))
            or ("/refs/" in path and not path.endswith(".lock"))
        )
    return f"/{BUILD_FOLDER}/" not in path and (path.endswith((*SOURCE_SUFFIXES, DATABASE)) or is_build_file(path))


def watch(
    folders: list[Path], on_files: Callable[[list[str]], None], on_others: Callable[[], None], stop: threading.Event
) -> None:
    """Blocks until `stop` is set."""
    for polling in (None, True):  # the second time round, the system has run out of watches
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=_matters,
                stop_event=stop,
                debounce=250,
                step=15,
                force_polling=polling,
                poll_delay_ms=700,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                paths = [path for _, path in changes]
                if any(map(_is_from_others, paths)):
                    on_others()
                if not all(map(_is_from_others, paths)):
                    on_files(paths)
        except (OSError, RuntimeError):
            continue
        return
