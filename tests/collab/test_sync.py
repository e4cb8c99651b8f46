"""Two clones, and a bare remote between them."""

import random
from types import SimpleNamespace

import pytest

from tests.repositories import SMALL, Repo, of_rule
from workbench.collab import sync
from workbench.collab.decisions import Decisions, Kind
from workbench.errors import WorkbenchError
from workbench.vcs.repository import Repository


@pytest.fixture
def clones(make_repo, tmp_path):
    make_repo(SMALL).git("clone", "-q", "--bare", ".", str(tmp_path / "remote.git"))
    remote = Repo(tmp_path / "remote.git")
    pair = SimpleNamespace(remote=remote, ann=remote.clone("ann", "main"), bo=remote.clone("bo", "main"))
    pair.ann.git("config", "user.name", "Ann")
    pair.bo.git("config", "user.name", "Bo")
    return pair


def test_work_done_apart_is_merged_and_opposite_decisions_are_shown(clones, scanned):
    ann, bo = scanned(clones.ann), scanned(clones.bo)
    launch, (first, second) = of_rule(ann.findings(), "spaced-launch"), of_rule(ann.findings(), "runtime-name")
    ann.accept(launch)
    ann.accept([first])
    bo.accept([second])
    bo.decide(Kind.REJECT, launch, "it is *generated*")
    makefile = of_rule(bo.findings(), "makefile-nvcc")[0]
    assert "Claimed" in clones.bo.hipwb("claim", makefile.id).stdout
    bo.decide(Kind.NOTE, [makefile], "mine")
    assert clones.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert ann.sync(None) == ["Sent 2 decisions to origin.", "Sent 2 commits to origin."]
    sent = clones.ann.git("rev-parse", "HEAD")
    said = clones.bo.hipwb("sync").stdout
    assert "Received 2 commits" in said
    assert "Ann accepted it" in said
    assert "Bo rejected it (it is *generated*)" in said
    ann.sync(None)
    assert clones.ann.git("rev-parse", "HEAD") == clones.bo.git("rev-parse", "HEAD")
    assert ann._workspace.repository.is_ancestor(sent, "HEAD")
    assert clones.ann.read("hip_compat/cuda_to_hip.h").count("#define") == 2
    assert [each["id"] for each in clones.ann.findings("scan", "--quick", "--owner", "bo")] == [makefile.id]
    report = clones.ann.hipwb("report").stdout
    assert all(text in report for text in ("## Disputed", r"it is \*generated\*", "claimed by Bo)\n  - Bo: mine"))
    assert "Settled" in clones.ann.hipwb("accept", launch[0].id).stdout
    ann.sync(None)
    assert bo.sync(None) == ["Received 1 decision from origin."]
    assert bo.disputes() == []


def test_a_conflict_in_code_changes_no_file_and_says_what_to_do(clones, scanned):
    ann, bo = scanned(clones.ann), scanned(clones.bo)
    ann.accept(of_rule(ann.findings(), "spaced-launch"))
    ann.sync(None)
    clones.bo.git("switch", "-qc", "hip-port")
    clones.bo.commit({"main.cu": SMALL["main.cu"].replace("<1, 32", "<2, 64")})
    clones.bo.write("notes.txt", "unsaved\n")
    files, head = clones.bo.state()[0], clones.bo.git("rev-parse", "HEAD")
    with pytest.raises(WorkbenchError, match=r"conflict in main\.cu.*git merge origin/hip-port"):
        bo.sync(None)
    assert (clones.bo.state()[0], clones.bo.git("rev-parse", "HEAD")) == (files, head)
    assert clones.remote.git("rev-parse", "hip-port") == clones.ann.git("rev-parse", "HEAD")


def test_a_newcomer_gets_the_branch_and_no_remote_is_told(clones, scanned, make_repo):
    ann = scanned(clones.ann)
    ann.accept(of_rule(ann.findings(), "spaced-launch"))
    ann.sync(None)
    assert "Switched to hip-port" in clones.bo.hipwb("sync").stdout
    assert "<<<" in clones.bo.read("main.cu")
    assert "git remote add origin" in make_repo(SMALL, "alone").hipwb("sync").stderr


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_decisions_and_syncs_converges(seed, clones):
    chance, findings = random.Random(seed), ["a", "b", "c"]
    repositories = [Repository(each.root) for each in (clones.ann, clones.bo, clones.remote.clone("cy", "main"))]
    made = set()
    for step in range(24):
        repository = chance.choice(repositories)
        if chance.random() < 0.3:
            sync.sync(repository, "hip-port", "origin")
        else:
            Decisions(repository).with_record(chance.choice(list(Kind)), chance.sample(findings, 2), f"step {step}")
            made.add(f"step {step}")
    for repository in [*repositories, *repositories[:2]]:
        sync.sync(repository, "hip-port", "origin")
    views = [
        (each.records, each.rejected, each.disputed, each.notes, [each.owners(finding) for finding in findings])
        for each in map(Decisions, repositories)
    ]
    assert views[0] == views[1] == views[2]
    assert {record.text for record in views[0][0]} == made
