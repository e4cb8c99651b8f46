"""A commit holds the fix and nothing else."""

import pytest

from tests.repositories import MAKEFILE, PROGRAM, SMALL, of_rule
from workbench.collab.decisions import Kind
from workbench.errors import StaleFixError, UncommittedEditsError, WorkbenchError
from workbench.text.diff import unified

FIXED = PROGRAM.replace(" << <1, 32 >> > (", "<<<1, 32>>>(")


def launch(port):
    return of_rule(port.findings(), "spaced-launch")


def test_the_first_accept_makes_the_branch_and_commits_the_preview(make_repo, scanned):
    repo = make_repo(SMALL)
    start, port = repo.git("rev-parse", "main"), scanned(repo)
    findings = port.findings()
    expected = repo.clone("expected", "main")
    assert expected.run("git", "apply", "--index", input=unified(port.preview(findings))).returncode == 0
    port.accept(findings)
    assert repo.git("rev-parse", "HEAD^{tree}") == expected.git("write-tree")
    assert (repo.git("branch", "--show-current"), repo.git("rev-parse", "main")) == ("hip-port", start)
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("log", "-1", "--format=%an <%ae>") == "Porter <porter@example.com>"
    trailers = repo.git("log", "-1", "--format=%(trailers)")
    assert "Hipwb-Rule: spaced-launch" in trailers
    assert all(finding.id in trailers for finding in findings)


def test_staged_unstaged_and_untracked_work_is_neither_committed_nor_lost(make_repo, scanned):
    repo = make_repo(SMALL)
    repo.write("notes.txt", "staged\n")
    repo.write("main.cu", "// staged\n" + PROGRAM)
    repo.write("new.txt", "added\n")
    repo.git("add", "-A")
    repo.write("main.cu", "// staged\n" + PROGRAM.replace("128", "256"))
    repo.write("main.o", "product")
    port, status = scanned(repo), repo.git("status", "--porcelain")
    with pytest.raises(UncommittedEditsError):
        port.accept(launch(port))
    assert [change.after for change in port.preview(launch(port))] == [FIXED]
    port.accept(launch(port), allow_dirty=True)
    assert repo.git("diff", "--name-only", "main", "HEAD") == "main.cu"
    assert repo.git("show", "HEAD:main.cu") + "\n" == FIXED
    assert repo.git("show", ":main.cu") + "\n" == "// staged\n" + FIXED
    assert repo.read("main.cu") == "// staged\n" + FIXED.replace("128", "256")
    port.undo()
    assert repo.read("main.cu") == "// staged\n" + PROGRAM.replace("128", "256")
    assert (repo.git("status", "--porcelain"), repo.git("diff", "main", "HEAD")) == (status, "")


def test_edits_that_git_is_told_to_overlook_are_not_committed(make_repo, scanned):
    repo = make_repo(SMALL)
    repo.git("update-index", "--assume-unchanged", "main.cu")
    repo.write("main.cu", PROGRAM + "// private\n")
    port = scanned(repo)
    port.accept(launch(port), allow_dirty=True)
    assert "private" not in repo.git("show", "HEAD:main.cu")


def test_a_fix_to_an_uncommitted_line_is_refused(make_repo, scanned):
    repo = make_repo(SMALL)
    repo.write("main.cu", PROGRAM.replace("1, 32", "2, 32"))
    port, before = scanned(repo), repo.state()
    with pytest.raises(WorkbenchError, match="not committed yet"):
        port.accept(launch(port), allow_dirty=True)
    assert repo.state() == before


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "latin-1": lambda text: text.replace("int *cells;", "int *cells; /* caf\udce9 é */"),
    "tabs": lambda text: text.replace("\n  ", "\n\t"),
    "no last newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them_keep_every_other_byte(saved, make_repo, scanned):
    files = {"my src/main file.cu": PROGRAM + "void f() { cudaFuncSetCacheConfig(fill, {}); }\n", "Makefile": MAKEFILE}
    clean, repo = (
        make_repo(files, "clean"),
        make_repo({path: saved(text) for path, text in files.items()}, "my project"),
    )
    (repo.root / "my src/main file.cu").chmod(0o755)
    repo.git("commit", "-qam", "Mode")
    ports = [scanned(each, style="convert", types=True) for each in (clean, repo)]
    assert len({tuple((f.rule, f.location.path, f.location.line) for f in port.findings()) for port in ports}) == 1
    for port in ports:
        port.accept_by_rule(port.findings())
    assert "hip_compat/runtime_overloads.h" in clean.read("my src/main file.cu")
    assert [repo.read(path) for path in files] == [saved(clean.read(path)) for path in files]
    assert repo.git("ls-tree", "HEAD", "my src/main file.cu").startswith("100755")
    assert repo.git("status", "--porcelain") == ""


