# For cmake -C. Debian 12 keeps HIP's CMake package where its CMake does not look, with include folders that do not exist.
file(GLOB hip_package /usr/lib/*/cmake/hip-lang)
if(hip_package AND NOT CMAKE_HIP_COMPILER_ROCM_ROOT)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_BINARY_DIR}/CMakeFiles/hip-package" CACHE PATH "")
  get_filename_component(hip_bitcode "${hip_package}/../../amdgcn/bitcode" ABSOLUTE)
  # The target has the flags too, since a project may overwrite the variable.
  file(WRITE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake" "
    set(amd_comgr_DIR ${hip_package}/../amd_comgr)
    include(${hip_package}/hip-lang-config.cmake)
    set_target_properties(hip-lang::device hip-lang::amdhip64 PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES \"\" INTERFACE_SYSTEM_INCLUDE_DIRECTORIES \"\")
    set_property(TARGET hip-lang::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      $<$<COMPILE_LANGUAGE:HIP>:--rocm-path=/usr> $<$<COMPILE_LANGUAGE:HIP>:--hip-device-lib-path=${hip_bitcode}>)")
  set(CMAKE_HIP_FLAGS "--rocm-path=/usr --hip-device-lib-path=${hip_bitcode} " CACHE STRING "")
endif()
