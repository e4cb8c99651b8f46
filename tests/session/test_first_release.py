"""What the first release stored opens whole."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.repositories import SMALL, Repo, require
from workbench.port import Port

pytestmark = pytest.mark.proves  # the first release would refuse the setting that turns that off
RELEASE = "6663485"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Runs Python with that release's code."""
    project, folder = Repo(Path(__file__).parents[2]), tmp_path_factory.mktemp("release")
    unpack = f"git -c safe.directory=* archive {RELEASE} workbench screens | tar -x -C '{folder}'"
    require(project.run("sh", "-fc", unpack).returncode == 0, f"the project's history, back to {RELEASE}")

    def run(repo, script, *words):
        variables = {**os.environ, "PYTHONPATH": str(folder), "XDG_CONFIG_HOME": str(folder)}  # it knows fewer settings
        done = repo.run(sys.executable, "-c", script, *words, env=variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.long
def test_a_half_ported_repository_opens_undoes_and_finishes(release, make_repo):
    repo = make_repo({**SMALL, ".hipwb.toml": 'format = 1\narch = ["gfx90a"]\n'})

    def old(*words):
        return release(repo, "import workbench.committer; from screens.cli.main import main; main()", *words)

    ids = {each["rule"]: each["id"] for each in json.loads(old("scan", "--quick", "--format", "json"))["findings"]}
    for words in (("accept", ids["runtime-header"]), ("accept", ids["spaced-launch"]), ("undo",)):
        old(*words, "--branch", "amd")
    old("note", ids["makefile-nvcc"], "ask Ann")
    old("accept", ids["spaced-launch"], "--branch", "amd")
    old("reject", ids["runtime-name"], "not yet")
    clone = repo.clone("clone", "amd")
    repo.write("NOTES.md", "mine\n")
    repo.git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")

    report = repo.hipwb("report").stdout
    assert all(text in report for text in ("| Commits made | 2 |", "ask Ann", "not yet"))
    with Port(repo.root) as port:
        assert sorted(port.undo().split()[0] for _ in range(3)) == ["Reopened", "Reverted", "Reverted"]
        assert repo.git("diff", "--name-only", "main") == "NOTES.md"
        port.redo()
    assert "app holds gfx90a code" in repo.hipwb("port", "--yes").stdout
    assert (repo.git("branch", "--show-current"), repo.read("NOTES.md")) == ("amd", "mine\n")

    with Port(clone.root) as port:
        port.undo()
    assert clone.read("main.cu") == SMALL["main.cu"]
