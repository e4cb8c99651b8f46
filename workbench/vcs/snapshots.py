"""The workbench's commits as it made them, before any amend, rebase or squash. They tell its changes from a person's.

Each record is a commit on `refs/hipwb/originals`: its message is JSON, and its tree holds the trees before and after.
The reference is never synced, since it keeps what a person has since amended away.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields

from workbench.vcs.command import nul_separated
from workbench.vcs.references import commit_tree
from workbench.vcs.repository import Repository

REFERENCE = "refs/hipwb/originals"
FORMAT = 1


@dataclass(frozen=True)
class Snapshot:
    commit: str
    subject: str
    time: int  # the author's, which rewriting keeps
    branch: str  # the port's; empty for a commit that was made on another
    message: str  # with the trailers, even where a hook has dropped them
    before: str  # a tree
    after: str


def record(repository: Repository, parent: str, commit: str, branch: str, message: str) -> None:
    """With the repository locked."""
    tip = repository.resolve(REFERENCE)
    if tip and any(each.commit == commit for each in read_snapshots(repository, f"{tip}^!")):
        return
    shown = repository.git(
        "log", "--no-walk=unsorted", "-z", "--no-show-signature", "--format=%T %at %s", parent, commit
    )
    (before, *_), (after, time, subject) = (row.split(" ", 2) for row in nul_separated(shown))
    content = json.dumps(
        {"format": FORMAT, **asdict(Snapshot(commit, subject, int(time), branch, message, before, after))}
    )
    entries = {"before": ("040000 tree", before), "after": ("040000 tree", after)}
    commit_tree(repository, REFERENCE, entries, [tip] if tip else [], f"Record {commit[:7]}\n\n{content}", tip)


def read_snapshots(repository: Repository, span: str) -> list[Snapshot]:
    """Oldest first. One that is damaged, or from a later release, is passed over."""
    log = repository.git("log", "-z", "--reverse", "--no-show-signature", "--format=%b", span, "--")
    found = []
    for body in nul_separated(log):
        with suppress(ValueError, KeyError, TypeError):
            if (stored := json.loads(body))["format"] == FORMAT:
                found.append(Snapshot(**{field.name: stored[field.name] for field in fields(Snapshot)}))
    return found
