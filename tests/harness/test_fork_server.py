"""A forked command has its caller's surroundings, and ends as a real one does."""

import signal
import subprocess
import sys

import pytest

from tests.repositories import Repo

REPORT = """
import os, sys
print("screens.cli.main" in sys.modules, os.getcwd(), os.environ["HOME"], sys.argv[1], input())
"""


def test_a_fork_has_the_engine_and_the_callers_surroundings(tmp_path, own_home):
    done = Repo(tmp_path).run(sys.executable, "-c", REPORT, "word", input="line\n")
    assert done.stdout == f"True {tmp_path} {own_home} word line\n", done.stderr


@pytest.mark.new_processes
def test_a_marked_test_gets_no_fork(tmp_path):
    assert Repo(tmp_path).run(sys.executable, "-c", REPORT, "word", input="line\n").stdout.startswith("False")


@pytest.mark.parametrize(("end", "status"), [("sys.exit(3)", 3), ("1 / 0", 1), ("os.kill(os.getpid(), 9)", -9)])
def test_the_exit_status_comes_through(end, status, tmp_path):
    assert Repo(tmp_path).run(sys.executable, "-c", f"import os, sys, screens.cli.main; {end}").returncode == status


def test_a_fork_ends_its_threads_and_runs_its_exit_handlers(tmp_path):
    script = (
        "import atexit, threading, screens.cli.main\n"
        "atexit.register(print, 'handler'); threading.Timer(0.1, print, ['thread']).start()"
    )
    assert Repo(tmp_path).run(sys.executable, "-c", script).stdout == "thread\nhandler\n"


def test_a_fork_is_killed_with_the_process_that_stands_for_it(monkeypatch):
    monkeypatch.setenv("HIPWB_TEST_MAY_FORK", "1")
    script = "import os, signal, screens.cli.main; print(os.getpid(), flush=True); signal.pause()"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) != process.pid
        process.send_signal(signal.SIGKILL)
        assert process.stdout.read() == b""  # which returns only when the fork has ended too
