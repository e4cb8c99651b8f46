"""Awkward machines and repositories: odd file names, a read-only home, settings that nobody has confirmed."""

import threading

import pytest

from tests.repositories import PROGRAM, SMALL
from tests.waiting import wait_until


@pytest.mark.parametrize("folder", ["project", "caf\udce9"], ids=["plain root", "Latin-1 root"])
def test_the_watcher_outlasts_names_that_are_not_utf_8(folder, make_repo, scanned):
    repo = make_repo(SMALL, folder)
    port, stop, errors = scanned(repo), threading.Event(), []
    watcher = threading.Thread(target=port.watch, args=[stop, errors.append])
    watcher.start()
    try:
        for number in range(3):

            def is_noticed(branch=f"branch-{number}"):
                repo.git("switch", "-qC", branch)  # again and again, since the watcher may not have started yet
                return port.current_branch == branch

            wait_until(is_noticed)
            repo.write(f"{number}-\udce9.txt", "")
        repo.write("main.cu", "\n" + PROGRAM)
        wait_until(lambda: any(each.rule == "spaced-launch" and each.location.line == 9 for each in port.findings()))
    finally:
        stop.set()
        watcher.join()
    assert errors == []


@pytest.mark.long
def test_a_read_only_home_costs_only_the_cache(make_repo, tmp_path, monkeypatch):
    repo = make_repo(SMALL)
    (tmp_path / "file").touch()  # below a file, even root can make no folder
    for name in ("STATE", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / "file" / name))
    problems = repo.findings("triage", "-", "--arch", "gfx90a", input="main.cu:8:10: error: expected expression\n")
    assert [each["rule"] for each in problems] == ["spaced-launch"]
    assert "app holds gfx90a code" in repo.hipwb("port", "--arch", "gfx90a", "--yes").stdout


def test_an_unconfirmed_hipcc_is_ignored(make_repo):
    repo = make_repo({**SMALL, ".hipwb.toml": 'hipcc = "/opt/rocm-elsewhere/bin/hipcc"\n'})
    done = repo.hipwb("scan", "--quick")
    assert (done.returncode, "spaced-launch" in done.stdout, "Ignoring hipcc" in done.stderr) == (0, True, True)
    assert "rocm-elsewhere" in repo.hipwb("doctor", "--yes").stdout
