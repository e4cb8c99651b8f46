"""Writes many commit objects with one process of git's. No reference moves."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.text.file import encode
from workbench.vcs.command import with_settings
from workbench.vcs.repository import Repository

FOLDER_MODE = "040000"

_SCRATCH = "refs/hipwb/importing"  # fast-import wants a name, and writes no reference that is reset at the end
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}  # what `git commit` makes of bytes that are not UTF-8


class Draft(NamedTuple):
    message: str
    entries: Sequence[tuple[str, str, str]]  # what it changes: a mode, an object and a path, which "" is the root of


class Written(NamedTuple):
    commit: str
    tree: str


def _quoted(path: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", path).replace("\n", "\\n") + '"'


def write_commits(repository: Repository, parent: str | None, drafts: Sequence[Draft]) -> list[Written]:
    """Each on top of the one before."""
    author, committer = (repository.git("var", f"GIT_{role}_IDENT").strip() for role in ("AUTHOR", "COMMITTER"))
    lines = [f"reset {_SCRATCH}", f"from {parent}"] if parent else []
    for mark, (message, entries) in enumerate(drafts, 1):
        people, text = (each.translate(_AS_LATIN_1) for each in (f"author {author}\ncommitter {committer}", message))
        lines += (f"commit {_SCRATCH}", f"mark :{mark}", people, f"data {len(encode(text))}", text)
        lines += (f"M {mode} {entry} {_quoted(path)}" for mode, entry, path in entries)
        lines += ("", f"get-mark :{mark}", f'ls :{mark} ""')
    settings = with_settings({"core.ignoreCase": "false", "pack.compression": "1"})
    stream = "\n".join([*lines, f"reset {_SCRATCH}", ""])
    answers = repository.git("fast-import", "--quiet", "--depth=0", stdin=stream, env=settings).splitlines()
    return [Written(commit, row.split()[2]) for commit, row in zip(answers[::2], answers[1::2], strict=True)]
