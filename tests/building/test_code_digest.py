"""Two builds hold the same device code, whatever the order of its functions."""

import subprocess

import pytest

from workbench.toolchain.code_objects import code_objects_in

CALLEES = [
    "__device__ __attribute__((noinline)) int twice(int x) { return 2 * x; }",
    "__device__ __attribute__((noinline)) int square(int x) { return x * x; }",
]
KERNELS = [
    "__global__ void one(int *x) { *x = twice(*x) + table[x[1]]; }",
    "__global__ void two(int *x) { __shared__ int s[64]; s[x[2]] = square(*x); x[1] = s[x[3]]; }",
]
SOURCE = "\n".join(["__device__ const int table[] = {3, 1, 4, 1, 5, 9};", *CALLEES, *KERNELS])
REVERSED = "\n".join([SOURCE.splitlines()[0], *CALLEES[::-1], *KERNELS[::-1]])
OTHERS = {
    "an instruction": SOURCE.replace("2 * x", "4 * x"),
    "a constant": SOURCE.replace("5, 9", "5, 8"),
    "a descriptor": SOURCE.replace("s[64]", "s[65]"),
    "who calls what": SOURCE.replace("twice(*x)", "square(*x)").replace("= square(*x);", "= twice(*x);"),
}


@pytest.mark.plain_hipcc
@pytest.mark.parametrize("target", ["gfx90a", "gfx1030"])
def test_only_the_order_may_differ(target, tmp_path):
    def compiled(source):
        names = "".join(f"#define __{each}__ __attribute__(({each}))\n" for each in ("device", "global", "shared"))
        (tmp_path / "k.hip").write_text(names + source)
        flags = [f"--offload-arch={target}", "--genco", "-nogpuinc", "--hipcc-func-supp"]
        subprocess.run(["env", "HIP_PLATFORM=amd", "hipcc", *flags, "k.hip", "-o", "k"], cwd=tmp_path, check=True)
        (code,) = code_objects_in(tmp_path / "k")
        return code

    first, reordered = compiled(SOURCE), compiled(REVERSED)
    assert first.sections[b".text"] != reordered.sections[b".text"]
    assert first.digest == reordered.digest
    assert [name for name, source in OTHERS.items() if compiled(source).digest == first.digest] == []
