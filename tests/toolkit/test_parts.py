"""A repository gets only the supplied functions that it uses, and any choice of them compiles."""

import random

import pytest

from tests.repositories import Repo, of_rule
from tests.variations import variation
from workbench.cxx.tree import Tree
from workbench.model import Fix, Safety
from workbench.text.changes import plan_changes
from workbench.toolkit.parts import CUT_WHEN_NATIVE, DIVISIBLE, cut_to, index, texts_of
from workbench.toolkit.supplies import header_names, header_text


def names_in(header):
    return sorted({name for part in index()[header] if part.is_public for name in part.declares})


def supply(folder, header, name):
    fix = Fix("Supply", Safety.SAFE, supplies=cut_to("", header, name))
    for change in plan_changes([fix], Tree(folder, header_names())):
        (folder / change.path).write_text(change.after)


@pytest.mark.parametrize("header", DIVISIBLE)
def test_in_any_order_the_parts_add_up_to_the_header(header, tmp_path):
    names = names_in(header)
    for name in [*random.Random(1).sample(names, len(names)), ""]:
        supply(tmp_path, header, name)
    assert (tmp_path / header).read_text() == header_text(header)


@pytest.mark.parametrize("header", [*DIVISIBLE, *CUT_WHEN_NATIVE])
def test_no_function_is_cut_in_two(header):
    for part, text in zip(index()[header], texts_of(header), strict=True):
        assert text.count("{") == text.count("}") or (not part.declares and "namespace" in text), text


@pytest.mark.long
@variation
def test_a_part_compiles_alone(tmp_path):
    choices = random.Random(2)
    for header in DIVISIBLE:
        for number, name in enumerate(choices.sample(names := names_in(header), min(len(names), 2))):
            (folder := tmp_path / f"{header}-{number}").mkdir()
            supply(folder, header, name)
            assert len((folder / header).read_text()) < len(header_text(header))
            (folder / "use.hip").write_text(f'#include <hip/hip_runtime.h>\n#include "{header}"\n')
            options = ("--offload-arch=gfx90a", "-std=c++17", "--cuda-device-only", "-fsyntax-only")
            done = Repo(folder).run("env", "HIP_PLATFORM=amd", "hipcc", *options, "use.hip")
            assert done.returncode == 0, done.stderr


def test_a_function_that_is_used_later_is_added(make_repo, scanned):
    source = "#include <cuda_runtime.h>\n__device__ unsigned pick(unsigned a, unsigned b) { return __vmaxu2(a, b); }\n"
    repo = make_repo({"main.cu": source})
    for more, count in (("", 1), ("__device__ int dot(int a) { return __dp4a(a, a, 0); }\n", 1), ("// __vadd4\n", 0)):
        repo.commit({"main.cu": repo.read("main.cu") + more + "\n"})
        port = scanned(repo)
        found = of_rule(port.findings(), "supplied-intrinsic")
        assert len(found) == count
        if found:
            port.accept(found)
    supplied = repo.read("hip_compat/packed_integers.h")
    assert ("__vmax," in supplied, "(__dp4a," in supplied, "__vadd" in supplied, "DPX" in supplied) == (
        True,
        True,
        False,
        False,
    )
