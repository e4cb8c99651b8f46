import shutil
import subprocess
import sys

import pytest

from tests.repositories import SMALL

FORK = """
import os, sys, threading, time
from workbench.forking import run_in_fork
{first}
print(run_in_fork(lambda: (print("from the fork", flush=True), time.sleep(60))))
"""


def output_of(first):
    return subprocess.run([sys.executable, "-c", FORK.format(first=first)], capture_output=True, text=True).stdout


def test_a_fork_neither_writes_to_its_parents_output_nor_holds_it_open():
    pid = output_of("os.dup(1)").strip()
    assert subprocess.run(["kill", pid]).returncode == 0  # so it was still running when the output ended


def test_there_is_no_fork_beside_another_thread():
    assert output_of("threading.Thread(target=time.sleep, args=[60], daemon=True).start()") == "None\n"


@pytest.mark.new_processes
@pytest.mark.plain_hipcc
def test_a_cold_scan_asks_hipcc_once(make_repo, tmp_path, monkeypatch):
    hipcc = tmp_path / "rocm/bin/hipcc"
    hipcc.parent.mkdir(parents=True)
    hipcc.write_text(f'#!/bin/sh\necho asked >> {tmp_path}/log\nexec {shutil.which("hipcc")} "$@"\n')
    hipcc.chmod(0o755)
    monkeypatch.setenv("PATH", str(hipcc.parent), prepend=":")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert "cudaMalloc" in make_repo(SMALL).hipwb("scan", "--quick").stdout
    assert (tmp_path / "log").read_text() == "asked\n"
