"""Undo takes back the workbench's change and nothing else, whatever git has done to its commit."""

import shutil

import pytest

from tests.repositories import PROGRAM, of_rule, require
from workbench.collab.decisions import Kind
from workbench.errors import WorkbenchError
from workbench.port import Port

FIXED = PROGRAM.replace(" << <1, 32 >> > (", "<<<1, 32>>>(")
FILES = {"first.cu": PROGRAM, "second.cu": PROGRAM, "notes.txt": "first\n"}


def accept_launches(port):
    """One commit for each file."""
    for finding in of_rule(port.findings(), "spaced-launch"):
        port.accept([finding], allow_dirty=True)


@pytest.fixture
def ported(make_repo, scanned):
    repo = make_repo(FILES)
    accept_launches(scanned(repo))
    return repo


def undo(repo, times=1):
    with Port(repo.root) as port:
        return [port.undo() for _ in range(times)][-1]


def texts(repo):
    return [repo.read(path) for path in ("first.cu", "second.cu")]


def amend(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")


def rebase(repo, files=None):
    repo.git("switch", "-q", "main")
    repo.commit(files or {"upstream.txt": "new\n"})
    repo.git("rebase", "-q", "main", "hip-port")


def interactive(command):
    return lambda repo: repo.git(
        "-c", f"sequence.editor=sed -i 2s/pick/{command}/", "-c", "core.editor=true", "rebase", "-qi", "main"
    )


def squash_anew(repo):
    repo.git("reset", "-q", "--soft", "main")
    repo.git("commit", "-qm", "Port to HIP")


def merge_squashed(*message):
    def rewrite(repo):
        repo.git("switch", "-qc", "tidy", "main")
        repo.git("merge", "-q", "--squash", "hip-port")
        repo.git("commit", "-q", *message)

    return rewrite


def cherry_pick(repo):
    repo.git("switch", "-q", "main")
    repo.commit({"upstream.txt": "new\n"})
    repo.git("cherry-pick", "main..hip-port")


def forget_old_commits(repo):
    rebase(repo)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


REWRITES = {
    "nothing": lambda repo: None,
    "reword": lambda repo: repo.git("commit", "-q", "--amend", "-m", "My own words"),
    "rebase": rebase,
    "rebase and gc": forget_old_commits,
    "squash": interactive("squash"),
    "fixup": interactive("fixup"),
    "squash with a new message": squash_anew,
    "merge --squash": merge_squashed("--no-edit"),
    "merge --squash with a new message": merge_squashed("-m", "Port"),
    "cherry-pick": cherry_pick,
}


@pytest.mark.parametrize("rewrite", REWRITES.values(), ids=REWRITES)
def test_each_fix_is_undone_and_redone_alone_after_a_rewrite_and_an_amend(rewrite, ported):
    rewrite(ported)
    amend(ported, {"NOTES.md": "mine\n", "notes.txt": "first\nmine\n", "second.cu": FIXED + "// mine\n"})
    branch = ported.git("branch", "--show-current")
    with Port(ported.root) as port:
        port.undo()
        assert texts(ported) == [FIXED, PROGRAM + "// mine\n"]
        port.undo()
        assert texts(ported) == [PROGRAM, PROGRAM + "// mine\n"]
        with pytest.raises(WorkbenchError, match="nothing to undo"):
            port.undo()
        port.redo()
        assert texts(ported) == [FIXED, PROGRAM + "// mine\n"]
        port.redo()
        assert texts(ported) == [FIXED, FIXED + "// mine\n"]
        with pytest.raises(WorkbenchError, match="nothing to redo"):
            port.redo()
    assert (ported.read("NOTES.md"), ported.read("notes.txt")) == ("mine\n", "first\nmine\n")
    assert (ported.git("branch", "--show-current"), ported.git("status", "--porcelain")) == (branch, "")


@pytest.mark.parametrize("then", [lambda repo: None, rebase], ids=["as it is", "rebased"])
@pytest.mark.parametrize("how", ["git revert", "by hand", "undo"])
def test_a_fix_that_is_taken_back_already_is_passed_over(how, then, ported):
    if how == "git revert":
        ported.git("revert", "--no-edit", "HEAD")
    elif how == "by hand":
        ported.commit({"second.cu": PROGRAM})
    else:
        undo(ported)
    then(ported)
    with Port(ported.root) as port:
        assert sum(commit.is_standing for commit in port.commits) == (2 if how == "by hand" else 1)
        port.undo()
    assert texts(ported) == [PROGRAM, PROGRAM]


def test_a_reverted_revert_stands_again(ported):
    undo(ported)
    ported.git("revert", "--no-edit", "HEAD")
    undo(ported)
    assert texts(ported) == [FIXED, PROGRAM]


def test_a_persons_own_version_of_an_undone_fix_is_not_undone(ported):
    undo(ported)
    ported.commit({"second.cu": FIXED})
    undo(ported)
    assert texts(ported) == [PROGRAM, FIXED]


def test_it_stops_where_the_fixed_line_has_been_edited_and_an_earlier_commit_can_be_chosen(ported):
    amend(ported, {"second.cu": FIXED.replace("1, 32", "2, 64")})
    before = ported.state()
    with pytest.raises(WorkbenchError, match=r"second.cu has been changed since.*nothing was changed"):
        undo(ported)
    assert ported.state() == before
    assert ported.hipwb("undo", "--commit", ported.git("rev-parse", "--short", "HEAD^")).returncode == 0
    assert ported.read("first.cu") == PROGRAM


def test_it_follows_a_renamed_file(ported):
    ported.git("mv", "second.cu", "moved.cu")
    amend(ported, {})
    undo(ported)
    assert (ported.read("moved.cu"), (ported.root / "second.cu").exists()) == (PROGRAM, False)


def test_another_clone_undoes_a_rebased_fix_and_refuses_an_amended_one(ported):
    rebase(ported)
    whole = ported.clone("whole")
    undo(whole)
    assert texts(whole) == [FIXED, PROGRAM]
    amend(ported, {"second.cu": FIXED + "// mine\n"})
    mixed = ported.clone("mixed")
    before = mixed.state()
    with pytest.raises(WorkbenchError, match="cannot be told from other work"):
        undo(mixed)
    assert mixed.state() == before


def test_a_rejection_keeps_its_turn_through_a_rebase_and_comes_back_with_its_reason(ported, scanned):
    port = scanned(ported)
    finding = port.findings()[0]
    port.decide(Kind.REJECT, [finding], "by hand")
    rebase(ported)
    assert [port.undo().split()[0] for _ in range(2)] == ["Reopened", "Reverted"]
    assert [port.redo().split()[0] for _ in range(2)] == ["Applied", "Rejected"]
    assert port.discussion(finding).rejection.text == "by hand"


def test_a_port_stays_on_its_branch(make_repo, scanned):
    repo = make_repo(FILES)
    port = scanned(repo, branch="amd")
    port.accept(of_rule(port.findings(), "spaced-launch")[:1])
    accept_launches(scanned(repo))
    assert "Reverted" in repo.hipwb("undo").stdout
    assert "again" in repo.hipwb("redo").stdout
    repo.git("branch", "-m", "amd", "renamed")
    assert Port(repo.root).branch_name == "renamed"
    repo.git("branch", "-m", "renamed", "amd")
    repo.git("switch", "-q", "main")
    with Port(repo.root) as port:
        assert (port.branch_name, port.can_resume()) == ("amd", True)
    assert repo.git("branch", "--format=%(refname:short)").split() == ["amd", "main"]


def test_the_trunk_does_not_become_the_ports_branch_by_a_merge(ported):
    ported.git("switch", "-q", "main")
    ported.git("merge", "-q", "hip-port")
    ported.git("branch", "-d", "hip-port")
    assert Port(ported.root).branch_name == "hip-port"


def test_a_file_into_which_git_writes_its_id(make_repo, scanned):
    repo = make_repo({".gitattributes": "*.cu ident\n", "main.cu": f"// $Id$\n{PROGRAM}"})
    (repo.root / "main.cu").unlink()
    repo.git("checkout", ".")
    before = repo.read("main.cu")
    accept_launches(scanned(repo))
    undo(repo, 1)
    assert (repo.read("main.cu"), repo.git("status", "--porcelain"), repo.git("diff", "main")) == (before, "", "")


@pytest.mark.parametrize("kind", ["lfs", "base64"])
def test_files_behind_a_filter(kind, make_repo, scanned):
    repo = make_repo({".gitattributes": f"*.cu filter={kind}\n*.h filter={kind}\n"})
    if kind == "lfs":
        require(shutil.which("git-lfs"), "git-lfs")
        repo.git("lfs", "install", "--local")
    else:
        repo.git("config", "filter.base64.clean", "base64")
        repo.git("config", "filter.base64.smudge", "base64 -d")
    repo.commit(FILES)
    repo.write("second.cu", PROGRAM + "// staged\n")
    repo.git("add", "second.cu")
    port = scanned(repo)
    port.accept(of_rule(port.findings(), "runtime-header"))
    accept_launches(port)
    assert "<<<" not in repo.git("show", "HEAD:second.cu")
    assert repo.git("cat-file", "--filters", "HEAD:second.cu") + "\n" == FIXED
    assert repo.git("status", "--porcelain") == "M  second.cu"
    amend(repo, {})
    undo(repo, 3)
    assert texts(repo) == [PROGRAM, PROGRAM + "// staged\n"]
    assert (repo.git("status", "--porcelain"), repo.git("diff", "--name-only", "main")) == ("", "second.cu")
