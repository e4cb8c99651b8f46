"""Precompiled headers change neither whether a file compiles nor what the compiler says."""

import shutil

import pytest

from tests.harness.precompiling import begins_with_runtime, headers_for
from tests.harness.shared_cache import precompiling_folder, shared_folder
from tests.repositories import Repo

pytestmark = pytest.mark.plain_hipcc
WORDS = ["-std=c++17", "--offload-arch=gfx90a", "-Iinclude", "-c", "main.cu"]
RUNTIME = "#include <hip/hip_runtime.h>\n"
# Each fails, and would pass or read differently with the runtime's header simply put before it.
PROJECTS = {
    "a missing include": {"main.cu": "hipError_t status;\n"},
    "a hidden header": {"main.cu": RUNTIME, "include/stdint.h": "#error hidden\n#include_next <stdint.h>\n"},
    "a hidden header in a folder": {"main.cu": RUNTIME, "include/bits/wordsize.h": "#error hidden\n"},
    "a note in a header": {"main.cu": f"{RUNTIME}int main() {{ return hipFree(); }}\n"},
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HIP_PLATFORM", "amd")
    return Repo(tmp_path)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_failure_reads_the_same(name, folder):
    for path, text in PROJECTS[name].items():
        folder.write(path, text)
    plain, precompiled = folder.run("hipcc", *WORDS), folder.run(precompiling_folder() / "hipcc", *WORDS)
    assert plain.returncode != 0
    assert (precompiled.returncode, precompiled.stderr.split()) == (plain.returncode, plain.stderr.split())


def test_the_command_of_a_dual_port_gets_the_headers(folder, monkeypatch):
    """Without them every test would still pass, in much more time."""
    monkeypatch.chdir(folder.root)
    folder.write("hip_compat/bin/nvcc", "")
    folder.write("main.cu", RUNTIME)
    flags = "--offload-arch=gfx90a -fPIC -O2 -Xarch_device -O3 -std=c++17 -Ihip_compat -D__HIP_PLATFORM_AMD__"
    assert headers_for(shared_folder() / "headers", shutil.which("hipcc"), f"{flags} -c -x hip main.cu".split())


def test_a_build_for_the_emulator_gets_the_headers_of_the_target_that_it_sets(folder, monkeypatch):
    monkeypatch.setenv("CCC_OVERRIDE_OPTIONS", "#s/^--offload-arch=.*/--offload-arch=gfx1030/ +-DLANES=32")
    check = "#ifdef __HIP_DEVICE_COMPILE__\nstatic_assert(__AMDGCN_WAVEFRONT_SIZE == LANES);\n#endif\n"
    folder.write("main.cu", RUNTIME + check)
    done = folder.run(precompiling_folder() / "hipcc", "-MD", "-MF", "read", *WORDS)
    assert (done.returncode, "first.hip" in folder.read("read")) == (0, True), done.stderr


def test_each_target_gets_its_own_headers(folder):
    checks = "".join(
        f"#if defined __{target}__ && __AMDGCN_WAVEFRONT_SIZE == {lanes}\n#warning {target} checked\n#endif\n"
        for target, lanes in (("gfx90a", 64), ("gfx1030", 32))
    )
    folder.write("main.cu", RUNTIME + checks)
    done = folder.run(precompiling_folder() / "hipcc", "--offload-arch=gfx1030", *WORDS)
    assert done.returncode == 0, done.stderr
    assert ("gfx90a checked" in done.stderr, "gfx1030 checked" in done.stderr) == (True, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"// A comment.\n#include <cstdio>\n{RUNTIME}", True),
        ('#include "own.h"\n', True),
        (f"#define hipSuccess 0\n{RUNTIME}", False),
        (f"#if 0\n{RUNTIME}#endif\n", False),
        (f"#include <hip/hip_fp16.h>\n{RUNTIME}", False),
    ],
)
def test_the_runtime_is_read_ahead_only_where_it_comes_first(text, expected, folder):
    folder.write("own.h", f"#pragma once\n{RUNTIME}")
    assert begins_with_runtime(folder.write("main.cu", text), []) == expected
