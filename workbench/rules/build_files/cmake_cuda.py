from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_file_rule import BuildFileRule
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example

_PROGRAM = """
    #include <cuda_runtime.h>
    __device__ int offset();
    __global__ void shift(int *cell) { *cell += offset() + STEP; }
    int main() { shift<<<1, 1>>>(nullptr); }
"""
_OFFSET = "#include <cuda_runtime.h>\n__device__ int offset() { return 7; }\n"


class CMakeCuda(BuildFileRule):
    name = "cmake-cuda"
    title = "CUDA in CMake files"
    commit_title = "Build with HIP when USE_HIP is on"
    converted_commit_title = "Build with HIP in place of CUDA"
    kinds = ("cmake",)
    skips_torch = True
    explanation = (
        "CMake builds HIP as a language of its own. Under it, CUDA's flags and properties are silently ignored, and "
        ".cu files are left out. A module in hip_compat/ enables HIP where the project asks for CUDA, and translates "
        "flags, properties and libraries while CMake configures, so that no list is kept twice.\n\n"
        "A dual port includes it under USE_HIP, at the top of the top CMakeLists.txt, and changes no other line. "
        "Once that builds, `hipwb port` or the key P puts a few plain lines in its place."
    )
    examples = (
        Example(
            "The CUDA language, with a subfolder, flags and separate compilation",
            _PROGRAM,
            files={
                "CMakeLists.txt": """
                    cmake_minimum_required(VERSION 3.21)
                    project(shift LANGUAGES CXX CUDA) # <- here
                    find_package(CUDAToolkit REQUIRED) # <- here
                    set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
                    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} --expt-relaxed-constexpr -DSTEP=2")
                    add_subdirectory(parts)
                    add_executable(shift main.cu)
                    target_link_libraries(shift parts CUDA::cudart)
                """,
                "parts/CMakeLists.txt": """
                    file(GLOB sources *.cu)
                    add_library(parts ${sources})
                    target_compile_options(parts PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall -G>)
                """,
                "parts/offset.cu": _OFFSET,
            },
            becomes="if(USE_HIP)\n  include(hip_compat/cmake/hip.cmake)\nendif()\n\nproject(",
            converted="include(hip_compat/cmake/hip.cmake)\n\nproject(",
        ),
        Example(
            "The old FindCUDA",
            _PROGRAM.replace("offset();", "offset() { return 7; }", 1),
            files={
                "CMakeLists.txt": """
                    cmake_minimum_required(VERSION 3.10)
                    project(shift CXX)
                    find_package(CUDA REQUIRED) # <- here
                    list(APPEND CUDA_NVCC_FLAGS -arch=sm_75 -DSTEP=2)
                    cuda_add_executable(shift main.cu)
                """
            },
            becomes="  include(hip_compat/cmake/hip.cmake)\n",
        ),
        Example(
            "A project that has an AMD build already",
            files={
                "CMakeLists.txt": """
                    project(shift CXX)
                    option(WITH_ROCM "For AMD" OFF)
                    if(WITH_ROCM)
                      enable_language(HIP)
                    else()
                      enable_language(CUDA)
                    endif()
                """
            },
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        is_about_cuda = any(
            word in error.diagnostic.full_text for word in ("nvcc", "CMAKE_CUDA_", "CUDAToolkit", "CUDA_TOOLKIT")
        )
        frames = (each.location for each in error.frames if each.location and is_about_cuda)
        found = (
            each
            for location in frames
            if (file := context.tree.get(location.path))
            for each in self.in_build_file(file, context)
        )
        return next(found, None)
