"""Writes a pull request's description without replacing anybody's own text."""

from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.session.workspace import Workspace
from workbench.storage import user_state
from workbench.text.file import decode, digest, encode
from workbench.vcs.command import GitError, run_git

_FILE_NAME = "pull-request.md"


def _question(file: Path) -> str:
    return f"description written to {file.resolve()}"


def _is_tracked(file: Path) -> bool:
    try:
        return bool(run_git(file.resolve().parent, "--literal-pathspecs", "ls-files", "--", file.resolve().name))
    except GitError:
        return False


def _is_somebodys(file: Path, text: str) -> bool:
    if not file.is_file():
        return False
    present = decode(file.read_bytes())
    return present not in ("", text) and digest(present) != user_state.recall(_question(file))


def save_description(workspace: Workspace, text: str, named: Path | None) -> Path:
    file = named or workspace.builder.cache_folder / _FILE_NAME
    if named and named.is_file() and _is_tracked(named):
        raise WorkbenchError(f"git tracks {named}, so the description was not written there: name a new file")
    others = (file.with_stem(f"{file.stem}-{number}") for number in count(2))
    try:
        if _is_somebodys(file, text):
            file = next(each for each in others if not (_is_somebodys(each, text) or _is_tracked(each)))
        file.write_bytes(encode(text))
    except OSError as error:
        raise WorkbenchError(f"the branch is made, but {file} cannot be written ({error.strerror})") from None
    user_state.remember(_question(file), digest(text))
    return file
