"""Accepting many fixes at once: one commit for each rule, without a rescan between renames."""

import pytest

from tests.repositories import PROGRAM
from workbench.errors import WorkbenchError

FILES = {f"part{number % 7}/file{number}.cu": f"{PROGRAM}// {number}\n" for number in range(450)}


def test_hundreds_of_files_get_what_one_commit_of_all_would_give(make_repo, scanned):
    by_rule, at_once = (make_repo(FILES, name) for name in ("by rule", "at once"))
    port = scanned(by_rule, style="convert")
    commits = port.accept_by_rule(port.findings())
    assert [commit.rules for commit in commits] == [("runtime-header",), ("runtime-name",), ("spaced-launch",)]
    assert port.findings() == []
    other = scanned(at_once, style="convert")
    other.accept(other.findings())
    assert by_rule.git("rev-parse", "HEAD^{tree}") == at_once.git("rev-parse", "HEAD^{tree}")
    assert by_rule.git("status", "--porcelain") == by_rule.git("fsck", "--no-dangling") == ""
    port.undo()
    port._workspace.scanner.wait()
    assert {finding.rule for finding in port.findings()} == {"spaced-launch"}


def test_a_refused_commit_of_hundreds_of_files_puts_all_back(make_repo, scanned):
    repo = make_repo(FILES)
    (repo.root / "part0/file0.cu").chmod(0o755)
    repo.write("part1/file1.cu", FILES["part1/file1.cu"] + "// mine\n")
    repo.hook("pre-commit", "exit 1")
    before, port = repo.state(), scanned(repo, style="convert")
    with pytest.raises(WorkbenchError, match="hook"):
        port.accept_by_rule(port.findings(), allow_dirty=True)
    assert repo.state() == before
    assert (repo.root / "part0/file0.cu").stat().st_mode & 0o777 == 0o755
