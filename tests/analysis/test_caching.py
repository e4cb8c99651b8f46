"""What is remembered, in a running app or on disk, never differs from what a fresh scan finds."""

import random
import shutil
import subprocess

import pytest

from tests.repositories import PROGRAM, SMALL, of_rule
from workbench.analysis import fork_server
from workbench.catalog.names import BEGINNINGS, catalog_names
from workbench.storage.cache import cache_of

TUNED = PROGRAM + "void tune() { cudaFuncSetCacheConfig(fill, cudaFuncCachePreferL1); }\n"
KERNEL = "__global__ void clear(int *cells) { cells[blockIdx.x * warpSize + threadIdx.x % warpSize] = 0; }\n"
# Each of these bears on another file's findings.
VERSIONS = {
    "main.cu": [
        '#include "util.h"\n__global__ void stop() { __trap(); }\n',
        '#define cudaFree(p) 0\n#include "util.h"\n',
        "#include <far.h>\nvoid f() { cudaFree(0); }\n",
        "#ifndef USE_HIP\n#include <cuda.h>\n#endif\n",
    ],
    "util.h": [
        "#include <cuda_runtime.h>\ninline void drop() { cudaFree(0); }\n",
        "inline void drop() { cudaFree(0); }\n",
    ],
    "far/far.h": ["void cudaFree(void *);\n", "#include <cuda_runtime.h>\n"],
    "kernel.cu": [KERNEL, "\n"],
    "launch.cu": [f"void start(int *cells, int n) {{ clear<<<n / {size}, 128>>>(cells); }}\n" for size in (32, 7)],
    "Makefile": [f"app:\n\tnvcc {flags} *.cu\n" for flags in ("", "-Ifar", "-DUSE_HIP")],
    "hip_compat/cuda_to_hip.h": ["\n", '#include "trap.h"\n'],
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.long
def test_after_any_edits_it_is_what_a_fresh_scan_finds(seed, make_repo, scanned, monkeypatch, tmp_path):
    chance = random.Random(seed)
    repo = make_repo({path: chance.choice(texts) for path, texts in VERSIONS.items()})
    live, seen = scanned(repo), set()
    for step, path in enumerate(chance.sample([*VERSIONS, "main.cu", "main.cu"], len(VERSIONS) + 2)):
        repo.write(path, chance.choice([text for text in VERSIONS[path] if text != repo.read(path)]))
        live.take_in([str(repo.root / path)])
        live._workspace.scanner.wait()
        results = []
        for cache in ("kept", f"empty{step}"):
            with monkeypatch.context() as patch:
                patch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
                with scanned(repo) as port:
                    results.append(port.findings())
        assert live.findings() == results[0] == results[1], f"after {path}"
        seen.add(tuple(results[1]))
    assert len(seen) > 3


@pytest.mark.new_processes
def test_an_unchanged_repository_starts_no_worker_and_a_damaged_cache_is_passed_over(make_repo, scanned, monkeypatch):
    repo = make_repo(SMALL)
    expected = repo.findings("scan", "--quick", "--arch", "gfx90a")
    started, start = [], subprocess.Popen
    monkeypatch.setattr(fork_server, "new_worker", lambda: started.append("a worker"))
    monkeypatch.setattr(subprocess, "Popen", lambda words, **more: started.append(words[0]) or start(words, **more))
    assert [each.id for each in scanned(repo).findings()] == [each["id"] for each in expected]
    assert set(started) <= {"git"}
    (file,) = cache_of(repo.root).glob("tokens-*")
    data = file.read_bytes()
    file.write_bytes(data[:-40] + bytes([data[-40] ^ 1]) + data[-39:])
    assert repo.findings("scan", "--quick", "--arch", "gfx90a") == expected


@pytest.mark.new_processes  # forks would all hash alike, and hide a key that holds a set
@pytest.mark.long
def test_libclangs_results_are_kept_by_content_flags_and_headers(make_repo):
    makefile = "app:\n\tnvcc {} main.cu\n"
    guarded = f'#include "made.h"\n#if ON && MADE\n{TUNED}#endif\n'
    repo = make_repo({"main.cu": guarded, "Makefile": makefile.format("-DON")})

    def scan():
        found = sum(each["rule"] == "supplied-intrinsic" for each in repo.findings("scan"))
        return found, next((cache_of(repo.root) / "types").iterdir()).stat().st_mtime_ns

    assert scan()[0] == 0
    repo.write("made.h", "#define MADE 1\n")  # untracked, as a generated header is
    first = scan()
    assert first[0] == 1
    repo.write("main.cu", guarded)
    assert scan() == first
    repo.write("made.h", "#define MADE 0\n")
    assert scan()[0] == 0
    repo.write("made.h", "#define MADE 1\n")
    assert scan()[0] == 1
    repo.write("Makefile", makefile.format("-DOFF"))
    assert scan()[0] == 0


@pytest.mark.long
def test_types_are_found_with_a_damaged_precompiled_header_and_with_no_cache(make_repo, scanned, monkeypatch, tmp_path):
    repo, cache = make_repo({"main.cu": TUNED}), tmp_path / "cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    expected = repo.findings("scan")
    assert "supplied-intrinsic" in [each["rule"] for each in expected]
    (header,) = cache.glob("hipwb/headers/*.pch")
    header.write_bytes(b"junk")
    shutil.rmtree(cache_of(repo.root))
    assert repo.findings("scan") == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(repo.root / "main.cu"))  # no folder can be made there
    assert len(of_rule(scanned(repo, types=True).findings(), "supplied-intrinsic")) == 1


def test_a_library_that_is_installed_later_is_seen(make_repo, monkeypatch, tmp_path):
    repo, folder = make_repo({"main.cu": "#include <nccl.h>\n"}), tmp_path / "include"
    folder.mkdir()
    monkeypatch.setenv("CPATH", str(folder))
    before = repo.findings("scan", "--quick")[0]["message"]
    (folder / "rccl").mkdir()
    (folder / "rccl/rccl.h").touch()
    after = repo.findings("scan", "--quick")[0]["message"]
    assert (before, after) == ("nccl.h needs rccl/rccl.h, which is not installed", "nccl.h → rccl/rccl.h")


def test_the_search_for_names_covers_the_catalog():
    assert [name for name in catalog_names() if not name.startswith(BEGINNINGS)] == []
