# Enables HIP where the project asks for CUDA. project() and enable_language() are wrapped, in this build alone, so
# that a subfolder or a dependency needs no edit, and still builds by itself.
#
# This file sets no policies: a macro runs under those of its definition, and project() must see the project's.

# It must be enabled in the top folder, since any target may link GPU code.
macro(hip_compat_enable_hip)
  if(NOT CMAKE_HIP_COMPILER_LOADED)
    hip_compat_define_build_types()
    list(PREPEND CMAKE_MODULE_PATH "${HIP_COMPAT_DIR}/cmake/modules")
    _enable_language(CXX)
    _enable_language(HIP)
    if(CMAKE_FIND_PACKAGE_REDIRECTS_DIR) # some projects take the module path for one folder
      list(REMOVE_ITEM CMAKE_MODULE_PATH "${HIP_COMPAT_DIR}/cmake/modules")
    endif()
    hip_compat_describe_toolkit()
  endif()
endmacro()

function(hip_compat_project_arguments result name)
  set(arguments "${name}")
  set(keyword LANGUAGES)
  foreach(word IN LISTS ARGN)
    set(separator ";")
    if(word MATCHES "^(VERSION|COMPAT_VERSION|SPDX_LICENSE|DESCRIPTION|HOMEPAGE_URL|LANGUAGES)$")
      set(keyword ${word})
    elseif(keyword MATCHES "^LANGUAGES$")
      string(REGEX REPLACE "^(CUDA|HIP)$" CXX word "${word}") # HIP follows, once its modules can be found
      if(word MATCHES "^CXX$" AND arguments MATCHES ";CXX(;|$)")
        continue()
      endif()
    elseif(NOT arguments MATCHES ";${keyword}$")
      set(separator "\\;") # a macro splits a description at its semicolons
    endif()
    string(APPEND arguments "${separator}${word}")
  endforeach()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

# Wrapped twice, a command would call itself for ever.
get_property(hip_compat_is_wrapped GLOBAL PROPERTY HIP_COMPAT_IS_WRAPPED)
if(NOT hip_compat_is_wrapped)
  set_property(GLOBAL PROPERTY HIP_COMPAT_IS_WRAPPED TRUE)

  macro(project)
    hip_compat_project_arguments(hip_compat_arguments ${ARGV})
    cmake_policy(PUSH)
    if(hip_compat_arguments MATCHES ";VERSION(;|$)")
      cmake_policy(SET CMP0048 NEW)
    endif()
    _project(${hip_compat_arguments})
    cmake_policy(POP)
    if(HIP_COMPAT_DIR)
      hip_compat_enable_hip()
    endif()
  endmacro()

  macro(enable_language)
    if(HIP_COMPAT_DIR) # some projects ask before project()
      hip_compat_enable_hip()
    endif()
    set(hip_compat_arguments ${ARGV})
    list(TRANSFORM hip_compat_arguments REPLACE "^CUDA$" HIP)
    _enable_language(${hip_compat_arguments})
  endmacro()

  function(add_definitions)
    hip_compat_add_definitions("${ARGV}")
  endfunction()
endif()

# As a part of another project, this one may never call project().
if(PROJECT_NAME)
  hip_compat_enable_hip()
endif()
