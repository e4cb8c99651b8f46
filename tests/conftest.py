import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.repositories import Repo, require
from workbench.port import Port
from workbench.session.demo import make_demo
from workbench.storage.settings import Settings
from workbench.toolchain.hipcc import find_toolchain

HIP_57_ROOT = Path(os.environ.get("HIP_ROOT", "/var/tmp/hipwb-hip-5.7"))
CHROOT = shutil.which("chroot") or "/usr/sbin/chroot"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, tmp_path_factory, monkeypatch):
    """Neither git nor hipwb may see the settings of whoever runs the tests."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Porter\nemail = porter@example.com\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "MAKE", "MFLAGS", "TMUX")) or name in ("EMAIL", "VISUAL", "NO_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    # Shared, so that hipcc is not asked, and its headers are not precompiled, for each test.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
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


@pytest.fixture
def place_for(tmp_path):
    """Where a project can be built: here if the hipcc at hand will do, else in the HIP 5.7 root, by a launcher."""
    with ExitStack() as folders:

        def place(*, hip="", needs="", launcher=False):
            here = find_toolchain(Settings())
            if not launcher and here.label == f"HIP {hip or here.label[4:]}" and (not needs or needs in here.headers):
                return SimpleNamespace(folder=tmp_path / "project", options={})
            require(
                (HIP_57_ROOT / ".complete").exists() and os.geteuid() == 0,
                "HIP 5.7 with its libraries: as root, run tools/make-hip-root",
            )
            folder = Path(folders.enter_context(TemporaryDirectory(dir=HIP_57_ROOT / "tmp")))
            return SimpleNamespace(folder=folder / "project", options={"launcher": f"{CHROOT} {HIP_57_ROOT}"})

        yield place
