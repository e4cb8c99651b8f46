# Where nvcc is installed too, CMake would take HIP to mean NVIDIA's GPUs.
set(CMAKE_HIP_PLATFORM amd CACHE STRING "HIP platform")

# CMake refuses hipcc as the compiler, so hipcc is asked for its clang. To choose another, set CMAKE_HIP_COMPILER.
if(NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
  find_program(HIPCC_PROGRAM NAMES $ENV{HIPCC} hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd HIPCC_VERBOSE=1
            "${HIPCC_PROGRAM}" --offload-arch=gfx900 -c -x hip -E /dev/null
    OUTPUT_VARIABLE hipcc_command ERROR_QUIET)
  if(hipcc_command MATCHES "hipcc-cmd: \"?([^ \"]+)")
    # ROCm 6.0's hipcc names clang, which would link without the C++ library.
    string(REGEX REPLACE "/clang$" "/clang++" hipcc_compiler "${CMAKE_MATCH_1}")
    set(CMAKE_HIP_COMPILER "${hipcc_compiler}" CACHE FILEPATH "HIP compiler")
  endif()
endif()
