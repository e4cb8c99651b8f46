"""The installed toolkit has all that nvcc's headers declare, or lists it, and it serves every compiler."""

import re
import subprocess

import pytest

from tests.repositories import Repo, needs_nvcc
from tests.toolchains import other_toolchain, root_with, switch_to
from tools.conformance import declarations
from tools.write_gaps import INTERNALS, PROPERTIES_NOT_IN_HIP
from workbench.catalog.by_hand import by_hand
from workbench.catalog.gaps import gap_of
from workbench.catalog.headers import RUNTIME_HEADERS
from workbench.catalog.names import catalog_names
from workbench.storage.settings import Settings
from workbench.toolchain.bundles import targets_in_files
from workbench.toolchain.hipcc import find_toolchain
from workbench.toolkit.installation import installed
from workbench.toolkit.supplies import header_text


@pytest.fixture
def toolkit(tmp_path):
    return installed(find_toolchain(Settings()), tmp_path / "home")


def run(toolkit, folder, script):
    script = f"export HIP_ARCH=gfx90a; {toolkit.running(script)}"
    status, output = toolkit.toolchain.launcher.run(script, folder)
    assert status == 0, output
    return output


def is_listed(name):
    return name in INTERNALS or gap_of(name, "") or by_hand(name)


@other_toolchain
@needs_nvcc
def test_each_header_is_there_or_listed(toolkit):
    headers = {each.name for each in declarations.toolkit_folder().glob("*.h")}
    of_the_runtime = {each for each in headers if not re.match(r"generated_|nv(?!rtc)|cupti", each)}
    assert len(of_the_runtime) > 50
    assert sorted(each for each in of_the_runtime if not ((toolkit.include / each).exists() or is_listed(each))) == []


@other_toolchain
@needs_nvcc
def test_each_macro_is_defined_or_listed(toolkit, tmp_path):
    names = declarations.macros() - catalog_names().keys()
    (tmp_path / "all.cu").write_text(f"#include <cuda.h>\n#include <math_constants.h>\n{declarations.INCLUDES}")
    defined = set(re.findall(r"#define (\w+)", run(toolkit, tmp_path, "nvcc -E -dM all.cu")))
    assert len(names) > 100
    assert sorted(name for name in names - defined if not is_listed(name)) == []


@other_toolchain
@needs_nvcc
def test_the_constants_have_nvidias_values(tmp_path):
    names = [name for name in sorted(declarations.macros()) if f"#define {name} " in header_text("constants.h")]
    (tmp_path / "ours.h").write_text(header_text("constants.h"))
    prints = "".join(f'printf("{name} %a\\n", (double){name});' for name in names if "NAN" not in name)
    # NVIDIA writes some as bits, with functions of the device.
    bits = "".join(
        f"static {real} {name}({whole} bits) {{ {real} x; __builtin_memcpy(&x, &bits, sizeof x); return x; }}\n"
        for real, name, whole in (("float", "__int_as_float", "unsigned"), ("double", "__longlong_as_double", "long"))
    )
    outputs = []
    for header in ("ours.h", declarations.toolkit_folder() / "math_constants.h"):
        (tmp_path / "show.c").write_text(f'#include <stdio.h>\n#include "{header}"\n{bits}int main() {{ {prints} }}')
        script = "cc -w -D__HIP_PLATFORM_AMD__ show.c && ./a.out"
        outputs.append(
            subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True).stdout.split("\n")
        )
    assert len(outputs[1]) > 70
    assert outputs[0] == outputs[1]


@other_toolchain
@needs_nvcc
def test_each_device_property_is_in_hip_6_or_listed():
    declared = (root_with("6.4")[0] / "usr/include/hip/hip_runtime_api.h").read_text()
    struct = declared.partition("typedef struct hipDeviceProp_t")[2].partition("} hipDeviceProp_t")[0]
    missing = [name for name in declarations.device_properties() if not re.search(rf"\b{name}[\[;]", struct)]
    assert missing == PROPERTIES_NOT_IN_HIP


@other_toolchain
@needs_nvcc
def test_each_name_of_cooperative_groups_is_there_or_listed():
    own = set(re.findall(r"\w+", header_text("groups.h") + header_text("group_copies.h")))
    names = declarations.group_names()
    assert len(names) > 60
    assert sorted(name for name in names - own if not is_listed(name)) == []


LAYOUTS = """\
#include <stddef.h>
#include <stdio.h>
struct __align__(32) Padded { char letter; };
struct Mixed { char a; float4 b; char c; int2 d; char e; uchar4 f; char g; float3 h; double2 i; struct Padded j; };
int main(void) { printf("%d %d\\n", (int)sizeof(struct Mixed), (int)offsetof(struct Mixed, h)); }
"""


