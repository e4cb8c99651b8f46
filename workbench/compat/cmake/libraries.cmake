# NVIDIA's libraries, and ROCm's that are linked in their place.
cmake_policy(VERSION 3.21)

set(HIP_COMPAT_CUDA_LIBRARIES
  cudart=amdhip64 cuda=amdhip64 cuda_driver=amdhip64 cudadevrt=amdhip64 toolkit=amdhip64
  cublas=hipblas cublasLt=hipblaslt curand=hiprand cufft=hipfft cusolver=hipsolver cusparse=hipsparse
  nvrtc=hiprtc nvToolsExt=roctx64 nvtx3=roctx64 nccl=rccl
  culibos=amdhip64 nvml=amdhip64 nvidia-ml=amdhip64) # these have no counterpart
list(TRANSFORM HIP_COMPAT_CUDA_LIBRARIES REPLACE ".*=" "" OUTPUT_VARIABLE HIP_COMPAT_ROCM_LIBRARIES)
list(TRANSFORM HIP_COMPAT_CUDA_LIBRARIES REPLACE "=.*" "")

function(hip_compat_find_libraries)
  find_library(HIP_amdhip64_LIBRARY amdhip64 HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib" REQUIRED)
  foreach(rocm IN LISTS HIP_COMPAT_ROCM_LIBRARIES)
    find_library(HIP_${rocm}_LIBRARY ${rocm} HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib")
    mark_as_advanced(HIP_${rocm}_LIBRARY)
  endforeach()
endfunction()

# The files to link. Projects link more than they call, so a library that is not installed is left out: code that does
# call it stops at its header.
function(hip_compat_counterpart result cuda)
  list(FIND HIP_COMPAT_CUDA_LIBRARIES ${cuda} index)
  list(GET HIP_COMPAT_ROCM_LIBRARIES ${index} rocm)
  set(files "${HIP_amdhip64_LIBRARY}")
  if(HIP_${rocm}_LIBRARY AND NOT rocm STREQUAL "amdhip64")
    list(PREPEND files "${HIP_${rocm}_LIBRARY}")
  endif()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# Whether as a target, a plain name, a flag or a path. No CUDA:: target is left, so none is exported.
function(hip_compat_translate_libraries name)
  set(text ";${${name}};")
  set(before "([; ]|[^:]:)")
  foreach(cuda IN LISTS HIP_COMPAT_CUDA_LIBRARIES)
    if(NOT text MATCHES "${cuda}")
      continue()
    endif()
    hip_compat_counterpart(files ${cuda})
    list(GET files 0 file)
    string(REGEX REPLACE "^.*/lib([^/.]+)[^/]*$" "-l\\1" flag "${file}")
    set(library "${cuda}(_static)?")
    set(spellings "CUDA::${library}|/[^;:<>]*/lib${library}\\.(a|so[.0-9]*)")
    if(NOT TARGET ${cuda} AND NOT TARGET ${cuda}_static AND NOT cuda STREQUAL "toolkit")
      string(APPEND spellings "|${cuda}|${cuda}_static|lib${cuda}\\.so")
    endif()
    foreach(twice 1 2) # neighbours share a separator
      string(REGEX REPLACE "${before}-l${library}([;> ])" "\\1${flag}\\3" text "${text}")
      string(REGEX REPLACE "${before}(${spellings})([;> ])" "\\1${files}\\6" text "${text}")
    endforeach()
  endforeach()
  string(REGEX REPLACE "^;(.*);$" "\\1" text "${text}")
  hip_compat_drop_toolkit_folders(text)
  hip_compat_rename_language(text)
  set(${name} "${text}" PARENT_SCOPE)
endfunction()

# Where CUDA is installed too, its headers and libraries must not be found.
function(hip_compat_drop_toolkit_folders name)
  set(text "${${name}}")
  string(REPLACE "${HIP_COMPAT_TOOLKIT}" "/usr/local/cuda" text "${text}")
  set(folder "(-L|-Wl,-rpath[,=])?/(usr/local|opt)/cuda[-.0-9]*(/targets/[^/;]+)?(/include|/lib|/lib64)(/stubs|/cccl)?/?")
  foreach(twice 1 2)
    string(REGEX REPLACE "([;: ])${folder}([;> ])" "\\1\\7" text ";${text};")
    string(REGEX REPLACE "^;(.*);$" "\\1" text "${text}")
  endforeach()
  set(${name} "${text}" PARENT_SCOPE)
endfunction()
