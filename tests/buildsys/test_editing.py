"""Finding, adding, replacing and removing flags, in each kind of project. Makefiles are judged by what make runs."""

import ast
import subprocess
from types import SimpleNamespace

import pytest

from workbench.buildsys.build_files import BuildFiles
from workbench.buildsys.project import Phase, Setting
from workbench.cxx.tree import Tree
from workbench.text.changes import apply_edits


@pytest.fixture
def project_of(tmp_path):
    """Writes a build file beside those that were written before."""
    paths = set()

    def write(path, text):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(text.encode())
        paths.add(path)
        return BuildFiles(Tree(tmp_path, paths), "").project_of(path)

    return write


def edited(project, *edits):
    return apply_edits(project.text, edits)


def make(text, *variables):
    done = subprocess.run(["make", "-nf", "-", *variables], input=text, capture_output=True, text=True, check=True)
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("Makefile", "A = -G # -G\n# -G\nB = -Gx --G -G=1\nifeq ($(A),-G)\nendif\nall:\n\tcc \\\n\t  -G\n", [1, 8]),
        ("gpu.mk", "ifeq ($(USE_HIP),1)\nA = -G\nelse\nifdef D\nA = -G\nelse\nA = -G\nendif\nendif\nB = -G\n", [2, 10]),
        ("Makefile", "ifneq ($(USE_HIP),1)\nA = -G\nelse\nA = -G\nendif\n", [4]),
        ("CMakeLists.txt", 'set(A "-O2 -G") # -G\n#[[\n-G ]]\nmessage(-G)\nf($<$<CONFIG:Debug>:-G>)\n', [1, 5]),
        ("gpu.cmake", "if(USE_HIP)\nf(-G)\nelse()\nf(-G)\nendif()\nif(NOT USE_HIP)\nf(-G)\nendif()\nf(-G)\n", [2, 9]),
        ("setup.py", '"""-G"""\na = ["é", "-G"]  # "-G"\nb = f"{a} -G"\nc = 1 -G\n', [2, 3]),
        ("setup.py", 'a = (["-G"]\n  if torch.version.hip else ["-G"])\nif not torch.version.hip:\n  f("-G")\n', [1]),
        ("setup.py", 'print "-G"\n', []),
        ("build.sh", "# -G\nhipcc -DA=x#y -G a.cu # -G\n", [2]),
    ],
)
def test_a_flag_is_found_only_where_the_amd_build_reads_it(project_of, path, text, lines):
    found = project_of(path, text).find("-G")
    assert [(each.text, each.location.line) for each in found] == [("-G", line) for line in lines]


@pytest.mark.parametrize(
    ("path", "before", "removed", "replaced"),
    [
        ("Makefile", "A = -g -G -w\r\n", "A = -g -w\r\n", "A = -g -x y -w\r\n"),
        ("CMakeLists.txt", 'set(A "-g -G")', 'set(A "-g")', 'set(A "-g -x y")'),
        ("setup.py", "a = ['é', '-G', '-w']", "a = ['é', '-w']", "a = ['é', '-x', 'y', '-w']"),
        ("setup.py", 'a = ["-g", "-G"]', 'a = ["-g"]', 'a = ["-g", "-x", "y"]'),
        ("setup.py", 'a = ("-g", "-G")', 'a = ("-g", )', 'a = ("-g", "-x", "y")'),
        ("setup.py", 'a.append("-G")', "a.extend([])", 'a.extend(["-x", "y"])'),
        ("setup.py", 'a = "-g -G".split()', 'a = "-g".split()', 'a = "-g -x y".split()'),
        ("build.sh", "hipcc -G a.cu", "hipcc a.cu", "hipcc -x y a.cu"),
    ],
)
def test_a_flag_is_removed_or_replaced(project_of, path, before, removed, replaced):
    project = project_of(path, before)
    [flag] = project.find("-G")
    assert (edited(project, flag.removed()), edited(project, flag.replaced("-x", "y"))) == (removed, replaced)