def test_autocrlf_keeps_crlf_on_disk_and_lf_in_git(make_repo, scanned):
    repo = make_repo(SMALL)
    repo.git("config", "core.autocrlf", "true")
    (repo.root / "main.cu").unlink()
    repo.git("checkout", "main.cu")
    port = scanned(repo)
    port.accept(launch(port))
    assert repo.read("main.cu") == FIXED.replace("\n", "\r\n")
    assert repo.git("cat-file", "-s", "HEAD:main.cu") == str(len(FIXED))
    port.undo()
    assert (repo.read("main.cu"), repo.git("status", "--porcelain")) == (PROGRAM.replace("\n", "\r\n"), "")


def test_a_stale_fix_is_recomputed_or_refused(make_repo, scanned):
    repo = make_repo(SMALL)
    port = scanned(repo, style="convert")
    old = launch(port), of_rule(port.findings(), "runtime-name")[:1]
    repo.commit({"main.cu": "// moved\n// down\n" + PROGRAM.replace("cudaMalloc", "allocate")})
    port.accept(old[0])
    assert repo.read("main.cu") == "// moved\n// down\n" + FIXED.replace("cudaMalloc", "allocate")
    with pytest.raises(StaleFixError):
        port.accept(old[1])


def test_hooks_and_signing_apply(make_repo, scanned, tmp_path):
    repo = make_repo(SMALL)
    repo.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", str(tmp_path / "key"))
    for key, value in (("gpg.format", "ssh"), ("user.signingkey", str(tmp_path / "key")), ("commit.gpgsign", "true")):
        repo.git("config", key, value)
    repo.hook("commit-msg", 'echo "Change-Id: 7" >> "$1"')
    repo.hook("pre-commit", "echo '// formatted' >> main.cu; git add main.cu")
    port = scanned(repo)
    port.accept(launch(port))
    commit = repo.git("cat-file", "commit", "HEAD")
    assert "BEGIN SSH SIGNATURE" in commit
    assert "Change-Id: 7" in commit
    assert (repo.read("main.cu"), repo.git("status", "--porcelain")) == (FIXED + "// formatted\n", "")


@pytest.mark.parametrize(("script", "cause"), [("echo no tabs; exit 1", "no tabs"), ("git add -A", "added secret")])
def test_a_hook_that_fails_or_adds_work_changes_nothing(script, cause, make_repo, scanned):
    repo = make_repo(SMALL)
    repo.write("secret", "mine")
    repo.hook("pre-commit", script)
    port, before = scanned(repo), repo.state()
    with pytest.raises(WorkbenchError, match=cause):
        port.accept(port.findings())
    assert repo.state() == before


def test_undo_reverts_newest_first_and_rewrites_nothing(make_repo, scanned):
    repo = make_repo(SMALL)
    port = scanned(repo)
    everything = [finding.id for finding in port.findings()]
    port.accept(of_rule(port.findings(), "runtime-name"))
    port.decide(Kind.REJECT, of_rule(port.findings(), "makefile-nvcc"), "by hand")
    pushed = port.accept(launch(port)).id
    assert [port.undo().split()[0] for _ in range(3)] == ["Reverted", "Reopened", "Reverted"]
    assert repo.git("merge-base", pushed, "HEAD") == pushed
    assert (repo.git("diff", "main"), (repo.root / "hip_compat").exists()) == ("", False)
    assert [finding.id for finding in port.findings()] == everything
    with pytest.raises(WorkbenchError, match="nothing to undo"):
        port.undo()


def test_no_fix_writes_through_a_link(make_repo, scanned, tmp_path):
    repo = make_repo(SMALL)
    (tmp_path / "outside").mkdir()
    (repo.root / "hip_compat").symlink_to(tmp_path / "outside")
    port = scanned(repo)
    with pytest.raises(WorkbenchError, match="symbolic link"):
        port.accept(port.findings())
    assert list((tmp_path / "outside").iterdir()) == []
