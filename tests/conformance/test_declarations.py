"""nvcc's options, and the names in its runtime's and its driver's headers, are all known."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.repositories import needs_nvcc
from tests.toolchains import other_toolchain
from tools import generate_intrinsics, generate_options, index_headers, write_gaps
from tools.conformance.declarations import host_names
from workbench.buildsys import nvcc_flags
from workbench.catalog.names import catalog_names
from workbench.storage.settings import Settings
from workbench.toolchain.hipcc import find_toolchain
from workbench.toolkit.contents import provider_of
from workbench.toolkit.supplies import HEADERS

VALUES = {"Werror": "all-warnings", "compiler-options": "-Wall", "linker-options": "-s", "options-file": "more.txt"}


def test_the_generated_files_are_current():
    texts = {HEADERS / name: text for name, text in generate_intrinsics.generated().items()}
    texts |= generate_options.generated() | index_headers.generated() | {write_gaps.PAGE: write_gaps.page()}
    assert [file.name for file, text in texts.items() if file.read_text() != text] == [], "run `make generated`"


@other_toolchain
@needs_nvcc
def test_each_name_of_the_runtime_and_the_driver_is_in_the_catalog():
    names = host_names()
    assert len(names) > 2500
    assert sorted(name for name in names if name not in catalog_names() and not provider_of(name)) == []


@pytest.fixture(scope="module")
def spellings():
    """Each option with a value that it may have, in its long and its short form."""
    listed = subprocess.run(["nvcc", "--help"], capture_output=True, text=True, check=True).stdout
    found = []
    for name, wants, short in re.findall(r"(?m)^--([\w-]+) (.*?) *(?:\((-[\w-]+)\)|--[\w-]+) *$", listed):
        value = VALUES.get(name) or (wants.strip("{}").split("|")[-1] if wants.startswith("{") else "2")
        values = [value] if wants or name in ("qpp-config", "dependency-output") else []
        joined = [short + value] if short in ("-O", "-m") else [short, *values]
        found += [[f"--{name}", *values], *[joined] * bool(short)]
    assert len(found) > 270
    return found


def refused_by_clang(commands):
    clang = find_toolchain(Settings()).clang
    refused = []
    for words in set(map(tuple, commands)):
        command = [clang, "-###", "-nogpulib", "-nogpuinc", "--cuda-host-only", *words, "-x", "hip", os.devnull]
        said = subprocess.run(command, capture_output=True, text=True).stderr
        refused += [words] * bool(re.search(r"unknown argument|unsupported option|no such file", said))
    return refused


@other_toolchain
@needs_nvcc
def test_each_option_is_translated_or_left_to_a_person(spellings):
    questions = {"help", "h", "version", "V", "list-gpu-code", "code-ls", "list-gpu-arch", "arch-ls"}
    results = (
        nvcc_flags.translate_all(each, for_nvcc=True) for each in spellings if each[0].lstrip("-") not in questions
    )
    assert (
        refused_by_clang(words for words, used in results if not any("person" in each.look_at for each in used)) == []
    )


@other_toolchain
@needs_nvcc
def test_the_make_driver_translates_or_refuses_each_option(spellings, tmp_path):
    shutil.copytree(HEADERS.with_name("bin"), tmp_path / "hip_compat")
    (tmp_path / "more.txt").write_text('--ptxas-options=-v "-DFROM=a file"\r\n')
    (tmp_path / "hipcc").write_text('#!/bin/bash\necho "hipcc $(printf "%q " "$@")"\n')
    (tmp_path / "hipcc").chmod(0o755)
    commands = []
    for words in spellings:
        command = ["bash", "hip_compat/translate", "nvcc", "-c", *words, "k.cu"]
        variables = {**os.environ, "HIPCC": "./hipcc", "HIP_ARCH": "gfx90a"}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        given = [shlex.split(line)[1:] for line in done.stdout.splitlines() if line.startswith("hipcc ")]
        commands += ([word for word in each if word not in ("k.cu", "--genco")] for each in given if "k.cu" in each)
        assert given or done.returncode == 0 or "has no counterpart" in done.stderr, (words, done.stderr)
    assert any("-DFROM=a file" in each for each in commands)
    assert refused_by_clang(commands) == []
