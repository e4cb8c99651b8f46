"""Reads and writes the work tree's files, and says beforehand which cannot be written."""

import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.text.file import decode, encode
from workbench.text.paths import folders_above
from workbench.vcs.repository import Repository


def read_disk(repository: Repository, path: str) -> str | None:
    try:
        with open(f"{repository.root}/{path}", "rb", buffering=0) as file:
            return decode(file.read())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


def write_file(repository: Repository, path: str, text: str | None, *, is_in_git: bool = False) -> None:
    """All or nothing. ext4 sends a file that replaces another to the disk at once, unless its space was reserved.

    That wait is worthwhile only for a text that git does not have.
    """
    file, draft = f"{repository.root}/{path}", _draft_of(repository, path)
    remove_draft(repository, path)  # a link there would be written through
    if text is None:
        Path(file).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(os.path.dirname(file))
        return
    mode = None
    try:
        mode = stat.S_IMODE(os.stat(file).st_mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(file), exist_ok=True)
    with open(draft, "wb") as stream:
        if (data := encode(text)) and is_in_git:
            os.posix_fallocate(stream.fileno(), 0, len(data))
        stream.write(data)
        if mode is None and text.startswith("#!"):
            mode = stat.S_IMODE(os.fstat(stream.fileno()).st_mode)
            mode |= (mode & 0o444) >> 2  # whoever may read a new script may run it
        if mode is not None:
            os.fchmod(stream.fileno(), mode)
    os.replace(draft, file)


def _draft_of(repository: Repository, path: str) -> str:
    folder, name = os.path.split(f"{repository.root}/{path}")
    return f"{folder}/.{name}.hipwb-draft"


def remove_draft(repository: Repository, path: str) -> None:
    if os.path.lexists(draft := _draft_of(repository, path)):
        os.unlink(draft)


def check_writable(repository: Repository, paths: Iterable[str]) -> None:
    root, folders = str(repository.root), set()
    for path in paths:
        file = f"{root}/{path}"
        places = [file]
        if (parent := os.path.dirname(file)) not in folders:
            folders.add(parent)
            if os.path.realpath(parent) != parent:
                raise _through_a_link(path)
            while not os.path.exists(parent):
                parent = os.path.dirname(parent)
            if not os.path.isdir(parent):
                raise WorkbenchError(
                    f"{path} cannot be made because {os.path.basename(parent)} is a file: rename that file"
                )
            places.append(parent)
        for place in places:
            with suppress(FileNotFoundError):
                if stat.S_ISLNK(mode := os.lstat(place).st_mode):
                    raise _through_a_link(path)
                # Root may write anywhere, but a file marked read-only was marked for a reason.
                if not (mode & stat.S_IWUSR and os.access(place, os.W_OK)):
                    name = os.path.relpath(place, root)
                    raise WorkbenchError(f"{name} is read-only: make it writable (chmod u+w) and try again")


def _through_a_link(path: str) -> WorkbenchError:
    return WorkbenchError(f"{path} is reached through a symbolic link: make it an ordinary file or folder")


def check_checked_out(repository: Repository, paths: Collection[str]) -> None:
    """Git would remove a file outside a sparse checkout at the next switch, and the build would then miss it."""
    missing = [path for path in paths if not os.path.exists(f"{repository.root}/{path}")]
    patterns = repository.git_folder / "info/sparse-checkout"
    if not (missing and patterns.is_file() and repository.ask("config", "--bool", "core.sparseCheckout") == "true"):
        return
    from pathspec import PathSpec  # slow to import, and seldom needed

    wanted = PathSpec.from_lines("gitignore", decode(patterns.read_bytes()).splitlines())
    for path in missing:
        # As in git, the nearest of a file and its folders that any pattern matches decides.
        places = (path, *(f"{folder}/" for folder in folders_above(path) if folder))
        verdicts = (wanted.check_file(place).include for place in places)
        if not next((each for each in verdicts if each is not None), False):
            raise WorkbenchError(
                f"{path} is outside the sparse checkout: run `git sparse-checkout add {os.path.dirname(path) or path}`"
            )
