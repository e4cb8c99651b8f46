"""A repository gets only the supplied functions that it uses, and any choice of them compiles."""

import random

import pytest

from tests.repositories import Repo, of_rule
from workbench.compat import excerpts
from workbench.compat.contents import SUPPLIED, supplier_of
from workbench.compat.supplies import header_text
from workbench.cxx.tree import Tree
from workbench.model import Fix, Safety
from workbench.text.changes import plan_changes

DIVISIBLE = [each.file for each in SUPPLIED if each.is_divisible]


def names_in(header):
    return sorted({name for part in excerpts._parts(header) for name in part.declares if supplier_of(name)})


def supply(folder, header, name):
    fix = Fix("Supply", Safety.SAFE, supplies=excerpts.excerpt("", header, name))
    for change in plan_changes([fix], Tree(folder, [header])):
        (folder / change.path).write_text(change.after)


@pytest.mark.parametrize("header", DIVISIBLE)
def test_in_any_order_the_excerpts_add_up_to_the_header(header, tmp_path):
    names = names_in(header)
    for name in [*random.Random(1).sample(names, len(names)), ""]:
        supply(tmp_path, header, name)
    assert (tmp_path / header).read_text() == header_text(header)


def test_each_excerpt_compiles_alone(tmp_path):
    """Each goes into a namespace of its own, where only its own parts can be found."""
    blocks, choices = [], random.Random(2)
    for header in DIVISIBLE:
        for name in choices.sample(names := names_in(header), min(len(names), 30)):
            (folder := tmp_path / header / name).mkdir(parents=True)
            supply(folder, header, name)
            macros = {each for part in excerpts._parts(header) for each in part.declares if each.isupper()}
            text = (folder / header).read_text().replace("#pragma once", "")
            assert len(text) < len(header_text(header))
            blocks.append(f"namespace only{name} {{\nusing ::atomicAdd;\n{text}\nusing only{name}::{name};\n}}\n")
            blocks += (f"#undef {macro}\n" for macro in macros)
    headers = ("hip/hip_runtime.h", "hip/hip_fp16.h", "cmath", "cstdint", "type_traits")
    (tmp_path / "all.hip").write_text("".join([*(f"#include <{each}>\n" for each in headers), *blocks]))
    done = Repo(tmp_path).run(
        "env", "HIP_PLATFORM=amd", "hipcc", "--offload-arch=gfx90a", "-std=c++17", "-c", "all.hip"
    )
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