@pytest.mark.long
def test_every_header_serves_every_compiler_with_one_layout(toolkit, tmp_path):
    for_cxx = ("cuda_fp16.h", "cooperative_groups.h")
    includes = "".join(f"#include <{each}>\n" for each in (*RUNTIME_HEADERS, "cuComplex.h") if each not in for_cxx)
    more = "".join(f"#include <{each}>\n" for each in ("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "math_constants.h"))
    (tmp_path / "a.c").write_text(includes + LAYOUTS)
    (tmp_path / "a.cpp").write_text(includes + more + LAYOUTS)
    (tmp_path / "a.cu").write_text(includes + more + "#include <cooperative_groups.h>\n#include <mma.h>\n" + LAYOUTS)
    commands = ("cc -Wall -Werror a.c", "g++ -Wall -Werror a.cpp", "nvcc a.cu")
    # By the CUDA Programming Guide's table of alignments.
    assert run(toolkit, tmp_path, " && ".join(f"{each} 2>&1 && ./a.out" for each in commands)).count("128 60\n") == 3


@pytest.mark.long
def test_handles_have_cudas_types_and_results_may_be_ignored(toolkit, tmp_path):
    (tmp_path / "a.cpp").write_text(
        "#include <cuda.h>\n"
        "struct cuComplex { float real; };  // its header is not included\n"
        "struct Pool { void cudaFree(void *cells); };\n"
        "auto *release = &cudaFree;\n"
        "void copy(CUdeviceptr start) {\n"
        "  CUDA_MEMCPY2D rows = {};\n"
        "  rows.srcDevice = (start + 255) & ~255ull;\n"
        "  cuMemcpy2D(&rows), cuMemsetD8(start + 1, 0, 1);\n"
        "  cuMemFree(start);\n"
        "}\n"
    )
    assert run(toolkit, tmp_path, "g++ -std=c++17 -Wall -Werror -c a.cpp") == ""


@other_toolchain
def test_relocatable_objects_of_the_new_offload_driver_are_read(tmp_path, monkeypatch):
    switch_to("7.1", monkeypatch)
    toolchain = find_toolchain(Settings())
    (tmp_path / "a.hip").write_text("#include <hip/hip_runtime.h>\n__global__ void idle() {}\n")
    command = "hipcc --offload-new-driver -fgpu-rdc --offload-arch=gfx942 --offload-arch=gfx1100 -c a.hip"
    assert toolchain.launcher.run(command, tmp_path)[0] == 0
    assert targets_in_files(toolchain, tmp_path, ["a.o"]) == {"a.o": {"gfx942", "gfx1100"}}


@other_toolchain
def test_the_driver_api_gets_on_with_thrust_and_an_include_needs_no_library(place_for):
    place = place_for(launcher=True)
    files = {
        "Makefile": "app: main.cu host.cpp\n\tnvcc -o app main.cu host.cpp\n",
        "host.cpp": "#include <cublas_v2.h>\n",
        "main.cu": "#include <cuda.h>\n#include <thrust/device_vector.h>\n__global__ void idle() {}\nint main() {}\n",
    }
    repo = Repo.create(place.folder, files)
    repo.write(".hipwb.toml", f'launcher = "{place.options["launcher"]}"\n')
    done = repo.hipwb("build", "--yes", "--arch", "gfx90a")
    assert done.returncode == 0, done.stdout


@pytest.mark.long
def test_a_host_link_reads_response_files(toolkit, tmp_path):
    (tmp_path / "a b.cu").write_text("__global__ void idle() {}\nint main() {}\n")
    (tmp_path / "link.rsp").write_text('"a b.o"\n-lcudadevrt -lcudart_static\n')
    run(toolkit, tmp_path, "nvcc -dc 'a b.cu' && g++ @link.rsp -o app")
    assert b"idle" in (tmp_path / "app").read_bytes()


@pytest.mark.long
def test_a_project_may_have_headers_that_are_named_like_the_toolkits(toolkit, tmp_path):
    (tmp_path / "own").mkdir()
    for name in ("constants", "warp"):
        (tmp_path / f"own/{name}.h").write_text(f"const int {name} = 1;\n")
    (tmp_path / "a.cu").write_text(
        '#include <math_constants.h>\n#include "constants.h"\n#include <warp.h>\n'
        "__global__ void turn(float *angle) { *angle = __shfl_sync(~0u, CUDART_PI_F, constants + warp); }\n"
    )
    assert "error" not in run(toolkit, tmp_path, "nvcc -Iown -c a.cu")


HOST_MATH = """\
#include <stdio.h>
#define SHOW(name) printf("%.17g %.17g ", name(x), (double)name##f(x));
int main() {
  const double values[] = {0, 1e-300, 1e-17, 1e-3, 0.25, 0.5, 0.7, 1 - 1e-15, 1, 1.5, 2, 7.3, 30, 1e3, 1e15 + 0.5};
  for (double value : values) for (double x : {value, -value}) {
    SHOW(rsqrt) SHOW(rcbrt) SHOW(sinpi) SHOW(cospi) SHOW(erfinv) SHOW(erfcinv) SHOW(erfcx)
    SHOW(normcdf) SHOW(normcdfinv)
  }
}
"""


@other_toolchain
@needs_nvcc
def test_the_hosts_mathematics_is_nvccs(toolkit, tmp_path):
    (tmp_path / "a.cu").write_text("#include <initializer_list>\n" + HOST_MATH)
    nvidias = subprocess.run("nvcc -w a.cu && ./a.out", shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
    ours = run(toolkit, tmp_path, "nvcc a.cu 2>&- && ./a.out")
    found, expected = (list(map(float, each.split())) for each in (ours, nvidias))
    assert len(expected) == 540
    assert found[::2] == pytest.approx(expected[::2], rel=1e-12, abs=0, nan_ok=True)
    assert found[1::2] == pytest.approx(expected[1::2], rel=2e-7, abs=0, nan_ok=True)


def test_in_place_of_a_native_ports_header_it_has_what_that_included(toolkit, tmp_path):
    path, own = "hip_compat/cuda_to_hip.h", '#include <hip/hip_runtime.h>\n#include "bfloat16.h"\n#include "mine.h"\n'
    (tmp_path / "names.h").write_text(toolkit.in_place_of_ports([path], {path: own}.get)[path])
    (tmp_path / "main.cu").write_text('#include "names.h"\nstatic_assert(sizeof(nv_bfloat16) == 2, "");\n')
    run(toolkit, tmp_path, "nvcc -c main.cu")
