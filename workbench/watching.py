"""Notices saved files, and commits or switches made from outside."""

import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from workbench.projects.flags import DATABASE
from workbench.projects.kinds import is_build_file
from workbench.source.tree import SOURCE_SUFFIXES


def _matters(_: watchfiles.Change, path: str) -> bool:
    if "/.git/" in path:
        return path.endswith(("/HEAD", "/index")) or ("/refs/" in path and not path.endswith(".lock"))
    return path.endswith((*SOURCE_SUFFIXES, DATABASE)) or is_build_file(path)


def watch(folders: list[Path], on_change: Callable[[], None], stop: threading.Event) -> None:
    """Blocks until `stop` is set."""
    for polling in (None, True):  # the second time round, the system has run out of watches
        try:
            for _ in watchfiles.watch(
                *folders,
                watch_filter=_matters,
                stop_event=stop,
                debounce=400,
                force_polling=polling,
                poll_delay_ms=2000,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                on_change()
        except (OSError, RuntimeError):
            continue
        return
