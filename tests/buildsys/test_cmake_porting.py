"""What a port changes in CMake files, and what it adds beside them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.buildsys.cmake_projects import Folder
from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.project import Phase, Vendor
from workbench.model import Style
from workbench.text.file import TextFile

OPTION = 'option(USE_HIP "Build for AMD GPUs with HIP" OFF)\n'
INCLUDE = "include(hip_compat/cmake/hip.cmake)\n"
BLOCK = f"{OPTION}if(USE_HIP)\n  {INCLUDE}endif()\n"
MINIMUM = "cmake_minimum_required(VERSION 3.18)"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{MINIMUM} # why\n\nproject(p CUDA)\n", f"{MINIMUM} # why\n\n{BLOCK}\nproject(p CUDA)\n"),
        (f"{MINIMUM} project(p CUDA)\n", f"{MINIMUM}\n{BLOCK} project(p CUDA)\n"),
        ("\ufeffPROJECT(p)\nFIND_PACKAGE(CUDA)", f"\ufeff{BLOCK}\nPROJECT(p)\nFIND_PACKAGE(CUDA)"),
        (f"{MINIMUM}\nfind_package(CUDA)\n", f"{MINIMUM}\n\n{BLOCK}\nfind_package(CUDA)\n"),
        ("set(L C CUDA)\nproject(p ${L})\n", f"{BLOCK}\nset(L C CUDA)\nproject(p ${{L}})\n"),
        ('project(CUDA)\n#[[ enable_language(CUDA) ]]\nmessage("find_package(CUDA)")\n', None),
    ],
)
def test_a_port_adds_one_block_and_settles(tmp_path, before, after, newline):
    folder = Folder(tmp_path, {"CMakeLists.txt": before.replace("\n", newline)})
    folder.port()
    assert folder.read("CMakeLists.txt") == (after or before).replace("\n", newline)
    assert folder.port() == []


def test_a_converted_project_has_no_switch(tmp_path):
    folder = Folder(tmp_path, {"CMakeLists.txt": "project(p CUDA)\nadd_compile_options(-g -G)\n"})
    folder.port(Style.CONVERT)
    folder.apply([folder.project().find("-G")[0].removed()])
    assert folder.read("CMakeLists.txt") == f"{INCLUDE}\nproject(p CUDA)\nadd_compile_options(-g)\n"


def test_only_the_top_is_edited_and_only_what_the_build_reaches_counts(tmp_path):
    below = {"src/CMakeLists.txt": "project(s CUDA)\n", "unreached/CMakeLists.txt": "project(u)\nfind_package(CUDA)\n"}
    folder = Folder(tmp_path, {"CMakeLists.txt": "project(p)\nadd_subdirectory(src)\n", **below})
    assert folder.port() == ["src/CMakeLists.txt"]
    assert {path: folder.read(path) for path in below} == below
    assert not [path for path in folder.paths if "Find" in path or "packages" in path]

    folder.write({"CMakeLists.txt": (ported := folder.read("CMakeLists.txt") + "add_subdirectory(unreached)\n")})
    assert folder.port()
    assert "hip_compat/cmake/modules/FindCUDA.cmake" in folder.paths
    assert folder.read("CMakeLists.txt") == ported


def test_a_gpu_project_inside_one_with_no_cuda_is_its_own_top(tmp_path):
    folder = Folder(tmp_path, {"CMakeLists.txt": "project(p)\n", "a b/CMakeLists.txt": "project(g CUDA)\n"})
    folder.port()
    assert "  include(../hip_compat/cmake/hip.cmake)\n" in folder.read("a b/CMakeLists.txt")


def test_a_flag_with_no_exact_translation_is_pointed_out(tmp_path):
    folder = Folder(tmp_path, {"CMakeLists.txt": 'project(p CUDA)\nset(CMAKE_CUDA_FLAGS "-O2 --optix-ir")\n'})
    assert "--optix-ir has no equivalent" in folder.project().port(Style.DUAL, "hip_compat").look_at


def test_cuda_that_is_off_by_default_is_switched_on_in_both_builds(tmp_path):
    lists = 'project(p)\noption(WITH_GPU "" OFF)\nif(WITH_GPU)\n  enable_language(CUDA)\nendif()\n'
    folder = Folder(tmp_path, {"CMakeLists.txt": lists})
    assert "-DWITH_GPU=ON" in folder.project().recipe(Vendor.NVIDIA, [], None).configure
    folder.port()
    assert f'  {INCLUDE}  set(WITH_GPU ON CACHE BOOL "" FORCE)\nendif()' in folder.read("CMakeLists.txt")


@pytest.mark.parametrize(
    ("name", "body", "is_switched_on"),
    [
        ("USE_HIP", "", False),
        ("WITH_ROCM", "", False),
        ("WITH_ROCM", "add_definitions(-DUSE_ROCM)", True),
        ("WITH_ROCM", 'add_definitions(-DUSE_ROCM)\nmessage(FATAL_ERROR "to do")', False),
    ],
)
def test_an_amd_option_that_still_needs_cuda_is_finished(tmp_path, name, body, is_switched_on):
    lists = f'project(p CUDA)\noption({name} "")\nif({name})\nfind_package(hip)\n{body}\nendif()\n'
    folder = Folder(tmp_path, {"CMakeLists.txt": lists})
    assert not folder.project().has_own_hip
    folder.port()
    text = folder.read("CMakeLists.txt")
    assert (text.count("option(USE_HIP"), INCLUDE in text, f"set({name} ON" in text) == (1, True, is_switched_on)


def test_later_fixes_go_into_the_block_once(tmp_path):
    below = "add_compile_options(-Wall -fconserve-stack)\n"
    folder = Folder(tmp_path, {"CMakeLists.txt": "project(p CUDA)\nadd_subdirectory(s)\n", "s/CMakeLists.txt": below})
    folder.port()
    for _ in range(2):
        folder.apply(flag.removed() for flag in folder.project("s/CMakeLists.txt").find("-fconserve-stack"))
        folder.apply(folder.project("s/CMakeLists.txt").add_library("rccl"))
    added = "  link_libraries(rccl)\n  hip_compat_replace_option(-fconserve-stack)\nendif()\n"
    assert folder.read("CMakeLists.txt").startswith(BLOCK.replace("endif()\n", added))
    assert folder.read("s/CMakeLists.txt") == below


def test_a_port_by_the_first_release_counts_as_one(tmp_path):
    lists = (
        f"{OPTION}if(USE_HIP)\n  project(p CXX)\n  include(hip_compat/cuda_to_hip.cmake)\nelse()\n"
        "project(p CXX CUDA)\nendif()\nadd_library(p p.cu)\n"
    )
    folder = Folder(tmp_path, {"CMakeLists.txt": lists})
    assert (folder.port(), folder.project().has_own_hip) == ([], False)
    folder.apply(folder.project().add_flags(["-g"], Phase.COMPILE))
    assert "if(USE_HIP)\n  add_compile_options(" in folder.read("CMakeLists.txt")


@given(st.text('project(CUDA) else if\n"#[]$<>:{}\\', max_size=60))
def test_any_text_can_be_read_as_cmake(text):
    assert all(text[command.end - 1] == ")" for command in CMakeFile(TextFile("CMakeLists.txt", text)).commands)
