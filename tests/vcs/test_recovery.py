"""An accept is all or nothing, whatever ends it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.repositories import PROGRAM, SMALL

# Runs `hipwb port`, and at the chosen step of its first accept either dies or finds the disk full from then on.
SABOTEUR = """
import errno, os, sys
from screens.cli.main import main
mode, left, begun = sys.argv.pop(1), int(sys.argv.pop(1)), False
journals = 0
CHANGING = {"read-tree", "write-tree", "update-index", "update-ref", "commit", "fast-import"}
CHANGING |= {"mktree", "commit-tree", "-m"}

def audit(event, arguments):
    global left, begun, journals
    words = set(map(str, arguments[1])) if event == "subprocess.Popen" else set()
    journals += event == "open" and ".commit.json." in str(arguments[0])
    if journals > 1 and left > 0:
        os._exit(99)  # the second accept
    begun = begun or "read-tree" in words or "fast-import" in words
    writes = event == "open" and "w" in str(arguments[1]) and "/project/" in str(arguments[0])
    moves = event in ("os.rename", "os.remove") and "/project/" in str(arguments[0]) and os.path.exists(arguments[0])
    if begun and (words & CHANGING or writes or moves):
        left -= 1
        if left <= 0 and mode == "kill":
            os.kill(os.getpid(), 9)
        if left <= 0 and event != "os.remove":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

sys.addaudithook(audit)
try:
    main()
finally:
    if left > 0:
        os._exit(99)  # it has made fewer steps
"""
PORT = ("port", "--arch", "gfx90a", "--allow-dirty", "--style", "convert")
FILES = {
    "main.cu": PROGRAM.replace(" << <1, 32 >> > ", "<<<1, 32>>>"),
    "more.cu": "#include <cuda.h>\n",
    "notes.txt": "first\n",
}


@pytest.fixture(autouse=True)
def without_hipcc(tmp_path, monkeypatch):
    """The commits are what is tested, and a build would only take time."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "sh", "sleep"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.delenv("ROCM_PATH", raising=False)


def in_use(make_repo, name, edited):
    repo = make_repo(FILES, f"{name}/project")
    repo.write(edited, FILES[edited] + "// staged\n")
    repo.git("add", edited)
    repo.write(edited, FILES[edited] + "// staged\n// unstaged\n")
    repo.write("mine.txt", "untracked\n")
    return repo


def outcome(repo):
    files = {Path(path).name: data for path, data in repo.state()[0].items()}
    recorded = repo.git("rev-list", "--count", "refs/hipwb/originals")
    return files, recorded, repo.git("log", "--format=%T %s"), repo.git("ls-files", "--stage"), repo.git("branch")


@pytest.mark.parametrize("edited", ["main.cu", "notes.txt"])  # fixes to files without edits are made as one series
@pytest.mark.parametrize(("mode", "stride"), [("kill", 1), ("full", 2)])
@pytest.mark.long
def test_a_port_that_is_cut_short_at_any_step_resumes_to_the_same_tree(mode, stride, edited, make_repo):
    undisturbed = in_use(make_repo, "undisturbed", edited)
    undisturbed.hipwb(*PORT)
    notices = ""
    for step in range(1, 99, stride):
        repo = in_use(make_repo, str(step), edited)
        status = repo.run(sys.executable, "-c", SABOTEUR, mode, str(step), *PORT).returncode
        if status == 99:
            break
        assert status == (-9 if mode == "kill" else 2)
        notices += repo.hipwb(*PORT).stderr
        assert outcome(repo) == outcome(undisturbed), f"at step {step}"
    assert "is now undone" in notices
    assert "is now finished" in notices


@pytest.mark.parametrize("victims", ["0", "$(sh -c 'read -r _ _ _ parent _ < /proc/$0/stat; echo $parent' $PPID)"])
def test_a_kill_during_a_hook_keeps_later_edits_and_leaves_no_lock(victims, make_repo):
    """With its git, or alone, so that git goes on and makes the commit."""
    repo = make_repo(SMALL)
    repo.hook("pre-commit", ": > .git/HEAD.lock; kill -9 0" if victims == "0" else f"kill -9 {victims}; sleep 1")
    assert repo.hipwb(*PORT, start_new_session=True).returncode == -9
    os.remove(repo.root / ".git/hooks/pre-commit")
    repo.write("main.cu", repo.read("main.cu") + "// mine\n")
    assert f"is now {'undone' if victims == '0' else 'finished'}" in repo.hipwb("scan").stderr
    assert repo.git("status", "--porcelain") == " M main.cu"
    assert repo.git("diff", "--numstat") == "1\t0\tmain.cu"
    assert not list((repo.root / ".git").rglob("*.lock"))


