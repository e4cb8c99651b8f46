"""Makefiles that are converted in place are judged by the commands that make itself would run."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.buildsys.make.porting import port_makefile
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import Makefile
from workbench.cxx.tree import Tree
from workbench.model import Style
from workbench.text.changes import apply_edits
from workbench.text.file import TextFile

HIPCC = "hipcc --offload-arch=gfx90a"


def ported(text, style=Style.CONVERT):
    return apply_edits(text, port_makefile(Makefile(TextFile("Makefile", text)), style, "hip_compat").edits)


def commands(text, *variables):
    done = subprocess.run(["make", "-nf", "-", "HIP_ARCH=gfx90a", *variables], input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode() + text
    return " ".join(done.stdout.decode().replace("\\\n", " ").replace(" -std=c++17", "").split())


FLAGS = {
    "-O3": "-O3",
    "-arch=sm_70": "",
    "-arch sm_70": "",
    "-gencode arch=compute_80,code=sm_80": "",
    '-gencode=arch=compute_80,code=\\"sm_80,compute_80\\"': "",
    "-Xcompiler -fopenmp": "-fopenmp",
    "-Xcompiler=-Wall,-Wextra": "-Wall -Wextra",
    '-Xcompiler "-O2 -fPIC"': "-O2 -fPIC",
    "--compiler-options '-fPIC'": "-fPIC",
    "-Xcompiler -Wall,$(NOTHING)-g": "-Wall -g",
    "-Xcompiler -Wall,$(subst x,g,-x)": "-Wall -g",
    "-Xptxas -v": "",
    "--ptxas-options=-v": "",
    "-Xlinker -z,now": "-Wl,-z,now",
    "-Xlinker -z,$(NOTHING)now": "-Xlinker -z -Xlinker now",
    "-ccbin g++": "",
    "--std=c++14": "-std=c++14",
    "-G": "-g",
    "-lineinfo": "-gline-tables-only",
    "--fmad=false": "-Xarch_device -ffp-contract=off",
    "-x cu": "-x hip",
    "-Werror": "-Werror",
    "-Werror all-warnings": "-Werror",
    "--default-stream per-thread": "-fgpu-default-stream=per-thread",
    "-DNAME=nvcc": "-DNAME=nvcc",
    "$(addprefix -Xcompiler ,-Wall -g)": "-Wall -g",
    "$(foreach sm,70 80,-gencode arch=compute_$(sm),code=sm_$(sm))": "",
}
LAYOUTS = [
    "NVCC ?= nvcc\nFLAGS = {}\nall:\n\t$(NVCC) $(FLAGS) a.cu\n",
    "# a comment\n\nFLAGS := {} # more\nCC=/usr/local/cuda/bin/nvcc\nall:\n\t@${{CC}} $(FLAGS) a.cu",
    "all:\n\tnvcc {} a.cu\n",
    "ifndef V\n  Q = @\nendif\nall:\n\t$(Q)nvcc {} a.cu\n",
    "ifndef NOTHING\n  A += {}\nendif\nB = $(A)\nall:\n\t$(CUDA_HOME)/bin/nvcc $(B) a.cu\n",
    "NVCC = nvcc\ndefine compile\n$(NVCC) {} a.cu\nendef\nall:\n\t$(compile)\n",
]


@given(
    st.lists(st.sampled_from(list(FLAGS)), max_size=5),
    st.sampled_from(LAYOUTS),
    st.sampled_from([" ", " \\\n\t  "]),
)
@settings(max_examples=125)
def test_any_flags_in_any_layout(flags, layout, gap):
    original = layout.format(gap.join(flags))
    result = ported(original)
    assert commands(result) == " ".join(f"{HIPCC} {' '.join(FLAGS[flag] for flag in flags)} a.cu".split())
    assert ported(result) == result


@given(st.text("$(){}\\\n\t #:=\"'a-", max_size=40), st.sampled_from(["nvcc -arch ", "ifeq", "define ", "endif\n", ""]))
def test_no_text_breaks_the_reader(noise, start):
    ported(start + noise)
    lines = iter(ported(start + noise, Style.DUAL).splitlines())
    assert all(line in lines for line in (start + noise).splitlines()), "a dual port only adds lines"


def test_a_host_compiler_gets_rocm_in_place_of_the_toolkit():
    text = "CUDA = /usr/local/cuda\nall:\n\tg++ -I$(CUDA)/include -x c++ a.cpp -L$(CUDA)/lib64 -lcudart -lcuda -lm\n"
    assert commands(ported(text), "USE_HIP=1", "ROCM_PATH=/r") == (
        "g++ -I/r/include -D__HIP_PLATFORM_AMD__ -x c++ a.cpp -L/r/lib -lamdhip64 -lm"
    )


@pytest.mark.parametrize(
    "text",
    [
        "all:\n\techo nvcc -arch=sm_70\n\t./app -t 4 -G --keep\n",
        "CUDA_SRC = kernels\nall:\n\tg++ -I$(CUDA_SRC)/include a.cpp\n",
        "TITLE = @printf '%s' 'Once built with nvcc for sm_70'\nall:\n\t$(TITLE) -G\n",
        "MACFLAGS = -arch x86_64\n",
    ],
)
@pytest.mark.parametrize("style", Style)
def test_other_programs_flags_are_left(text, style):
    assert ported(text, style) == text


def test_lines_merged_in_later_are_ported_beside_the_first_port():
    result = ported(ported("NVCC = nvcc\nall:\n\t$(NVCC) $(F) a.cu\n") + "F = -rdc=true -O1\n")
    assert result.count("HIP_ARCH ?=") == 1
    assert commands(result, "USE_HIP=1") == f"{HIPCC} -fgpu-rdc -O1 a.cu"


@pytest.mark.parametrize("source", ["#ifdef _OPENMP\n#endif\n", ""])
def test_converted_gpu_code_that_tests_openmp_gets_the_translator_which_defines_it(source, tmp_path):
    (tmp_path / "Makefile").write_text("app:\n\tnvcc -Xcompiler -fopenmp -o app main.cu\n")
    (tmp_path / "main.cu").write_text(source)
    project = MakeProject(Tree(tmp_path, ["Makefile", "main.cu"]), "", "Makefile")
    supplied = {each.path for each in project.port(Style.CONVERT, "hip_compat").supplies}
    assert ("hip_compat/hip.mk" in supplied) == bool(source)
