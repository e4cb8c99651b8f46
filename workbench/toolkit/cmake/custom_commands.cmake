# Gives custom commands an nvcc to run: ../translate, which runs hipcc. What it makes for -ptx, -cubin or -fatbin is a
# code object under that file's name, which HIP's module calls load.
cmake_policy(VERSION 3.21)

function(hip_compat_provide_nvcc)
  set(nvcc "${HIP_COMPAT_TOOLKIT}/bin/nvcc")
  set(hipcc "")
  if(HIPCC_PROGRAM)
    set(hipcc "HIPCC=\"'${HIPCC_PROGRAM}'\"")
  endif()
  file(WRITE "${nvcc}"
       "#!/bin/sh\n${hipcc} HIP_ARCH='${CMAKE_HIP_ARCHITECTURES}' exec '${HIP_COMPAT_DIR}/translate' nvcc \"$@\"\n")
  file(CHMOD "${nvcc}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  if(NOT TARGET nvcc) # in a COMMAND, a target's name stands for its file
    add_executable(nvcc IMPORTED GLOBAL)
    set_property(TARGET nvcc PROPERTY IMPORTED_LOCATION "${nvcc}")
  endif()
  set(CMAKE_PROGRAM_PATH "${HIP_COMPAT_TOOLKIT}/bin" ${CMAKE_PROGRAM_PATH} PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILER "${nvcc}" PARENT_SCOPE)
endfunction()

# For FindCUDA's cuda_compile_ptx() and its like. The files get the names that it would give them.
function(hip_compat_compile_modules result prefix format)
  cuda_get_sources_and_options(sources kind options ${ARGN})
  cmake_parse_arguments(given "" "" "OPTIONS;DEBUG;RELEASE;RELWITHDEBINFO;MINSIZEREL" OPTIONS ${options})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(JOIN " " flags ${CUDA_NVCC_FLAGS} ${CUDA_NVCC_FLAGS_${type}} ${given_OPTIONS} ${given_${type}} -DNVCC)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  get_directory_property(folders INCLUDE_DIRECTORIES)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  list(APPEND folders ${CUDA_NVCC_INCLUDE_DIRS_USER})
  list(TRANSFORM folders PREPEND -I)
  list(TRANSFORM definitions PREPEND -D)
  string(TOLOWER "${format}" suffix)
  set(output_folder "${CMAKE_CURRENT_BINARY_DIR}")
  if(CUDA_GENERATED_OUTPUT_DIR)
    set(output_folder "${CUDA_GENERATED_OUTPUT_DIR}")
  endif()
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set(modules "")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    set(module "${output_folder}/${prefix}_generated_${name}.${suffix}")
    add_custom_command(
      OUTPUT "${module}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
      COMMAND nvcc -${suffix} ${flags} ${folders} ${definitions} "${source}" -o "${module}"
      COMMAND nvcc -M -MT "${module}" ${flags} ${folders} ${definitions} "${source}" -o "${module}.d"
      DEPENDS "${source}"
      DEPFILE "${module}.d"
      VERBATIM)
    list(APPEND modules "${module}")
  endforeach()
  set(${result} ${modules} PARENT_SCOPE)
endfunction()
