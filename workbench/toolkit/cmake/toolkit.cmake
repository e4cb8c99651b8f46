# Answers what the project asks about nvcc and the CUDA toolkit, so that it takes the branches that it takes with them.
cmake_policy(VERSION 3.21)

set(HIP_COMPAT_CUDA_VERSION 12.4.0 CACHE STRING "The CUDA version that CMake files see in the HIP build")
set(HIP_COMPAT_TOOLKIT "${CMAKE_BINARY_DIR}/CMakeFiles/hip_compat")

set(CMAKE_CUDA_COMPILER "${CMAKE_HIP_COMPILER}") # check_language(CUDA) then looks no further
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION ${HIP_COMPAT_CUDA_VERSION})

# A build type's flags come from CUDA's variable alone, which the project may change.
function(hip_compat_define_build_types)
  set(types DEBUG RELEASE RELWITHDEBINFO MINSIZEREL)
  set(defaults "-g" "-O3 -DNDEBUG" "-O2 -g -DNDEBUG" "-O1 -DNDEBUG")
  foreach(type flags IN ZIP_LISTS types defaults)
    set(CMAKE_CUDA_FLAGS_${type} "${flags}" CACHE STRING "nvcc's flags for this build type, which are translated")
    set(CMAKE_HIP_FLAGS_${type} "" CACHE STRING "Further flags for the HIP compiler in this build type")
  endforeach()
endfunction()

macro(hip_compat_describe_toolkit)
  find_path(HIP_RUNTIME_INCLUDE hip/hip_runtime_api.h HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include" REQUIRED)
  hip_compat_find_libraries()
  hip_compat_lay_out_toolkit()
  hip_compat_redirect_packages()
  list(PREPEND CMAKE_INCLUDE_PATH "${HIP_COMPAT_TOOLKIT}/include")
  list(PREPEND CMAKE_LIBRARY_PATH "${HIP_COMPAT_TOOLKIT}/lib64")
  string(APPEND CMAKE_HIP_FLAGS " \"-I${HIP_COMPAT_DIR}\"") # for try_compile()
  if(EXISTS "${HIP_COMPAT_DIR}/cuda_runtime.h") # nvcc includes it by itself
    string(APPEND CMAKE_HIP_FLAGS " -include \"${HIP_COMPAT_DIR}/cuda_runtime.h\"")
  endif()

  set(CMAKE_CUDA_COMPILER "${CMAKE_HIP_COMPILER}")
  if(COMMAND hip_compat_provide_nvcc)
    hip_compat_provide_nvcc()
  endif()
  set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "${HIP_COMPAT_TOOLKIT}")
  set(CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES "${HIP_RUNTIME_INCLUDE}")
  set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "${HIP_COMPAT_TOOLKIT}/lib64")
  set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "Has no effect on the HIP build: set CMAKE_HIP_ARCHITECTURES")
endmacro()

# Links under NVIDIA's names, for find_path() and find_library(). What they find is translated before it is used.
function(hip_compat_lay_out_toolkit)
  file(MAKE_DIRECTORY "${HIP_COMPAT_TOOLKIT}/lib64")
  file(CREATE_LINK "${HIP_COMPAT_DIR}" "${HIP_COMPAT_TOOLKIT}/include" SYMBOLIC)
  foreach(cuda rocm IN ZIP_LISTS HIP_COMPAT_CUDA_LIBRARIES HIP_COMPAT_ROCM_LIBRARIES)
    if(HIP_${rocm}_LIBRARY)
      file(CREATE_LINK "${HIP_${rocm}_LIBRARY}" "${HIP_COMPAT_TOOLKIT}/lib64/lib${cuda}.so" SYMBOLIC)
      file(CREATE_LINK "${HIP_${rocm}_LIBRARY}" "${HIP_COMPAT_TOOLKIT}/lib64/lib${cuda}_static.so" SYMBOLIC)
    endif()
  endforeach()
endfunction()

# From CMake 3.24 on, this holds even where the project overwrites CMAKE_MODULE_PATH, or has a FindCUDA of its own.
function(hip_compat_redirect_packages)
  foreach(package CUDA CUDAToolkit)
    set(module "${HIP_COMPAT_DIR}/cmake/modules/Find${package}.cmake")
    if(CMAKE_FIND_PACKAGE_REDIRECTS_DIR AND EXISTS "${module}")
      file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config.cmake" "include([[${module}]])\n")
      file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}ConfigVersion.cmake"
           "set(PACKAGE_VERSION ${HIP_COMPAT_CUDA_VERSION})\n"
           "set(PACKAGE_VERSION_COMPATIBLE TRUE)\nset(PACKAGE_VERSION_EXACT TRUE)\n")
    endif()
  endforeach()
endfunction()

# What FindCUDA and FindCUDAToolkit have in common.
function(hip_compat_find_package package)
  set(${package}_FOUND TRUE PARENT_SCOPE)
  set(${package}_INCLUDE_DIRS "${HIP_RUNTIME_INCLUDE}" PARENT_SCOPE)
  set(${package}_NVCC_EXECUTABLE "${CMAKE_CUDA_COMPILER}" PARENT_SCOPE)
  set(${package}_BIN_DIR "${HIP_COMPAT_TOOLKIT}/bin" PARENT_SCOPE)
  set(${package}_VERSION ${HIP_COMPAT_CUDA_VERSION} PARENT_SCOPE)
  string(REGEX MATCH "^([0-9]+)\\.?([0-9]*)\\.?([0-9]*)" version "${HIP_COMPAT_CUDA_VERSION}")
  set(${package}_VERSION_MAJOR ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${package}_VERSION_MINOR ${CMAKE_MATCH_2} PARENT_SCOPE)
  set(${package}_VERSION_PATCH ${CMAKE_MATCH_3} PARENT_SCOPE)
  foreach(cuda IN LISTS HIP_COMPAT_CUDA_LIBRARIES)
    hip_compat_counterpart(files ${cuda})
    list(POP_FRONT files file)
    foreach(name ${cuda} ${cuda}_static)
      if(NOT TARGET CUDA::${name})
        add_library(CUDA::${name} UNKNOWN IMPORTED) # projects ask for its file too
        set_target_properties(CUDA::${name} PROPERTIES IMPORTED_LOCATION "${file}" INTERFACE_LINK_LIBRARIES "${files}")
      endif()
      set(CUDA_${name}_LIBRARY "${file}" PARENT_SCOPE)
    endforeach()
  endforeach()
endfunction()
