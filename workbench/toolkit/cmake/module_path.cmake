# Keeps the replacements for CMake's CUDA modules first on the module path, whatever the project sets it to.
function(hip_compat_keep_module_path variable access folders)
  if(access STREQUAL "MODIFIED_ACCESS" AND HIP_COMPAT_DIR)
    list(REMOVE_ITEM folders "${HIP_COMPAT_DIR}/cmake/modules")
    set(CMAKE_MODULE_PATH "${HIP_COMPAT_DIR}/cmake/modules" ${folders} PARENT_SCOPE)
  endif()
endfunction()

variable_watch(CMAKE_MODULE_PATH hip_compat_keep_module_path)
set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}")
