"""Writes the references under `refs/hipwb/`, with the repository locked."""

from collections.abc import Mapping, Sequence

from workbench.vcs.command import nul_terminated
from workbench.vcs.repository import Entry, Repository


def commit_tree(
    repository: Repository,
    reference: str,
    entries: Mapping[str, Entry],
    parents: Sequence[str],
    message: str,
    old: str | None,
) -> None:
    listing = nul_terminated(f"{kind} {entry}\t{name}" for name, (kind, entry) in entries.items())
    tree = repository.git("mktree", "-z", stdin=listing).strip()
    options = (word for parent in parents for word in ("-p", parent))
    move(
        repository,
        reference,
        repository.git("commit-tree", "--no-gpg-sign", *options, tree, stdin=message).strip(),
        old,
    )


def move(
    repository: Repository, reference: str, tip: str, old: str | None, branch: tuple[str, str] | None = None
) -> None:
    """Only hipwb moves these, so a lock on one is a killed hipwb's. A `branch`, with its old tip, moves at once."""
    (repository.common_folder / f"{reference}.lock").unlink(missing_ok=True)
    updates = [(reference, old), *filter(None, [branch])]
    lines = (f"update {name} {tip} {before}\n" if before else f"create {name} {tip}\n" for name, before in updates)
    repository.git("update-ref", "-m", "hipwb", "--stdin", stdin="".join(lines))
