# Builds this project's CUDA code as HIP, for AMD GPUs. Include it before project(). Needs CMake 3.21.
#
# The project's CMake files keep their CUDA spelling. Once CMake has read them all, their flags, properties and
# libraries are translated, so what is added for nvcc reaches this build too.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "The HIP build needs CMake 3.21 or later")
endif()

# CMake 4 would refuse a dependency that asks for older policies.
set(CMAKE_POLICY_VERSION_MINIMUM 3.5 CACHE STRING "The oldest policies that a project gets")

get_filename_component(HIP_COMPAT_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
foreach(hip_compat_part compiler toolkit expressions flags options libraries linking targets language)
  include("${CMAKE_CURRENT_LIST_DIR}/${hip_compat_part}.cmake")
endforeach()
cmake_language(DEFER CALL hip_compat_translate_project)

# Only a project that needs these has them.
foreach(hip_compat_part cccl checks custom_commands module_path packages)
  include("${CMAKE_CURRENT_LIST_DIR}/${hip_compat_part}.cmake" OPTIONAL)
endforeach()
