import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.repositories import Repo
from workbench.demo import make_demo
from workbench.port import Port

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Neither git nor hipwb may see the settings of whoever runs the tests."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Porter\nemail = porter@example.com\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "MAKE", "MFLAGS", "TMUX")) or name in ("EMAIL", "VISUAL", "NO_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return home


@pytest.fixture
def make_repo(tmp_path):
    return lambda files, name="project": Repo.create(tmp_path / name, files)


@pytest.fixture
def demo(tmp_path):
    return Repo(make_demo("heat-plate", tmp_path))


@pytest.fixture
def scanned():
    """Opens a repository and waits for its analysis: the token pass alone, unless asked for types."""
    with ExitStack() as ports:

        def scan(repo, folder="", *, types=False, **options):
            port = ports.enter_context(Port(repo.root / folder, {"arch": ["gfx90a"], **options}))
            port.analyse(quick=not types).wait()
            return port

        yield scan
