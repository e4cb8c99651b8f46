"""A baseline whose kernel is empty would agree with a port whose kernel is empty."""

import pytest

from workbench.cxx.tokens import SourceFile
from workbench.verify.architecture import architectures_for

PLACE = "const int at = blockIdx.x * blockDim.x + threadIdx.x;\n__shared__ float tile[16][16];\nif (at >= n) return;"


def tried(before, otherwise, space="__global__"):
    body = f"{before}\n#if __CUDA_ARCH__ >= 800\na[0] = g(n);\n#else\n{otherwise}\n#endif\n"
    text = f"{space} void f(float *a, int n) {{\n{body}}}"
    return architectures_for([SourceFile("a.cu", text)])


@pytest.mark.parametrize("space", ["__global__", "__device__"])
@pytest.mark.parametrize("before", ["", PLACE])
@pytest.mark.parametrize(
    "otherwise", ["", "(void)a;\n(void) n;", "static_cast<void>(a);", "MY_UNUSED(a, n);", 'printf("no");\nreturn;']
)
def test_only_the_later_one_is_tried_where_the_default_does_no_work(before, otherwise, space):
    assert tried(before, otherwise, space) == [900]


@pytest.mark.parametrize(
    "otherwise", ["a[0] = n;", "*a = n;", "slowly(a, n);", "int old = atomicAdd(a, 1);", "if (n) a[1]++;", "n *= 2;"]
)
def test_a_fallback_is_tried_first(otherwise):
    assert tried(PLACE, otherwise) == [750, 900]


def test_a_function_with_unused_in_its_name_does_work():
    assert tried(PLACE, "clear_unused(a, n);") == [750, 900]
