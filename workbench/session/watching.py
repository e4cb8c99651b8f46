"""Notices saved files, and commits or switches made from outside, and what other apps on the checkout do."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import watchfiles

from workbench.buildsys.flags import DATABASE
from workbench.buildsys.kinds import is_build_file
from workbench.errors import WorkbenchError
from workbench.session.sharing import look_at_others
from workbench.session.workspace import NEWS_FILE, Workspace
from workbench.text.paths import BUILD_FOLDER, SOURCE_SUFFIXES
from workbench.text.tree import Stamp, stamp_of
from workbench.vcs.repository import Repository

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


class _Subfolders:
    """All that is watched in depth. Sandboxes in git's folder are left out, since their links lead everywhere."""

    def __init__(self, repository: Repository, stop: threading.Event) -> None:
        self._repository = repository
        self._stop = stop
        self._stamps = self._stamps_now()
        self.folders = self._folders_now()

    def _stamps_now(self) -> list[Stamp]:
        return [stamp_of(self._repository.root), stamp_of(self._repository.git_folder)]

    def _folders_now(self) -> set[Path]:
        repository = self._repository
        of_git = (repository.common_folder / "refs", repository.shared_folder)
        return {each for each in (*repository.root.glob("*"), *of_git) if each.is_dir() and each.name != ".git"}

    def is_set(self) -> bool:
        """As an event: whether it is time to stop, or to watch other folders."""
        earlier, self._stamps = self._stamps, self._stamps_now()
        if self._stamps != earlier and self._folders_now() != self.folders:
            self._stamps = earlier  # so that the answer stays
            return True
        return self._stop.is_set()


def _batches(folders: Collection[Path], stop: threading.Event | _Subfolders) -> Iterator[list[str] | None]:
    """The paths that have changed; None where some may have been missed."""
    is_polling, has_missed = None, False
    while not stop.is_set():
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=_matters,
                stop_event=stop,
                recursive=isinstance(stop, _Subfolders),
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
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                yield None
            is_polling = True
        has_missed = True


def follow_changes(workspace: Workspace, stop: threading.Event, on_error: Callable[[Exception], None]) -> None:
    """Blocks until `stop` is set."""
    repository = workspace.repository

    def take_in(batches: Iterable[list[str] | None]) -> None:
        for paths in batches:
            try:
                # Before the scan has begun the toolchain is not known, and another's build could not be checked.
                if workspace.scanner and (paths is None or any(map(_is_from_others, paths))):
                    look_at_others(workspace)
                if paths is None or not all(map(_is_from_others, paths)):
                    workspace.take_in(paths or ())
            except (WorkbenchError, OSError) as error:
                on_error(error)

    tops = _batches([repository.root, repository.git_folder], stop)
    (at_the_top := threading.Thread(target=take_in, args=[tops], name="watch", daemon=True)).start()
    subfolders = _Subfolders(repository, stop)
    while not stop.is_set():
        take_in(_batches(subfolders.folders, subfolders))
        subfolders = _Subfolders(repository, stop)
        take_in([] if stop.is_set() else [None])
    at_the_top.join()
