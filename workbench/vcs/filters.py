"""Files that git stores in another form than it checks out: through git-lfs or another filter, or re-encoded.

Their stored form may be a pointer or a cipher, so changes to them are merged in the checked-out form.
"""

from collections.abc import Iterable

from workbench.vcs.command import nul_separated, nul_terminated
from workbench.vcs.repository import Repository

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class Filters:
    def __init__(self, repository: Repository, paths: Iterable[str]) -> None:
        self._repository = repository
        asked = nul_terminated(paths)
        words = nul_separated(repository.git("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=asked)) if asked else []
        self.paths = {
            path for path, value in zip(words[::3], words[2::3], strict=True) if value not in ("unspecified", "unset")
        }

    def smudged(self, path: str, stored: str | None) -> str | None:
        if stored is None or path not in self.paths:
            return stored
        blob = self._repository.git("hash-object", "-w", "--stdin", "--no-filters", stdin=stored).strip()
        text = self._repository.git("cat-file", "--filters", f"--path={path}", blob)
        return text.replace(f"$Id: {blob} $", "$Id$")  # or every change would seem to touch that line

    def cleaned(self, path: str, text: str | None) -> str | None:
        return as_stored(self._repository, path, text) if text is not None and path in self.paths else text


def as_stored(repository: Repository, path: str, text: str) -> str | None:
    """Text on disk as git would store it, after core.autocrlf and attributes."""
    blob = repository.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=text).strip()
    return repository.read_objects([blob])[0]