MAKEFILE = """\
GPU = hipcc
CXXFLAGS = -O2
app: a.o b.o
\t$(GPU) -o app a.o b.o
a.o:
\t$(GPU) -c a.cu
b.o:
\tg++ $(CXXFLAGS) -c b.cpp
"""
DUAL_MAKEFILE = MAKEFILE.replace("GPU = hipcc\n", "ifeq ($(USE_HIP),1)\nGPU = hipcc\nelse\nGPU = nvcc\nendif\n")


@pytest.mark.parametrize("text", [MAKEFILE, DUAL_MAKEFILE], ids=["converted", "dual"])
def test_a_makefile_gets_flags_and_libraries_for_hip_alone(project_of, text):
    project = project_of("Makefile", text)
    host = project.command_at(text.count("\n"))
    after = edited(
        project,
        *project.add_flags(["-fgpu-rdc"], Phase.COMPILE),
        *project.add_flags(["-fgpu-rdc", "--hip-link"], Phase.LINK),
        *project.add_flags(["-DHOST"], Phase.COMPILE, host),
        *project.add_library("hipblas"),
    )
    assert make(after, "USE_HIP=1") == [
        "hipcc -fgpu-rdc -c a.cu",
        "g++ -O2 -DHOST -c b.cpp",
        "hipcc -fgpu-rdc --hip-link -o app a.o b.o -lhipblas",
    ]
    assert make(after) == (make(text) if text is DUAL_MAKEFILE else make(after, "USE_HIP=1"))
    again = project_of("Makefile", after)
    assert again.add_flags(["-fgpu-rdc"], Phase.COMPILE) == again.add_flags(["--hip-link"], Phase.LINK) == ()


def test_a_recipe_for_nvidia_alone_gets_nothing(project_of):
    text = DUAL_MAKEFILE.replace("\t$(GPU) -c a.cu\n", "ifneq ($(USE_HIP),1)\n\t$(GPU) -c a.cu\nendif\n")
    assert project_of("Makefile", text).add_flags(["-fgpu-rdc"], Phase.COMPILE) == ()


def test_a_makefiles_commands(project_of):
    project = project_of("Makefile", "F = -std=c++17 -g\nt.o:\n\tcc $(F) -c t.c\n%.o: %.cu gone.h\n\tcc $<\n")
    for_c, other = project.commands()
    assert (for_c.phase, other.phase) == (Phase.COMPILE, Phase.LINK)
    assert for_c.arguments[1].values == ["-std=c++17", "-g"]
    assert project.missing_prerequisite("a.o").text == "gone.h"


LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(p NONE)
{}
if(NOT WITHOUT_APP)
  add_executable(app a.cpp)
