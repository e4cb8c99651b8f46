# Makes what the project exports usable on a machine with no CUDA.
cmake_policy(VERSION 3.21)

# The libraries name ROCm's files by then, so a config file has no reason to look for CUDA.
function(hip_compat_translate_config_files)
  list(FILTER ARGN INCLUDE REGEX "(Config|-config)\\.cmake$")
  list(FILTER ARGN EXCLUDE REGEX "/CMakeFiles/")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" old)
    string(REGEX REPLACE "(find_dependency|find_package|enable_language) *\\( *CUDA(Toolkit)?([ \t\r\n][^)]*)?\\)"
           "set(CUDA\\2_FOUND TRUE) # built with HIP" new "${old}")
    if(NOT new STREQUAL old)
      file(WRITE "${file}" "${new}")
    endif()
  endforeach()
endfunction()

# The project's public headers may include CUDA's, so the shims go with them.
function(hip_compat_complete_packages)
  set(destination "include/${PROJECT_NAME}_hip_compat")
  install(DIRECTORY "${HIP_COMPAT_DIR}/" DESTINATION "${destination}" PATTERN cmake EXCLUDE)
  hip_compat_list_targets(targets "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(target IN LISTS targets)
    target_compile_definitions(${target} INTERFACE __HIP_PLATFORM_AMD__)
    target_include_directories(${target} INTERFACE
      "$<BUILD_INTERFACE:${HIP_COMPAT_DIR}>" "$<INSTALL_INTERFACE:${destination}>")
    if(NOT HIP_RUNTIME_INCLUDE STREQUAL "/usr/include")
      target_include_directories(${target} SYSTEM INTERFACE "${HIP_RUNTIME_INCLUDE}")
    endif()
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY") # a consumer that is not linked as HIP would lack the runtime
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${HIP_amdhip64_LIBRARY}")
    endif()
  endforeach()

  file(GLOB_RECURSE generated "${CMAKE_CURRENT_BINARY_DIR}/*onfig.cmake")
  if(NOT CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR) # there, they could be the project's own
    hip_compat_translate_config_files(${generated})
  endif()
  install(CODE "include([[${CMAKE_CURRENT_FUNCTION_LIST_FILE}]])
    list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES PREPEND \"\$ENV{DESTDIR}\" OUTPUT_VARIABLE hip_compat_installed)
    hip_compat_translate_config_files(\${hip_compat_installed})")
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  cmake_language(DEFER CALL hip_compat_complete_packages)
endif()
