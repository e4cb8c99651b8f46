# Has HIP answer the checks that name the CUDA language. CMake reads each of these modules once, so the wrappers stay.
cmake_policy(VERSION 3.21)
get_property(hip_compat_is_wrapped GLOBAL PROPERTY HIP_COMPAT_CHECKS_ARE_WRAPPED)
if(hip_compat_is_wrapped)
  return()
endif()
set_property(GLOBAL PROPERTY HIP_COMPAT_CHECKS_ARE_WRAPPED TRUE)

include(CheckCompilerFlag)
include(CheckSourceCompiles)
include(CheckSourceRuns)

macro(hip_compat_check_as_hip)
  if(language STREQUAL "CUDA")
    set(language HIP)
    string(APPEND CMAKE_REQUIRED_FLAGS " -include hip/hip_runtime.h") # as nvcc includes its own
  endif()
endmacro()

function(check_compiler_flag language flag result)
  if(language STREQUAL "CUDA")
    hip_compat_translate_options(flag)
    hip_compat_as_source_flags(flag)
  endif()
  hip_compat_check_as_hip()
  _check_compiler_flag(${language} "${flag}" ${result})
endfunction()

function(check_source_compiles language source result)
  hip_compat_check_as_hip()
  _check_source_compiles(${language} "${source}" ${result} ${ARGN})
endfunction()

function(check_source_runs language source result)
  hip_compat_check_as_hip()
  _check_source_runs(${language} "${source}" ${result} ${ARGN})
endfunction()
