# Leads find_package() for NVIDIA's C++ libraries to modules/CCCLConfig.cmake.
cmake_policy(VERSION 3.21)

function(hip_compat_provide_cccl)
  foreach(package Thrust CUB libcudacxx CCCL)
    set(folder "${HIP_COMPAT_TOOLKIT}/share/cmake/${package}")
    foreach(file Config.cmake ConfigVersion.cmake)
      configure_file("${HIP_COMPAT_DIR}/cmake/modules/CCCL${file}" "${folder}/${package}${file}" COPYONLY)
    endforeach()
    set(${package}_DIR "${folder}" CACHE PATH "Where the HIP build finds ${package}" FORCE)
  endforeach()
endfunction()
hip_compat_provide_cccl()
