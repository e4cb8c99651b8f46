"""A plugin: one folder for a whole run, in which all tests and xdist's workers share caches and precompiled headers."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import pytest

VARIABLE = "HIPWB_TEST_CACHE"


def shared_folder():
    return Path(os.environ[VARIABLE])


def precompiling_launcher():
    """The words that go before a compiler's command."""
    return [sys.executable, "-IS", str(Path(__file__).with_name("precompiling.py")), str(shared_folder() / "headers")]


def precompiling_folder():
    """Holds a `hipcc` that passes each command on to the real one."""
    return shared_folder() / "bin"


def pytest_configure(config):
    environment = pytest.MonkeyPatch()
    config.add_cleanup(environment.undo)
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the variable
        folder = TemporaryDirectory(prefix="hipwb-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        environment.setenv(VARIABLE, folder.name)
        for name in ("tmp", "headers"):
            (shared_folder() / name).mkdir()
        _write_hipcc()
    environment.setenv("XDG_CACHE_HOME", str(shared_folder() / "cache"))
    gettempdir()  # Python keeps its first answer, so a failed test's tmp_path outlasts the run
    environment.setenv("TMPDIR", str(shared_folder() / "tmp"))  # clang, and a hipwb that is killed, leave files there


def _write_hipcc():
    precompiling_folder().mkdir()
    if hipcc := shutil.which("hipcc"):
        script = precompiling_folder() / "hipcc"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*precompiling_launcher(), hipcc])} "$@"\n')
        script.chmod(0o755)
