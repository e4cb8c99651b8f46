"""Accepting many fixes at once: one commit for each rule, without a rescan between renames."""

import pytest

from tests.repositories import MAKEFILE, PROGRAM
from workbench.errors import WorkbenchError
from workbench.jobs import Job, JobCancelled, working_on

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


BOUNDED = "// Fills.\n\n__global__ __launch_bounds__(64, 2) void fill(float *x) { *x = __fadd_ru(*x, 1); __trap(); }\n"
VARIED = {
    "Makefile": MAKEFILE,
    "main.cu": PROGRAM,
    'say "when" \\ now/caf\udce9.cu': PROGRAM.replace("\n", "\r\n"),
    "bounded.cu": BOUNDED,
}


# Its fix is found again after the Makefile's, since any build file may bear on another.
SECOND_BUILD = {"CMakeLists.txt": "project(fill CUDA)\nadd_executable(fill main.cu)\n"}


def commits_of(repo):
    return repo.git("log", "--format=%T %an <%ae> %cn%n%B", "main..")


@pytest.mark.parametrize("style", ["convert", "dual"])
def test_a_series_is_what_git_commit_makes_one_by_one(style, make_repo, scanned):
    """A hook must see each commit, so it rules a series out."""
    together, apart = (make_repo(VARIED | SECOND_BUILD, name) for name in ("together", "apart"))
    apart.hook("post-commit", "git rev-parse HEAD >> .git/seen")
    made = {}
    for repo in (together, apart):
        (repo.root / "main.cu").chmod(0o755)
        repo.git("commit", "--all", "--message", "Make it executable")
        port = scanned(repo, style=style)
        made[repo] = port.accept_by_rule([each for each in port.findings() if each.is_safe])
        assert [each.id for each in made[repo]] == repo.git("rev-list", "--reverse", "main..").split()
        assert repo.git("status", "--porcelain") == repo.git("fsck", "--no-dangling") == ""
    assert apart.read(".git/seen").split()[1:] == [each.id for each in made[apart]]
    assert commits_of(together) == commits_of(apart)
    assert {"makefile-nvcc", "cmake-cuda"} <= {rule for each in made[together] for rule in each.rules}
    assert len(together.git("reflog", "hip-port").splitlines()) == 2, "the branch is made, and then moves once"
    assert together.git("for-each-ref", "--format=%(refname)") == apart.git("for-each-ref", "--format=%(refname)")


def test_each_commit_of_a_series_can_be_undone_after_a_squash(make_repo, scanned):
    repo = make_repo(VARIED)
    port = scanned(repo, style="convert")
    port.accept_by_rule([each for each in port.findings() if each.is_safe])
    _, *earlier = repo.git("log", "--format=%T").split()
    repo.git("reset", "--soft", "main")
    repo.git("commit", "--message", repo.git("log", "--reverse", "--format=%B", "main..ORIG_HEAD"))
    for tree in earlier:
        port.undo()
        assert repo.git("rev-parse", "HEAD^{tree}") == tree


def test_includes_from_several_rules_stand_together_and_once(make_repo, scanned):
    repo = make_repo({"bounded.cu": BOUNDED})
    port = scanned(repo, style="convert")
    port.accept_by_rule([each for each in port.findings() if each.is_safe])
    comment, includes, kernel = repo.read("bounded.cu").split("\n\n")
    assert f"{comment}\n\n{kernel}" == BOUNDED
    names = ("launch_bounds", "rounding", "trap")
    wanted = [*(f'#include "hip_compat/{name}.h"' for name in names), "#include <hip/hip_runtime.h>"]
    assert sorted(includes.split("\n")) == wanted


def test_a_cancel_keeps_the_commits_that_were_waiting(make_repo, scanned):
    repo = make_repo({"main.cu": PROGRAM})
    port, job = scanned(repo, style="convert"), Job()
    job.on_progress = lambda: job.done and job.cancelled.set()
    with working_on(job), pytest.raises(JobCancelled):
        port.accept_by_rule(port.findings())
    assert [commit.rules for commit in port.commits] == [("runtime-name",), ("runtime-header",)]
    assert {finding.rule for finding in port.findings()} == {"spaced-launch"}
    assert repo.git("status", "--porcelain") == ""


def test_a_file_that_is_saved_while_commits_wait_loses_nothing(make_repo, scanned):
    repo = make_repo({"main.cu": PROGRAM})
    port, job = scanned(repo, style="convert"), Job()
    job.on_progress = lambda: job.done and repo.write("main.cu", PROGRAM + "// mine\n")
    with working_on(job), pytest.raises(WorkbenchError, match=r"main\.cu has changed"):
        port.accept_by_rule(port.findings())
    assert (repo.read("main.cu"), repo.git("branch")) == (PROGRAM + "// mine\n", "* main")


def test_fixes_are_found_again_after_a_hook_has_formatted_their_file(make_repo, scanned):
    repo = make_repo({"main.cu": PROGRAM})
    repo.hook("pre-commit", "sed -i 's/^  \\([a-z]\\)/\\t\\1/' main.cu; git add main.cu")
    port = scanned(repo, style="convert")
    assert len(port.accept_by_rule(port.findings())) == 3
    assert "\thipMalloc(&cells, 128);\n\tfill<<<1, 32>>>(cells);" in repo.read("main.cu")
