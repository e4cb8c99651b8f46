"""What is kept of git's answers about references and the index is never out of date."""

import pytest

from tests.repositories import SMALL
from workbench.errors import WorkbenchError
from workbench.vcs.repository import Repository

STEPS = (
    "commit -q --allow-empty -m More",
    "switch -qc other",
    "commit -q --allow-empty -m Other",
    "pack-refs --all",
    "switch -q main",
    "branch -qD other",
    "branch other HEAD^",
    "pack-refs --all",
    "symbolic-ref refs/heads/alias refs/heads/other",
    "symbolic-ref HEAD refs/heads/alias",
    "symbolic-ref refs/heads/alias refs/heads/main",
    "switch -q --detach",
    "switch -qc né+",
    "commit -q --allow-empty -m Last",
)


@pytest.mark.parametrize("with_links", ["false", "true"])
def test_every_change_from_outside_is_seen(with_links, make_repo):
    repo = make_repo(SMALL)
    repo.git("config", "core.preferSymlinkRefs", with_links)
    repository = Repository(repo.root)
    for step in STEPS:
        repo.git(*step.split())
        questions = ("rev-parse HEAD", "symbolic-ref -q --short HEAD", "rev-parse -q --verify refs/heads/other")
        expected = [repo.run("git", *each.split()).stdout.strip() or None for each in questions]
        assert [repository.head(), repository.branch(), repository.resolve("refs/heads/other")] == expected, step


def test_a_renamed_file_and_a_conflict_are_seen(make_repo):
    repo = make_repo({"a": "text\n"})
    repository = Repository(repo.root)
    for old, new in ("ab", "bc"):
        assert repository.tracked_files() == [old]
        repo.git("mv", old, new)
    repository.check_ready_to_commit()
    repo.run("git", "update-index", "--index-info", input=f"100644 {repo.git('rev-parse', ':c')} 2\td\n")
    with pytest.raises(WorkbenchError, match="unresolved conflicts"):
        repository.check_ready_to_commit()


def test_git_is_not_asked_twice(make_repo, monkeypatch):
    repository = Repository(make_repo(SMALL).root)
    first = repository.head(), repository.branch(), repository.resolve("refs/heads/absent")
    monkeypatch.setenv("PATH", "")
    assert (repository.head(), repository.branch(), repository.resolve("refs/heads/absent")) == first
