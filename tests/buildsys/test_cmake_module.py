"""What the module in hip_compat/ makes of a project, by CMake's own commands. One configuration serves many cases."""

import re
import shutil

import pytest

from tests.buildsys.cmake_projects import Folder, configure_for_amd
from tests.repositories import needs_nvcc
from tests.toolchains import other_toolchain, switch_to
from workbench.buildsys import nvcc_flags
from workbench.buildsys.project import Phase

FOR_CUDA = "$<COMPILE_LANGUAGE:CUDA>"
# Options, what the HIP compiler gets for them, and what the C++ compiler does.
OPTIONS = [
    (f"$<{FOR_CUDA}:--expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra>", "-Wall -Wextra", ""),
    ("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wall -O1>", "", "-Wall -O1"),
    ("$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-lineinfo>", "-gline-tables-only", ""),
    ("$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-Wall>", "", ""),
    (f"$<$<NOT:{FOR_CUDA}>:-Wall>", "", "-Wall"),
    ("$<$<COMPILE_LANGUAGE:CXX,CUDA>:-Wall>", "-Wall", "-Wall"),
    (f"$<$<AND:$<CONFIG:Plain>,{FOR_CUDA}>:-G -O2>", "-g -O2 -Xarch_device -O0", ""),
    (f"$<{FOR_CUDA}:$<$<CONFIG:Debug>:-G> $<$<CONFIG:Plain>:-Xptxas -v -Wall>>", "-Wall", ""),
    (f"$<IF:{FOR_CUDA},-Xcompiler=-Wextra,-Wall>", "-Wextra", "-Wall"),
    (f"$<{FOR_CUDA}:-gencode> $<{FOR_CUDA}:arch=compute_80,code=sm_80> -Wall", "-Wall", "-Wall"),
    (f'"$<{FOR_CUDA}:SHELL:-Xcompiler -Wall -Xcompiler -Wextra>"', "-Wall -Wextra", ""),
    (f'"$<{FOR_CUDA}:-Xcompiler=$<JOIN:-Wall;-Wextra,$<COMMA>>>"', "-Wall -Wextra", ""),
    ("-O1 -ffast-math", "-O1 -Xarch_host -ffast-math -Xarch_device -O3", "-O1 -ffast-math"),
    (f"$<{FOR_CUDA}:-fmad=false -std=c++14>", "-Xarch_device -ffp-contract=off -std=c++17", ""),
    ('"-DLESS=a > b" -O1', "-DLESS=a > b -O1 -Xarch_device -O3", "-DLESS=a > b -O1"),
    ("-fconserve-stack -Wall", "-Wall", "-fconserve-stack -Wall"),  # which the block removes
]
SAMPLE_VALUES = {"fmad": "false", "ftz": "true", "default-stream": "per-thread", "Werror": "all-warnings", "x": "cu"}
TABLE = [
    *([f"--{name}"] for name in nvcc_flags._alone if name not in ("compile", "dc", "device-c", "dw", "device-w")),
    *([f"-{name}", SAMPLE_VALUES.get(name, "2")] for name in nvcc_flags._with_value),
]
ONLY_FOR_LINKING = ("-Xlinker", "-linker-options", "-library-path", "-library")


def case(name, options):
    return f"add_library({name} k.cu h.cpp)\ntarget_compile_options({name} PRIVATE -DFROM {options} -DTO)\n"