def test_damaged_caches_are_passed_over_and_a_damaged_decision_is_kept(make_repo):
    repo = make_repo(SMALL)
    first, second = (each["id"] for each in repo.findings("scan")[:2])
    repo.write(".git/hipwb/builds/1/started.json", '{"format": 1, "sources": 3')
    blob = repo.run("git", "hash-object", "-w", "--stdin", input="{half a rec").stdout.strip()
    tree = repo.run("git", "mktree", input=f"100644 blob {blob}\tbroken.json\n").stdout.strip()
    repo.git("update-ref", "refs/hipwb/decisions", repo.git("commit-tree", "-m", "Damage", tree))
    repo.write(".git/refs/hipwb/decisions.lock", "")
    assert "broken.json in refs/hipwb/decisions is damaged" in repo.hipwb("reject", first).stderr
    assert "broken.json" in repo.git("ls-tree", "refs/hipwb/decisions")
    assert repo.findings("scan")[0]["id"] == second
    assert "No build has finished here" in repo.hipwb("report").stdout


@pytest.mark.parametrize("kind", ["worktree", "shallow", "submodule"])
def test_other_kinds_of_checkout(kind, make_repo, tmp_path):
    origin, place = make_repo(SMALL), tmp_path / "outer/place"
    origin.commit({"notes.txt": "second\n"})
    outer = make_repo({"README": ""}, "outer")
    if kind == "worktree":
        origin.git("worktree", "add", "-qb", "side", str(place))
    else:
        os.environ["PATH"] += os.pathsep + os.defpath  # git's scripts need the usual tools
        words = (
            ("clone", "--depth=1") if kind == "shallow" else ("-c", "protocol.file.allow=always", "submodule", "add")
        )
        outer.git(*words, f"file://{origin.root}", "place")
    repo = type(origin)(place)
    assert repo.hipwb("accept", repo.findings("scan", "--quick")[0]["id"]).returncode == 0
    assert (repo.git("branch", "--show-current"), repo.git("status", "--porcelain")) == ("hip-port", "")
    assert "Reverted" in repo.hipwb("undo").stdout


def test_an_unexpected_error_goes_to_a_file(make_repo):
    script = "import workbench.port as p\ndef fail(*_): raise KeyError('secret source')\np.Port.findings = fail\n"
    done = make_repo(SMALL).run(sys.executable, "-c", script + "from screens.cli.main import main; main()", "scan")
    assert (done.returncode, done.stderr.count("\n"), "secret" in done.stderr) == (3, 1, False)
    assert "secret source" in Path(done.stderr.split()[-1]).read_text()


@pytest.mark.parametrize("staged", ["elsewhere", "on the fixed line"])
def test_recovery_keeps_what_was_staged_since(staged, make_repo):
    repo = make_repo(SMALL)
    launch = next(each["id"] for each in repo.findings("scan") if each["rule"] == "spaced-launch")
    repo.hook("post-commit", "kill -9 0")
    assert repo.hipwb("accept", launch, start_new_session=True).returncode == -9
    fixed = repo.read("main.cu")
    mine = fixed + "// mine\n" if staged == "elsewhere" else fixed.replace("1, 32", "2, 64")
    repo.write("main.cu", mine)
    repo.git("add", "main.cu")
    assert "is now finished" in repo.hipwb("scan").stderr
    assert (repo.git("show", ":main.cu") + "\n", repo.git("status", "--porcelain")) == (mine, "M  main.cu")


def test_recovery_leaves_a_commit_that_a_person_made_since(make_repo):
    repo = make_repo(SMALL)
    repo.hook("pre-commit", "kill -9 0")
    assert repo.hipwb(*PORT, start_new_session=True).returncode == -9
    os.remove(repo.root / ".git/hooks/pre-commit")
    repo.commit({"mine.txt": "mine\n"})
    before = repo.state()
    assert "the branch has moved" in repo.hipwb("scan").stderr
    assert repo.state() == before
