"""Precompiled headers change neither whether a file compiles nor what the compiler says."""

import os
import shutil

import pytest

from tests.harness.precompiling import headers_for
from tests.harness.shared_cache import precompiling_folder, shared_folder
from tests.repositories import Repo

WORDS = ["-std=c++17", "--offload-arch=gfx90a", "-Iinclude", "-c", "main.cu"]
RUNTIME = "#include <hip/hip_runtime.h>\n"
# Each fails, and would pass or read differently with the runtime's header simply put before it.
PROJECTS = {
    "a missing include": {"main.cu": "hipError_t status;\n"},
    "a macro before the include": {"main.cu": f"#define hipSuccess 0\n{RUNTIME}"},
    "a hidden header": {"main.cu": RUNTIME, "include/stdint.h": "#error hidden\n#include_next <stdint.h>\n"},
    "a note in a header": {"main.cu": f"{RUNTIME}int main() {{ return hipFree(); }}\n"},
}


@pytest.mark.plain_hipcc
@pytest.mark.parametrize("name", PROJECTS)
def test_a_failure_reads_the_same(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HIP_PLATFORM", "amd")
    monkeypatch.chdir(tmp_path)
    folder = Repo(tmp_path)
    for path, text in PROJECTS[name].items():
        folder.write(path, text)
    headers_for(os.fspath(shared_folder() / "headers"), shutil.which("hipcc"), WORDS)  # so the next use is the second
    plain, precompiled = folder.run("hipcc", *WORDS), folder.run(precompiling_folder() / "hipcc", *WORDS)
    assert plain.returncode != 0
    assert (precompiled.returncode, precompiled.stderr.split()) == (plain.returncode, plain.stderr.split())
