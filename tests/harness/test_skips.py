import sys
from pathlib import Path

import pytest

from tests.repositories import Repo

SKIPS = {
    "in a test": "def test_it():\n    pytest.skip('no tool')\n",
    "by a mark": "@pytest.mark.skipif(True, reason='no tool')\ndef test_it():\n    pass\n",
    "of a module": "pytest.skip('no tool', allow_module_level=True)\n",
}


@pytest.mark.parametrize("way", SKIPS)
def test_a_skip_fails_only_when_asked(way, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    folder = Repo(tmp_path)
    folder.write("test_skipping.py", f"import pytest\n{SKIPS[way]}")
    folder.write("test_passing.py", "def test_it():\n    pass\n")
    command = [sys.executable, "-m", "pytest", "-p", "tests.harness.skips"]
    assert folder.run(*command).returncode == 0
    strict = folder.run(*command, "--fail-on-skip")
    assert strict.returncode != 0
    assert "no tool (--fail-on-skip)" in strict.stdout