LANGUAGE = """\
cmake_minimum_required(VERSION 3.18)
project(many VERSION 1.2 DESCRIPTION "CUDA; and more" LANGUAGES C CUDA)
set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}/elsewhere")
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER 11)
  enable_language(CUDA)
  add_subdirectory(flags)
endif()
find_package(CUDAToolkit 11.2 REQUIRED)
try_compile(compiles "${CMAKE_BINARY_DIR}/try" "${CMAKE_SOURCE_DIR}/k.cu")
include(CheckCompilerFlag)
check_compiler_flag(CUDA --extended-lambda has_lambdas)
message("<${PROJECT_DESCRIPTION}|${CUDAToolkit_VERSION_MAJOR}|${compiles}|${has_lambdas}>")
add_subdirectory(old)

add_library(usage INTERFACE)
target_compile_options(usage INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda -Xcompiler=-Wshadow>)
target_compile_definitions(usage INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:ON_GPU>)
target_include_directories(usage INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:/gpu> /usr/local/cuda-12.1/include)
target_compile_features(usage INTERFACE cuda_std_20)
add_library(user k.cu h.cpp c.c marked.cpp)
target_link_libraries(user usage)
set_source_files_properties(marked.cpp PROPERTIES LANGUAGE CUDA COMPILE_OPTIONS "-Xptxas;-v;-lineinfo")

add_library(parts k.cu)
set_target_properties(parts PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 11)
find_library(driver cuda)
add_executable(app h.cpp)
target_link_libraries(app parts CUDA::cudart_static cuda -lcudart /opt/cuda/lib64/libcudart.so.12 ${driver} m)
target_link_options(app PRIVATE $<$<LINK_LANGUAGE:CUDA>:-s>)
set_target_properties(app PROPERTIES LINKER_LANGUAGE CUDA BUILD_RPATH $<TARGET_FILE_DIR:CUDA::cudart>)
cmake_policy(SET CMP0099 OLD)
add_library(between h.cpp)
target_link_libraries(between PRIVATE parts)
add_executable(far h.cpp)
target_link_libraries(far between)
set_target_properties(far PROPERTIES LINKER_LANGUAGE CXX)
"""
FLAGS = """\
project(flags CUDA CXX)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -arch=sm_80 -Xcompiler \\"-Wall -Wextra\\" -include a.h -include b.h")
add_library(folder ../k.cu ../h.cpp)
set(CMAKE_CUDA_FLAGS_PLAIN "-DLATE --extended-lambda")
include(FindCUDA/select_compute_arch)
cuda_detect_installed_gpus(gpus)
message("<${gpus}>")
add_subdirectory(../habits habits)
"""
HABITS = """\
set(CMAKE_CXX_FLAGS "-fopenmp -pthread -lz -Wall")
set(CMAKE_CUDA_FLAGS -std=c++20)
add_custom_command(OUTPUT made.cu COMMAND touch made.cu)
add_executable(habits ../k.cu ../h.cpp made.cu)
add_definitions(-DTEXT="a b" -O2 -ffast-math)
"""
OLD = """\
find_package(CUDA 6.5 REQUIRED)
cuda_select_nvcc_arch_flags(architectures Auto)
find_cuda_helper_libs(culibos)
set(CMAKE_CXX_FLAGS "-std=c++11 -ffast-math")
list(APPEND CUDA_NVCC_FLAGS ${architectures} "-Xcompiler -Wall")
add_compile_options(-DNOT_FOR_NVCC)
if(CUDA_VERSION VERSION_GREATER "6.5")
  cuda_add_library(old SHARED ../k.cu ../h.cpp OPTIONS -DGIVEN PLAIN -DPLAIN DEBUG -DDEBUG)
endif()
cuda_add_library(headers ../k.cuh STATIC)
list(APPEND CUDA_NVCC_FLAGS -DLATER)
cuda_compile(objects ../k.cu)
add_executable(compiled ../h.cpp ${objects})
target_link_libraries(compiled ${CUDA_LIBRARIES} ${CUDA_culibos_LIBRARY})
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    cases = [case(f"options{index}", each[0]) for index, each in enumerate(OPTIONS)]
    cases += (case(f"table{index}", f"$<{FOR_CUDA}:{' '.join(words)}>") for index, words in enumerate(TABLE))
    files = {"CMakeLists.txt": LANGUAGE + "".join(cases), "flags/CMakeLists.txt": FLAGS, "old/CMakeLists.txt": OLD}
    files["habits/CMakeLists.txt"] = HABITS
    sources = {"k.cu": "int main() {}\n", "h.cpp": "", "c.c": "", "marked.cpp": "", "k.cuh": ""}
    folder = Folder(tmp_path_factory.mktemp("a project"), files | sources)
    folder.port()
    folder.apply([folder.project().find("-fconserve-stack")[0].removed()])
    folder.apply(folder.project("old/CMakeLists.txt").add_flags(["-DADDED=1,2"], Phase.COMPILE))
    folder.apply(folder.project().add_flags(["-Wl,-z,now"], Phase.LINK))
    folder.apply(folder.project().add_library("added"))
    return folder.configure("-DCMAKE_BUILD_TYPE=Plain")


def between_marks(folder, target, source="k.cu"):
    words = folder.words(target, source)
    end = words.index("-DADDED=1,2" if source == "k.cu" else "-o")
    return " ".join(word for word in words[words.index("-DFROM") + 1 : end] if word != "-DTO")


def line(folder, target, source="k.cu"):
    return " ".join(folder.words(target, source)) + " "


def test_options_are_translated_for_hip_and_stay_for_other_languages(many):
    found = [
        (options, between_marks(many, f"options{index}"), between_marks(many, f"options{index}", "h.cpp"))
        for index, (options, _, _) in enumerate(OPTIONS)
    ]
    assert found == OPTIONS


def test_the_module_agrees_with_the_table_of_flags(many):
    for index, words in enumerate(TABLE):
        expected = "" if words[0] in ONLY_FOR_LINKING else " ".join(nvcc_flags.translate_all(words, for_nvcc=True)[0])
        found = re.sub(r" -Xarch_device -O\d", "", between_marks(many, f"table{index}"))
        assert (words, found) == (words, expected)


def test_the_project_gets_the_answers_that_cuda_would_give(many):
    assert "<CUDA; and more|12|TRUE|1>" in many.said
    assert "<7.5>" in many.said
    assert "CMake Warning" not in many.said


def test_a_folders_flags_are_taken_as_they_are_at_its_end(many):
    assert "-Wall -Wextra -include a.h -include b.h -DLATE -DADDED=1,2 " in line(many, "folder")
    assert not re.search("-Wall|-DLATE|-DADDED", line(many, "folder", "h.cpp"))


def test_usage_requirements_and_source_properties_reach_hip_alone(many):
    wanted = {"-Wshadow", "-DON_GPU", "-I/gpu", "-std=gnu++20", "hip"}
    assert wanted <= set(many.words("user", "k.cu"))
    assert wanted | {"-gline-tables-only"} <= set(many.words("user", "marked.cpp"))
    for source in ("h.cpp", "c.c"):
        assert wanted.isdisjoint(many.words("user", source))
        assert {"-D__HIP_PLATFORM_AMD__", f"-I{many.root}/hip_compat"} <= set(many.words("user", source))
    assert not re.search("cuda-12|lambda|ptxas", line(many, "user", "marked.cpp"))


def test_links_name_rocms_libraries_and_finish_separate_compilation(many):
    assert {"-fgpu-rdc", "-std=gnu++17"} <= set(many.words("parts"))
    link = many.link("app")
    assert {"-fgpu-rdc", "--hip-link", "-s", "-lm", "-lamdhip64", "-ladded", "-Wl,-z,now"} <= set(link)
    assert not re.search("-lcuda|libcuda", " ".join(link))
    assert {"-fgpu-rdc", "--hip-link"} <= set(many.link("far"))


def test_flags_in_unusual_places_still_count(many):
    for source in ("k.cu", "made.cu"):
        assert "-O2 -Xarch_host -ffast-math -Xarch_device -O3 " in line(many, "habits", source)
        assert set(re.findall(r"-std=\w+\+\+(\d+)", line(many, "habits", source))) == {"20"}
    assert {'-DTEXT="a b"', "-O2", "-ffast-math"} <= set(many.words("habits", "h.cpp"))
    assert {"-lgomp", "-pthread", "-lz"} <= set(many.link("habits"))


def test_findcudas_targets_get_what_it_would_give_nvcc(many):
    old = line(many, "old")
    assert "-std=c++17 -Xarch_host -ffast-math -Wall -DGIVEN -DNVCC -DPLAIN " in old
    assert not re.search("NOT_FOR_NVCC|LATER|DEBUG|compute_", old)
    assert "-DNOT_FOR_NVCC" in many.words("old", "h.cpp")
    [compiled] = re.findall(r"(cuda_compile_\w+)\.dir", " ".join(many.link("compiled")))
    assert "-DLATER" in many.words(compiled)


LIBRARY = {
    "CMakeLists.txt": "\ufeffcmake_minimum_required(VERSION 3.18)\r\nproject(top CXX)\r\nadd_subdirectory(lib)\r\n",
    "lib/CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.18)
project(shift CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(shift shift.cu)
target_include_directories(shift PUBLIC ${CUDAToolkit_INCLUDE_DIRS} $<INSTALL_INTERFACE:include>)
target_compile_options(shift PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O1 --extended-lambda>)
target_link_libraries(shift PUBLIC CUDA::cudart)
install(TARGETS shift EXPORT targets)
install(EXPORT targets DESTINATION lib/cmake/shift)
install(FILES shiftConfig.cmake DESTINATION lib/cmake/shift)
""",
    "lib/shiftConfig.cmake": (
        "include(CMakeFindDependencyMacro)\nfind_dependency(CUDAToolkit 11)\n"
        "include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)\n"
    ),
    "lib/shift.cu": "#include <cuda_runtime.h>\n__global__ void idle() {}\nvoid shift() { idle<<<1, 1>>>(); }\n",
    "user/CMakeLists.txt": (
        "cmake_minimum_required(VERSION 3.18)\nproject(user CXX)\nfind_package(shift REQUIRED)\n"
        "add_executable(user user.cpp)\ntarget_link_libraries(user shift)\n"
    ),
    "user/user.cpp": "#include <cuda_runtime.h>\nvoid shift();\nint main() { shift(); }\n",
}


