"""Hooks as people write them. What is said after a refusal is true."""

import re
from pathlib import Path

import pytest

from tests.repositories import PROGRAM, SMALL, of_rule
from workbench.errors import WorkbenchError
from workbench.port import Port

FORMATTER = "grep -q '1, 32' main.cu || exit 0; sed -i 's/1, 32/1,32/' main.cu; echo files were modified; exit 1"


@pytest.fixture
def accept_with_hook(make_repo, scanned):
    repo = make_repo(SMALL)

    def accept(name, script, **options):
        repo.hook(name, script)
        port = scanned(repo, **options)
        return port.accept(of_rule(port.findings(), "spaced-launch"), allow_dirty=True)

    return repo, accept


def test_a_formatter_that_fails_once_has_its_work_committed_and_undone(accept_with_hook):
    repo, accept = accept_with_hook
    accept("pre-commit", FORMATTER)
    assert "<<<1,32>>>" in repo.git("show", "HEAD:main.cu")
    assert repo.git("status", "--porcelain") == ""
    repo.hook("pre-commit", "true")
    Port(repo.root).undo()
    assert repo.read("main.cu") == PROGRAM


def test_a_formatter_that_always_fails_has_its_work_kept_aside(accept_with_hook):
    repo, accept = accept_with_hook
    before = repo.state()
    with pytest.raises(WorkbenchError, match="kept in") as refusal:
        accept("pre-commit", "sed -i 's/1, 32/1,32/' main.cu; exit 1")
    assert repo.state() == before
    assert "<<<1,32>>>" in Path(re.search("kept in (.*)", str(refusal.value))[1], "main.cu").read_text()


def test_a_formatter_does_not_bring_a_persons_edits_into_the_commit(accept_with_hook):
    repo, accept = accept_with_hook
    repo.write("main.cu", PROGRAM + "// mine\n")
    before = repo.state()
    with pytest.raises(WorkbenchError, match="refused"):
        accept("pre-commit", FORMATTER)
    assert repo.state() == before


@pytest.mark.parametrize("path", ["main.cu", "notes.txt", "new.txt"])
def test_what_a_failing_hook_leaves_changed_is_named(path, accept_with_hook):
    repo, accept = accept_with_hook
    with pytest.raises(WorkbenchError, match=f"a hook has changed {path}$"):
        accept("pre-commit", f"echo // more >> {path}; exit 1")
    assert "<<<" not in repo.read("main.cu")
    assert repo.git("status", "--porcelain")[3:] == path


def test_a_commit_whose_trailers_a_hook_has_dropped_is_still_the_ports(accept_with_hook):
    repo, accept = accept_with_hook
    commit = accept("commit-msg", "sed -i '2,$d' \"$1\"", style="convert")
    assert (commit.rules, repo.git("log", "-1", "--format=%b"), repo.git("status", "--porcelain")) == (
        ("spaced-launch",),
        "",
        "",
    )
    repo.git("switch", "-q", "main")
    repo.commit({"upstream.txt": "new\n"})
    repo.git("rebase", "-q", "main", "hip-port")
    with Port(repo.root) as port:
        assert port.style == "convert"
        port.undo()
        assert (repo.read("main.cu"), [each.is_standing for each in port.commits]) == (PROGRAM, [False, False])
        port.redo()
    assert "<<<" in repo.read("main.cu")
