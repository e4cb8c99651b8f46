"""What is kept of git's answers about references is never out of date."""

import pytest

from tests.repositories import SMALL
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


def test_git_is_not_asked_twice(make_repo, monkeypatch):
    repository = Repository(make_repo(SMALL).root)
    first = repository.head(), repository.branch(), repository.resolve("refs/heads/absent")
    monkeypatch.setenv("PATH", "")
    assert (repository.head(), repository.branch(), repository.resolve("refs/heads/absent")) == first
