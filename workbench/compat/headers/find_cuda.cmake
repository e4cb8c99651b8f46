# The commands of CMake's old FindCUDA module, for the AMD build.
function(hip_compat_finish_target target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${HIP_RUNTIME_LIBRARY})
  set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION ${CUDA_SEPARABLE_COMPILATION})
endfunction()

function(cuda_add_executable target)
  cmake_parse_arguments(given "" "" OPTIONS ${ARGN})
  add_executable(${target} ${given_UNPARSED_ARGUMENTS})
  hip_compat_finish_target(${target})
endfunction()

function(cuda_add_library target)
  cmake_parse_arguments(given "STATIC;SHARED;MODULE" "" OPTIONS ${ARGN})
  set(kind ${ARGN})
  list(FILTER kind INCLUDE REGEX "^(STATIC|SHARED|MODULE)$")
  add_library(${target} ${kind} ${given_UNPARSED_ARGUMENTS})
  hip_compat_finish_target(${target})
endfunction()

macro(cuda_include_directories)
  include_directories(${ARGN})
endmacro()

macro(cuda_add_cublas_to_target target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hipblas)
endmacro()

macro(cuda_add_cufft_to_target target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hipfft)
endmacro()

# The targets come from CMAKE_HIP_ARCHITECTURES, so there are no such flags.
macro(cuda_select_nvcc_arch_flags variable)
  set(${variable} "")
endmacro()
