"""Several commits that are made at once, so that the files, the index and the branch are written only once.

`git commit` does not run. So this is only for files that hold no edits of the user's, where no hook and no signing
would miss a commit.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise

from workbench.errors import StaleFixError
from workbench.text.changes import Change
from workbench.vcs.command import with_settings
from workbench.vcs.commits import REFLOG_SETTINGS, move_on, ready_to_commit
from workbench.vcs.diffs import patch_id
from workbench.vcs.hooks import has_hooks
from workbench.vcs.importing import FOLDER_MODE, Draft, write_commits
from workbench.vcs.journal import REFLOG_ACTION
from workbench.vcs.repository import Repository
from workbench.vcs.staging import Versions
from workbench.vcs.threads import THREADS
from workbench.vcs.trailers import with_patch_id


def can_make_series(repository: Repository) -> bool:
    is_encoded = repository.ask("config", "i18n.commitEncoding") is not None
    return not (has_hooks(repository) or repository.signs_commits() or is_encoded)


def fits_a_series(file: Versions) -> bool:
    return file.is_stored_as_is and not file.has_edits and file.committed.after is not None


class Series:
    def __init__(self, repository: Repository) -> None:
        self.files: dict[str, Versions] = {}  # from before the first commit to after the last
        self._repository = repository
        self._parent = repository.head()
        self._steps: list[tuple[str, list[str], Future[list[str]]]] = []  # a message, paths and their blobs
        self._threads = ThreadPoolExecutor(THREADS)

    def add(self, changes: Sequence[Change], first_changed: Sequence[Versions], message: str) -> None:
        """`first_changed` are the changes to files that the series does not have yet."""
        self.files |= {file.committed.path: file for file in first_changed}
        for change in changes:
            file = self.files[change.path]
            whole = Change(change.path, file.committed.before, change.after)
            self.files[change.path] = replace(file, committed=whole, on_disk=whole)
        blobs = self._threads.submit(self._repository.store_blobs, [change.after or "" for change in changes])
        self._steps.append((message, [change.path for change in changes], blobs))

    def commit(self, branch: str) -> list[str]:
        """All of them or none. Returns their ids, oldest first."""
        repository, parent = self._repository, self._parent
        with self._threads:
            trees = self._trees()
            ids = self._threads.map(lambda pair: patch_id(repository, *pair), pairwise([parent, *trees]))
            messages = [with_patch_id(step[0], each) for step, each in zip(self._steps, ids, strict=True)]
        drafts = [Draft(message, [(FOLDER_MODE, tree, "")]) for message, tree in zip(messages, trees, strict=True)]
        made = [each.commit for each in write_commits(repository, parent, drafts)]
        reason = f"{REFLOG_ACTION}: {messages[-1].splitlines()[0]}"
        update = partial(
            repository.git, "update-ref", "-m", reason, "HEAD", made[-1], parent, env=with_settings(REFLOG_SETTINGS)
        )
        with ready_to_commit(repository):
            if repository.head() != parent:
                raise StaleFixError("the branch has moved meanwhile: try again")
            move_on(repository, branch, list(self.files.values()), trees[-1], messages[-1], update, earlier=made[:-1])
        return made

    def _trees(self) -> list[str]:
        drafts = [
            Draft("", [(self.files[path].mode, blob, path) for path, blob in zip(paths, blobs.result(), strict=True)])
            for _, paths, blobs in self._steps
        ]
        return [each.tree for each in write_commits(self._repository, self._parent, drafts)]
