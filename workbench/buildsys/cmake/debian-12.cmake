# For cmake -C. Debian 12 keeps HIP's CMake package where its CMake does not look, with include folders that do not exist.
file(GLOB hip_package /usr/lib/*/cmake/hip-lang)
if(hip_package AND NOT CMAKE_HIP_COMPILER_ROCM_ROOT)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_BINARY_DIR}/CMakeFiles/hip-package" CACHE PATH "")
  file(WRITE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake" "
    set(amd_comgr_DIR ${hip_package}/../amd_comgr)
    include(${hip_package}/hip-lang-config.cmake)
    set_target_properties(hip-lang::device hip-lang::amdhip64 PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES \"\" INTERFACE_SYSTEM_INCLUDE_DIRECTORIES \"\")")
  get_filename_component(hip_bitcode "${hip_package}/../../amdgcn/bitcode" ABSOLUTE)
  set(CMAKE_HIP_FLAGS "--rocm-path=/usr --hip-device-lib-path=${hip_bitcode} " CACHE STRING "")
endif()
