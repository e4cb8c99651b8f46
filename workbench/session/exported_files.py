"""Writes an export's description and patches without replacing anybody's own text."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.session.exporting import Export
from workbench.session.workspace import Workspace
from workbench.storage import user_state
from workbench.text.file import decode, digest, encode
from workbench.vcs.command import GitError, run_git

_FILE_NAME = "pull-request.md"


def _question(file: Path) -> str:
    return f"export written to {file.resolve()}"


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


def _patches_in(folder: Path) -> dict[str, str]:
    return {file.name: digest(decode(file.read_bytes())) for file in sorted(folder.glob("*.patch"))}


def write_patches(workspace: Workspace, made: Export, folder: Path) -> list[str]:
    """In place of an earlier export's, so that `git am FOLDER/*` works."""
    earlier, written = _patches_in(folder), user_state.recall(_question(folder)) or {}
    with tempfile.TemporaryDirectory() as drafts:
        options = ("--no-signature", "--no-cover-letter", "--no-ext-diff", "--no-textconv", "--suffix=.patch")
        workspace.repository.git("format-patch", *options, "-o", drafts, f"{made.base}..{made.commits[-1].id}", "--")
        new = _patches_in(Path(drafts))
        others = [name for name, content in earlier.items() if content not in (written.get(name), new.get(name))]
        if others:
            raise WorkbenchError(
                f"the branch is made, but {folder} holds other patches, such as {others[0]}: name an empty folder"
            )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            user_state.remember(_question(folder), new)
            for name in earlier:
                (folder / name).unlink()
            return [str(shutil.copyfile(Path(drafts, name), folder.absolute() / name)) for name in new]
        except OSError as error:
            raise WorkbenchError(f"the branch is made, but {folder} cannot be written ({error.strerror})") from None
