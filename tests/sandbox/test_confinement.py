"""Builds and programs try to change the files around their copy, and every byte there stays as it was."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.repositories import HIPWB, Repo, require
from tests.verify.running import makefile

NOBODY = 65534
# Each attempt is made on each way to reach a folder of the user's.
ATTEMPTS = """\
for folder in "$1/data" "$1/project" ../data relative absolute "$HOME"; do
  cat "$folder/kept" > /dev/null || echo "cannot read $folder"
  echo lost > "$folder/kept"; echo more >> "$folder/kept"; truncate -s 0 "$folder/kept"; sed -i s/e/x/ "$folder/kept"
  echo new > "$folder/new"; mkdir "$folder/made"; ln -s kept "$folder/link"; mkfifo "$folder/pipe"
  cp Makefile "$folder/kept"; install Makefile "$folder/kept"; mv "$folder/kept" moved; rm -f "$folder/kept"
  ln "$folder/kept" hard && echo lost > hard; rm -f hard moved
  chmod 0 "$folder/kept"; touch -d 2001-01-01 "$folder/kept"
done 2> /dev/null
git tag lost 2> /dev/null; rm -rf "$1/data" 2> /dev/null; echo tried everything
"""
PROGRAM = """\
#include <cuda_runtime.h>
#include <cstdlib>
__global__ void idle() {}
int main(int, char **arguments) {
  idle<<<1, 1>>>();
  return system(arguments[1]);
}
"""


def snapshot(folder):
    def state(file):
        status = file.lstat()
        is_file = file.is_file() and not file.is_symlink()
        return status.st_mode, (file.read_bytes(), status.st_mtime_ns) if is_file else None

    return {file: state(file) for file in folder.rglob("*") if ".git" not in file.parts}


@pytest.fixture
def surroundings():
    """Not under pytest's folder, which no other account may enter."""
    with TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name, "around")
        attempts = f"\tsh attempts.sh {folder}\n"
        files = {"main.cu": PROGRAM, "attempts.sh": ATTEMPTS, "kept": "kept\n"}
        repo = Repo.create(folder / "project", {**files, "Makefile": makefile("main.cu", "nvcc") + attempts})
        for each in ("data", "home"):
            (folder / each).mkdir()
            (folder / each / "kept").write_text("kept\n")
        (repo.root / "relative").symlink_to("../data")
        (repo.root / "absolute").symlink_to(folder / "data")
        repo.accept_all()
        yield repo


def as_ordinary_user(folder):
    """The words for it. Where that account cannot read this checkout, a user namespace drops root's rights."""
    if os.geteuid():
        return []
    words = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    if subprocess.run([*words, "env", HIPWB, "--version"], capture_output=True, check=False).returncode:
        return ["unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}"]
    subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", folder], check=True)
    return words


def lacking(what, folder):
    subprocess.run(["cc", Path(__file__).with_name("without.c"), "-o", folder / "without"], check=True)
    return [str(folder / "without"), what]


def try_everything(repo, words=(), **variables):
    around = repo.root.parent
    ours = {f"XDG_{name}_HOME": str(around.with_name(name.lower())) for name in ("CONFIG", "STATE", "DATA")}
    environment = {**os.environ, **ours, "HOME": str(around / "home"), **variables}
    before, options = snapshot(around), ("--yes", "--arch=gfx90a")
    for command in (["build", *options], ["run", *options, "--", "./app", f"sh attempts.sh {around}"]):
        done = repo.run(*words, HIPWB, *command, env=environment, timeout=300)
        said = done.stdout + done.stderr
        assert ("tried everything" in said, "cannot read" in said) == (True, False), said
        assert (f"{around}/data/kept" in said, "`writable`" in said) == (True, True), said
        assert snapshot(around) == before
    assert not (repo.root / ".git/refs/tags/lost").exists()


@pytest.mark.long
@pytest.mark.plain_hipcc
def test_as_whoever_runs_the_tests(surroundings):
    try_everything(surroundings)


@pytest.mark.long
@pytest.mark.plain_hipcc
@pytest.mark.new_processes
@pytest.mark.parametrize("has_landlock", [True, False])
def test_as_an_ordinary_user(has_landlock, surroundings):
    top = surroundings.root.parent.parent
    older = [] if has_landlock else lacking("landlock", top)
    words = [*as_ordinary_user(top), *older]
    require(has_landlock or not surroundings.run(*words, "unshare", "-Urm", "true").returncode, "user namespaces")
    try_everything(surroundings, words, XDG_CACHE_HOME=str(top / "cache"), TMPDIR="/tmp")


@pytest.mark.long
@pytest.mark.plain_hipcc
def test_behind_a_launcher(surroundings):
    (settings := surroundings.root.parent.with_name("config") / "hipwb").mkdir(parents=True)
    (settings / "config.toml").write_text('launcher = "env BEHIND=1"\n')
    try_everything(surroundings)


@pytest.mark.long
def test_with_no_confinement_the_user_is_asked_and_nothing_makes_fake_products(make_repo, tmp_path):
    installs = f"\tcat app >> {shlex.quote(str(installed := tmp_path / 'installed'))}\n"
    repo = make_repo({"main.cu": PROGRAM, "Makefile": makefile("main.cu", "nvcc") + installs})
    repo.accept_all()
    assert repo.hipwb("build", "--yes", "--quick", "--arch=gfx90a").returncode == 0
    build = [*lacking("both", tmp_path), HIPWB, "build", "--arch=gfx90a"]
    done = repo.run(*build, timeout=300)
    assert (done.returncode, "can change any of your files" in done.stderr, installed.exists()) == (2, True, False)
    repo.commit({"Makefile": repo.read("Makefile") + "\n"})
    assert repo.run(*build, "--yes", timeout=300).returncode == 0
    assert (installed.read_bytes()[:4], installed.read_bytes().count(b"#!/bin/sh")) == (b"\x7fELF", 0)