endif()
target_link_libraries(app m)
get_target_property(compile app COMPILE_OPTIONS)
get_target_property(link app LINK_OPTIONS)
get_target_property(libraries app LINK_LIBRARIES)
message(FATAL_ERROR "\\n ${{compile}}|${{link}}|${{libraries}}|")
"""


@pytest.mark.parametrize(
    ("switch", "use_hip", "is_added"),
    [("", "OFF", True), ('option(USE_HIP "")', "ON", True), ('option(USE_HIP "")', "OFF", False)],
)
def test_cmakes_targets_get_flags_and_libraries_for_hip_alone(project_of, tmp_path, switch, use_hip, is_added):
    project = project_of("CMakeLists.txt", LISTS.format(switch))
    assert [project.line_for(each).line for each in (Setting.COMPILE_FLAGS, Setting.LIBRARIES)] == [5, 7]
    edits = *project.add_flags(["-g"], Phase.COMPILE), *project.add_flags(["-x", "y,z"], Phase.LINK)
    project = project_of("CMakeLists.txt", edited(project, *edits, *project.add_library("hipblas")))
    assert project.add_flags(["-g"], Phase.COMPILE) == project.add_library("hipblas") == ()
    said = subprocess.run(["cmake", "-Bout", f"-DUSE_HIP={use_hip}"], cwd=tmp_path, capture_output=True, text=True)
    added = "$<$<COMPILE_LANGUAGE:HIP>:-g>|$<$<LINK_LANGUAGE:HIP>:SHELL:-x y$<COMMA>z>|hipblas;m|"
    assert (added if is_added else "compile-NOTFOUND|link-NOTFOUND|m|") in said.stderr


def test_a_cmake_subfolder_follows_the_switch_at_the_top(project_of):
    project_of("CMakeLists.txt", 'project(p)\noption(USE_HIP "")\n')
    project = project_of("lib/CMakeLists.txt", "add_library(a a.cu)\n")
    assert edited(project, *project.add_library("rccl")).startswith("if(USE_HIP)\n  link_libraries(rccl)\nendif()\n")


def extension_of(script, hip):
    """The keywords that the script gives to CUDAExtension."""
    module = ast.parse(script)
    assert ast.unparse(module.body.pop(0)) == "import torch"
    names = {"torch": SimpleNamespace(version=SimpleNamespace(hip=hip)), "CUDAExtension": lambda *_, **given: given}
    exec(compile(module, "setup.py", "exec"), names)
    return names["ops"]


@pytest.mark.parametrize(
    ("script", "own"),
    [
        ('ops = CUDAExtension("ops", ["a.cu"],)\n', []),
        ('ops = CUDAExtension("ops", extra_compile_args={"cxx": [], "nvcc": ["o"]}, libraries=["o"])\n', ["o"]),
        ('f = {"cxx": [], "nvcc": ["o"] or []}\nops = CUDAExtension(extra_compile_args=f, libraries=["o"])\n', ["o"]),
    ],
)
def test_a_torch_extension_gets_flags_and_libraries_on_rocm_alone(project_of, script, own):
    for change in (
        lambda project: project.add_flags(["-g"], Phase.COMPILE),
        lambda project: project.add_flags(["-s"], Phase.LINK),
        lambda project: project.add_library("rccl"),
    ):
        project = project_of("setup.py", script)
        script = edited(project, *change(project))
        assert change(project_of("setup.py", script)) == ()
    for hip in (True, False):
        assert extension_of(script, hip) == {
            "extra_compile_args": {"cxx": [], "nvcc": own + ["-g"] * hip},
            "extra_link_args": ["-s"] * hip,
            "libraries": own + ["rccl"] * hip,
        }


def test_a_torch_extension_is_not_given_objects_that_torch_cannot_link(project_of):
    project = project_of("setup.py", 'ops = CUDAExtension("ops", ["a.cu"])\n')
    assert project.add_flags(["-fgpu-rdc"], Phase.COMPILE) == ()


def test_flags_that_torch_gives_to_both_compilers_get_nothing_but_have_a_line(project_of):
    project = project_of("setup.py", 'CUDAExtension(\n  extra_compile_args=["-g"],\n  libraries=[])\n')
    assert project.add_flags(["-fgpu-rdc"], Phase.COMPILE) == ()
    assert [project.line_for(each).line for each in (Setting.COMPILE_FLAGS, Setting.LIBRARIES)] == [2, 3]


def test_a_script_is_searched_and_edited_but_never_added_to(project_of):
    project = project_of("meson.build", "flags = ['-G', '-g']\n")
    assert (project.kind, edited(project, project.find("-G")[0].removed())) == ("meson", "flags = ['-g']\n")
    assert project.add_flags(["-g"], Phase.COMPILE) == project.add_library("rccl") == ()


@pytest.mark.parametrize(
    ("path", "text", "reaches"),
    [
        ("Makefile", "CC = hipcc\nF = -Ofast\nall:\n\t$(CC) $(F) a.cu\n", True),
        ("Makefile", "CC = hipcc\nF = -Ofast\nall:\n\tg++ $(F) a.cpp\n", False),
        ("CMakeLists.txt", 'string(APPEND CMAKE_HIP_FLAGS\n  " -Ofast")\n', True),
        ("CMakeLists.txt", 'set(CMAKE_HIP_FLAGS "")\nset(CMAKE_CXX_FLAGS -Ofast)\n', False),
    ],
)
def test_whether_a_flag_reaches_hipcc(project_of, path, text, reaches):
    project = project_of(path, text)
    assert project.reaches_hipcc(*project.find("-Ofast")) is reaches
