"""A build leaves the work tree as it was, and says where its products are."""

import json
import os
import random
from pathlib import Path

from tests.repositories import SMALL
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandboxes
from workbench.storage import outputs
from workbench.toolchain.launcher import Launcher


def test_an_ignored_header_is_used_and_nothing_is_remade_or_installed(make_repo, tmp_path):
    (installed := tmp_path / "installed").write_text("a working program")
    rules = f"\t-cp app {installed}\napp: config.h\nconfig.h:\n\techo '#error remade' > $@\n"
    files = {"Makefile": SMALL["Makefile"] + rules, "main.cu": '#include "config.h"\n' + SMALL["main.cu"]}
    repo = make_repo({**files, ".gitignore": "config.h\napp\n"})
    repo.write("config.h", "// edited by hand\n")
    repo.accept_all()
    before = repo.state()
    done = repo.hipwb("build", "--yes", "--arch=gfx90a", "--format=json")
    build = json.loads(done.stdout)["build"]
    assert (done.returncode, repo.state(), installed.read_text()) == (0, before, "a working program")
    assert (Path(build["folder"], "app").is_file(), build["refused"]) == (True, [str(installed)])


def test_a_copy_follows_any_changes_to_the_work_tree(tmp_path):
    draw, root = random.Random(22), tmp_path / "a project"
    root.mkdir()
    sandbox = Sandboxes(root, tmp_path / "sandboxes", tmp_path / "shared", Launcher()).kept("build")

    def files_in(folder):
        return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}

    for step in range(60):
        file = draw.choice([root, sandbox.root if step else root]) / draw.choice(["a.c", "b/c.h", "b/d/e f.txt"])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(step)) if draw.random() < 0.7 else file.unlink(missing_ok=True)
        sandbox.fill(Contents.of_work_tree(root, ["a.c"]))
        assert files_in(sandbox.root) == files_in(root)


def test_only_the_oldest_outputs_go_when_they_pass_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "MAX_KEPT_BYTES", 6500)
    folders = []
    for number in range(9):
        folders.append(outputs.new_folder(tmp_path, "gfx90a"))
        (folders[-1] / "result").write_bytes(bytes(1000))
        os.utime(folders[-1], (number, number))
    assert [each.exists() for each in folders] == [False] * 2 + [True] * 7
