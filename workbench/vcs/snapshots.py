"""The workbench's commits as it made them, before any amend, rebase or squash. They tell its changes from a person's.

Each record is a commit on `refs/hipwb/originals`: its message is JSON, and its tree holds the trees before and after.
The reference is never synced, since it keeps what a person has since amended away.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from itertools import pairwise

from workbench.vcs.command import nul_separated
from workbench.vcs.importing import FOLDER_MODE, Draft, write_commits
from workbench.vcs.references import move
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


def record(repository: Repository, commits: Sequence[str], branch: str, last_message: str) -> None:
    """Those after the first, which is their parent. The repository must be locked."""
    tip = repository.resolve(REFERENCE)
    if tip and any(each.commit == commits[-1] for each in read_snapshots(repository, f"{tip}^!")):
        return
    shown = repository.git(
        "log", "--no-walk=unsorted", "-z", "--no-show-signature", "--format=%H%n%T%n%at%n%s%n%B", *commits
    )
    drafts = []
    for (_, before, *_), (commit, after, time, subject, own) in pairwise(
        row.split("\n", 4) for row in nul_separated(shown)
    ):
        message = last_message if commit == commits[-1] else own
        content = json.dumps(
            {"format": FORMAT, **asdict(Snapshot(commit, subject, int(time), branch, message, before, after))}
        )
        entries = [(FOLDER_MODE, before, "before"), (FOLDER_MODE, after, "after")]
        drafts.append(Draft(f"Record {commit[:7]}\n\n{content}", entries))
    move(repository, REFERENCE, write_commits(repository, tip, drafts)[-1].commit, tip)


def read_snapshots(repository: Repository, span: str) -> list[Snapshot]:
    """Oldest first. One that is damaged, or from a later release, is passed over."""
    log = repository.git("log", "-z", "--reverse", "--no-show-signature", "--format=%b", span, "--")
    found = []
    for body in nul_separated(log):
        with suppress(ValueError, KeyError, TypeError):
            if (stored := json.loads(body))["format"] == FORMAT:
                found.append(Snapshot(**{field.name: stored[field.name] for field in fields(Snapshot)}))
    return found