@other_toolchain
@pytest.mark.parametrize("release", ["", "7.1"])
def test_ninja_builds_a_package_that_works_without_its_sources(tmp_path, monkeypatch, release):
    if release:
        switch_to(release, monkeypatch)
    folder = Folder(tmp_path / "a project", LIBRARY | {"hip_compat/cuda_runtime.h": "#include <hip/hip_runtime.h>\n"})
    folder.port()
    folder.run(*configure_for_amd(), "-GNinja", "-Bout", f"-DCMAKE_INSTALL_PREFIX={tmp_path}/installed")
    folder.run("ninja", "-Cout", "install")
    for name in ("out", "lib", "hip_compat"):
        shutil.rmtree(folder.root / name)
    monkeypatch.setenv("LDFLAGS", "-Wl,--allow-shlib-undefined")  # an assembled toolchain has a libstdc++ of its own
    folder.run("cmake", "-Suser", "-Bout", f"-DCMAKE_PREFIX_PATH={tmp_path}/installed")
    folder.run("cmake", "--build", "out")
    assert b"gfx90a" in (folder.root / "out/user").read_bytes()


@other_toolchain
@needs_nvcc
def test_nvccs_commands_stay_and_a_subfolder_still_builds_alone(tmp_path):
    folder = Folder(tmp_path, LIBRARY)
    configure = ("cmake", "-DCMAKE_CUDA_ARCHITECTURES=75", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    folder.run(*configure, "-Bout")
    before = folder.words("shift")
    folder.port()
    folder.apply([folder.project("lib/CMakeLists.txt").find("-O1")[0].removed()])
    folder.run(*configure, "-Bout")
    folder.run(*configure, "-Slib", "-Balone")
    assert folder.words("shift") == before
