"""Sparse checkouts, files that git is told to overlook, and leftovers in hip_compat/."""

import pytest

from tests.repositories import PROGRAM, SMALL, of_rule
from workbench.errors import WorkbenchError

NAMES = "hip_compat/cuda_to_hip.h"


@pytest.mark.parametrize("patterns", [("src",), ("--no-cone", "/Makefile", "/src/")], ids=["cone", "patterns"])
def test_nothing_is_written_outside_a_sparse_checkout(patterns, make_repo, scanned):
    repo = make_repo({"src/a.cu": PROGRAM, "other/b.cu": PROGRAM, "Makefile": "all:\n\tnvcc src/a.cu\n"})
    repo.git("sparse-checkout", "set", *patterns)
    port, before = scanned(repo), repo.state()
    with pytest.raises(WorkbenchError, match="git sparse-checkout add hip_compat"):
        port.accept(of_rule(port.findings(), "runtime-header"))
    assert repo.state() == before
    repo.git("sparse-checkout", "add", "hip_compat")
    port.accept(of_rule(port.findings(), "runtime-header"))
    repo.git("sparse-checkout", "reapply")
    assert (repo.root / NAMES).exists()
    assert repo.git("diff", "--name-status", "main").split()[::2] == ["A", "A"]
    repo.git("sparse-checkout", "set", *patterns)
    port.undo()
    assert (repo.git("diff", "main", "HEAD"), repo.git("status", "--porcelain")) == ("", "")
    assert not (repo.root / "other").exists()


@pytest.mark.parametrize(("bit", "tag"), [("--skip-worktree", "S"), ("--assume-unchanged", "h")])
def test_a_file_that_git_overlooks_stays_overlooked(bit, tag, make_repo, scanned):
    repo = make_repo(SMALL)
    repo.git("update-index", bit, "main.cu")
    repo.write("main.cu", PROGRAM + "// private\n")
    port = scanned(repo)
    port.accept(of_rule(port.findings(), "spaced-launch"), allow_dirty=True)
    assert (repo.git("ls-files", "-v", "main.cu")[0], repo.git("status", "--porcelain")) == (tag, "")
    port.undo()
    assert (repo.git("ls-files", "-v", "main.cu")[0], repo.read("main.cu")) == (tag, PROGRAM + "// private\n")


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_leftover_header_is_neither_counted_on_nor_overwritten(is_staged, make_repo, scanned):
    repo = make_repo(SMALL)
    repo.write(NAMES, "// left over\n")
    if is_staged:
        repo.git("add", NAMES)
    port, before = scanned(repo), repo.state()
    with pytest.raises(WorkbenchError, match=f"{NAMES} .*not committed"):
        port.accept(of_rule(port.findings(), "runtime-header"), allow_dirty=True)
    assert repo.state() == before


def test_leftovers_of_the_very_same_fix_are_committed(make_repo, scanned):
    repo = make_repo(SMALL)
    port = scanned(repo)
    port.accept(of_rule(port.findings(), "runtime-header"))
    tree = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("reset", "-q", "main")
    port = scanned(repo)
    port.accept(of_rule(port.findings(), "runtime-header"))
    assert (repo.git("rev-parse", "HEAD^{tree}"), repo.git("status", "--porcelain")) == (tree, "")
