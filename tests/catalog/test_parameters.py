"""Each of CUDA's runtime and driver calls, against the HIP function that the catalog pairs it with."""

import re
import subprocess
from collections import defaultdict

from clang import cindex

from tests.repositories import needs_nvcc
from tests.toolchains import other_toolchain, switch_to
from workbench.catalog.names import catalog_names
from workbench.cxx.unit import kind_of
from workbench.storage.settings import Settings
from workbench.toolchain.hipcc import find_toolchain
from workbench.toolchain.parser import Parser
from workbench.toolkit.supplies import HEADERS

# HIP has these as CUDA 12 had them, and no header adds CUDA 13's further or fewer arguments.
EARLIER_FORMS = re.compile(r"cu(?:da)?(?:GraphAddNode|Memcpy(?:3D)?BatchAsync|StreamGetCaptureInfo)(?:_v\d)?")
# Integers in CUDA, and pointers in HIP.
HANDLES = re.compile(r"(?:CUdeviceptr|CUmem\w+Handle|CU\w+Object|cuda\w+Object_t)(?:_v\d)?")


def kind(type):
    name = kind_of(type.get_canonical())
    if HANDLES.fullmatch(type.spelling) or name in ("POINTER", "NULLPTR") or "ARRAY" in name:
        return "pointer"
    if converted := re.match(r"hip_compat::Converted<(size_t)?", type.spelling):
        return "integer" if converted[1] else "pointer"
    return name if name in ("ENUM", "RECORD", "FLOAT", "DOUBLE") else "integer"


def signatures(scope, found):
    """With each length that default arguments allow."""
    for each in scope.get_children():
        if kind_of(each) == "LINKAGE_SPEC":
            signatures(each, found)
        elif kind_of(each) in ("FUNCTION_DECL", "FUNCTION_TEMPLATE"):
            parameters = [child for child in each.get_children() if kind_of(child) == "PARM_DECL"]
            optional = sum(
                any(not kind_of(child).endswith("_REF") for child in one.get_children()) for one in parameters
            )
            kinds = tuple(kind(one.type) for one in parameters)
            found[each.spelling.removesuffix("R0600")] |= {kinds[: len(kinds) - count] for count in range(optional + 1)}
    return found


@other_toolchain
@needs_nvcc
def test_paired_functions_take_the_same_kinds_of_arguments(tmp_path, monkeypatch):
    switch_to("7.1", monkeypatch)
    (tmp_path / "cuda.c").write_text("#include <cuda.h>\n#include <cuda_runtime_api.h>\n")
    subprocess.run(["nvcc", "-E", "cuda.c", "-o", "plain.c"], cwd=tmp_path, check=True)
    cuda = signatures(cindex.Index.create().parse(tmp_path / "plain.c").cursor, defaultdict(set))
    (tmp_path / "hip.hip").write_text('#include "runtime_overloads.h"\n#include "later_calls.h"\n')
    parser = Parser(find_toolchain(Settings()), "gfx90a", [], HEADERS, {}, None, is_precompiled=False)
    hip = signatures(parser.parse(tmp_path / "hip.hip", "--cuda-host-only").cursor, defaultdict(set))

    pairs = [each for each in catalog_names().values() if each.cuda in cuda and each.hip in hip]
    unlike = [each for each in pairs if cuda[each.cuda].isdisjoint(hip[each.hip])]
    assert len(pairs) > 400
    assert [each.cuda for each in unlike if not EARLIER_FORMS.fullmatch(each.cuda)] == []
