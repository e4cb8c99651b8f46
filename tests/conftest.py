import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.harness.fork_server import serving
from tests.harness.shared_cache import precompiling_folder, precompiling_launcher, shared_folder
from tests.repositories import Repo, require
from tests.toolchains import marks_for, root_with, switch_to
from tools.hip_toolchain.assembly import TRITON_WHEELS
from tools.sshd import SSHD, sshd
from workbench.port import Port
from workbench.session.demo import make_demo

# readline, which pytest loads, exports a size that the app would take for its terminal's.
PERSONAL_VARIABLES = ("EMAIL", "VISUAL", "NO_COLOR", "COLUMNS", "LINES")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, request, monkeypatch):
    """Neither git nor hipwb may see the settings of whoever runs the tests."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Porter\nemail = porter@example.com\n")
    proves = request.node.get_closest_marker("proves") or os.environ.get("PROVE")  # that takes seconds for each commit
    (home / ".config/hipwb").mkdir(parents=True)
    settings = f'writable = ["{shared_folder()}/headers", "{tmp_path}/signals"]\n' + "prove = false\n" * (not proves)
    settings += "native = false\n" * bool(request.node.get_closest_marker("keeps_translator"))
    (home / ".config/hipwb/config.toml").write_text(settings)
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "MAKE", "MFLAGS", "TMUX")) or name in PERSONAL_VARIABLES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    # Shared, so that hipcc is not asked, and libclang's headers are not precompiled, for each test.
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_folder() / "cache"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return home


@pytest.fixture
def signals(tmp_path):
    """A folder in which a confined command can leave files for the test."""
    (folder := tmp_path / "signals").mkdir()
    return folder


@pytest.fixture(autouse=True)
def precompiled_headers(request, monkeypatch):
    if not request.node.get_closest_marker("plain_hipcc"):
        monkeypatch.setenv("PATH", str(precompiling_folder()), prepend=os.pathsep)
        monkeypatch.setenv("CMAKE_HIP_COMPILER_LAUNCHER", ";".join(precompiling_launcher()))  # CMake calls clang itself


@pytest.fixture(scope="session")
def fork_server():
    with serving() as variables:
        yield variables


@pytest.fixture(autouse=True)
def warm_processes(request, fork_server, monkeypatch):
    if not request.node.get_closest_marker("new_processes"):
        for name, value in fork_server.items():
            monkeypatch.setenv(name, value)


@pytest.fixture
def make_repo(tmp_path):
    return lambda files, name="project": Repo.create(tmp_path / name, files)


@pytest.fixture
def ssh(tmp_path):
    require(Path(SSHD).exists(), "sshd")
    with sshd(tmp_path) as arguments:
        yield arguments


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
def place_for(tmp_path, request, monkeypatch):
    """Where a project can be built: here if the hipcc at hand will do, else in a Debian root, by a launcher."""
    with ExitStack() as folders:

        def place(*, hip="", needs="", launcher=False):
            if hip in TRITON_WHEELS:
                switch_to(hip, monkeypatch)
            if hip in TRITON_WHEELS or not (launcher or marks_for(hip, needs)):
                return SimpleNamespace(folder=tmp_path / "project", options={})
            assert request.node.get_closest_marker("other_toolchain"), "mark this test with other_toolchain"
            root, options = root_with(hip or "5.7")
            folder = Path(folders.enter_context(TemporaryDirectory(dir=root / "tmp")))
            monkeypatch.setenv("TMPDIR", str(tmp_path))  # which the root does not have
            return SimpleNamespace(folder=folder / "project", options=options)

        yield place
