# Finds what CMake's HIP language needs, where CMake does not find it by itself. CMake refuses hipcc as the compiler,
# so hipcc is asked for its clang. To choose another, set CMAKE_HIP_COMPILER.
if(NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
  find_program(HIPCC_PROGRAM NAMES $ENV{HIPCC} hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin REQUIRED)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd HIPCC_VERBOSE=1 ${HIPCC_PROGRAM} --offload-arch=gfx900 -c -x hip -E /dev/null
    OUTPUT_VARIABLE hipcc_command ERROR_QUIET)
  if(hipcc_command MATCHES "hipcc-cmd: \"?([^ \"]+)")
    set(CMAKE_HIP_COMPILER "${CMAKE_MATCH_1}")
  endif()
endif()

# Debian 12 keeps HIP's CMake package where its CMake does not look, with include folders that do not exist.
file(GLOB hip_package /usr/lib/*/cmake/hip-lang)
if(CMAKE_VERSION VERSION_LESS 3.28 AND hip_package AND CMAKE_HIP_COMPILER MATCHES "^/usr/bin/" AND NOT CMAKE_HIP_COMPILER_ROCM_ROOT)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_BINARY_DIR}/hip-package")
  file(WRITE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake" "
    set(amd_comgr_DIR ${hip_package}/../amd_comgr)
    include(${hip_package}/hip-lang-config.cmake)
    set_target_properties(hip-lang::device hip-lang::amdhip64 PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES \"\" INTERFACE_SYSTEM_INCLUDE_DIRECTORIES \"\")")
  get_filename_component(hip_bitcode "${hip_package}/../../amdgcn/bitcode" ABSOLUTE)
  set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} --rocm-path=/usr --hip-device-lib-path=${hip_bitcode}" CACHE STRING "" FORCE)
endif()
