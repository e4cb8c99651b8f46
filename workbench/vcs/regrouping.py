"""Makes other commits of a branch's changes. The last of them has the branch's own tree."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from workbench.text.changes import Change, merge
from workbench.vcs.command import nul_terminated
from workbench.vcs.diffs import NO_FILE, FileDiff, tree_diff
from workbench.vcs.repository import Entry, Repository

_MISSING = (NO_FILE, "")


@dataclass
class Topic:
    """One new commit."""

    message: str
    commits: list[str] = field(default_factory=list)  # whose changes it takes, to the files that no topic owns
    owns: Callable[[str], bool] = lambda _: False  # the files that it takes whole
    author: Sequence[str] = ()  # name, address and date, where it is somebody's own


def _entry(mode: str, blob: str) -> Entry:
    return _MISSING if mode == NO_FILE else (mode, blob)


def _applied(repository: Repository, diff: FileDiff, onto: Entry) -> Entry:
    """As much of it as fits: another topic's change, or one that was taken back, may be in its way."""
    if onto == _entry(diff.old_mode, diff.old_blob) or _MISSING in (onto, _entry(diff.new_mode, diff.new_blob)):
        return _entry(diff.new_mode, diff.new_blob)
    if not all(mode.startswith("100") for mode in (onto[0], diff.old_mode, diff.new_mode)):
        return onto
    before, after, text = repository.read_objects([diff.old_blob, diff.new_blob, onto[1]])
    merged = merge(Change(diff.path, before, after), text).text
    return diff.new_mode, repository.store_blobs([merged or ""])[0]


def _files_of(repository: Repository, base: str, head: str, topics: Sequence[Topic]) -> list[dict[str, Entry]]:
    """For each topic, the files that it changes as it leaves them."""
    diffs = {each.path: each for each in tree_diff(repository, base, head)}
    owners = {path: at for at, topic in enumerate(topics) for path in diffs if topic.owns(path)}
    now = {path: _entry(each.old_mode, each.old_blob) for path, each in diffs.items()}
    files: list[dict[str, Entry]] = [{} for _ in topics]
    last = {}
    for at, topic in enumerate(topics):
        for diff in (each for commit in topic.commits for each in tree_diff(repository, f"{commit}^", commit)):
            if diff.path in diffs and diff.path not in owners:
                files[at][diff.path] = now[diff.path] = _applied(repository, diff, now[diff.path])
                last[diff.path] = at
    # Whatever did not fit, or came with a merge, goes with the last change to its file.
    for path, diff in diffs.items():
        files[owners.get(path, last.get(path, 0))][path] = _entry(diff.new_mode, diff.new_blob)
    return files


def regrouped(repository: Repository, base: str, head: str, topics: Sequence[Topic]) -> list[tuple[str, Topic]]:
    """The new commits, oldest first. A topic that changes nothing has none."""
    made: list[tuple[str, Topic]] = []
    tip, tree, signing = base, repository.git("rev-parse", f"{base}^{{tree}}"), ["-S"] * repository.signs_commits()
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        repository.git("read-tree", base, env=index)
        for topic, files in zip(topics, _files_of(repository, base, head, topics), strict=True):
            rows = (
                f"{mode} {blob or '0' * len(base)}\t{path}"
                for path, (mode, blob) in sorted(files.items(), key=lambda each: each[1])
            )
            repository.git("update-index", "-z", "--index-info", stdin=nul_terminated(rows), env=index)
            if tree != (tree := repository.git("write-tree", env=index)):
                author = dict(
                    zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), topic.author, strict=False)
                )
                tip = repository.git(
                    "commit-tree", *signing, "-p", tip, tree.strip(), stdin=topic.message, env=author
                ).strip()
                made.append((tip, topic))
    return made
