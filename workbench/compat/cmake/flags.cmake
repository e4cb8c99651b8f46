# nvcc's flags, and what each becomes for clang. A flag that is not named here is passed on as it is.
cmake_policy(VERSION 3.21)

string(JOIN "|" HIP_COMPAT_DROPPED_FLAGS
  use_fast_math # clang's -ffast-math is no equivalent: it also reorders sums, and assumes that there is no NaN
  expt-relaxed-constexpr expt-extended-lambda extended-lambda Wno-deprecated-gpu-targets Wext-lambda-captures-this
  res-usage resource-usage src-in-ptx source-in-ptx keep restrict dlto extra-device-vectorization compile
  forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts
  allow-unsupported-compiler display-error-number err-no)
string(JOIN "|" HIP_COMPAT_DROPPED_FLAGS_WITH_VALUE
  arch gpu-architecture code gpu-code gencode generate-code
  Xptxas ptxas-options Xnvlink nvlink-options Xcudafe Xcicc Xfatbin Xarchive
  ccbin compiler-bindir maxrregcount cudart cudadevrt t threads split-compile target-dir keep-dir
  diag-suppress diag-warn diag-error dopt prec-div prec-sqrt
  Xlinker linker-options library-path) # these flags only ever compile
string(JOIN "|" HIP_COMPAT_FLAGS_WITH_VALUE ${HIP_COMPAT_DROPPED_FLAGS_WITH_VALUE}
  Xcompiler compiler-options rdc relocatable-device-code fmad ftz default-stream std x
  include-path isystem system-include define-macro pre-include output-file optimize machine)
string(JOIN "|" HIP_COMPAT_WARNING_KINDS
  all-warnings cross-execution reorder default-stream missing-launch ext-lambda deprecated-)
# nvcc gives these to the host compiler alone, where clang would apply them to device code too.
string(JOIN "|" HIP_COMPAT_HOST_FLAGS
  fast-math unsafe-math-optimizations finite-math-only associative-math reciprocal-math signed-zeros rounding-math
  trapping-math math-errno "fp-contract=.*" "cf-protection.*")

# For the block that includes this module: what the HIP build needs beyond the translation.
function(hip_compat_add_compile_options)
  set_property(GLOBAL APPEND PROPERTY HIP_COMPAT_COMPILE_OPTIONS ${ARGV})
endfunction()

function(hip_compat_add_link_options)
  set_property(GLOBAL APPEND PROPERTY HIP_COMPAT_LINK_OPTIONS ${ARGV})
endfunction()

# With nothing to take its place, the flag is left out.
function(hip_compat_replace_option flag)
  set_property(GLOBAL PROPERTY "HIP_COMPAT_REPLACES_${flag}" "${ARGN};")
endfunction()

# The flags for one of nvcc's, whose name comes without dashes.
function(hip_compat_translate_flag result name value)
  set(flags "")
  if(name MATCHES "^(Xcompiler|compiler-options)$")
    string(REGEX REPLACE "^\\$<JOIN:(.*),(,|\\$<COMMA>)>$" "\\1" value "${value}")
    string(REPLACE "$<COMMA>" "," value "${value}")
    string(REGEX REPLACE "^\\\\?[\"']|\\\\?[\"']$" "" value "${value}")
    if(value MATCHES "\\$<")
      set(flags "${value}")
    else()
      string(REGEX REPLACE "([^\\\\]),+" "\\1 " value " ${value}")
      separate_arguments(flags UNIX_COMMAND "${value}")
    endif()
  elseif(name MATCHES "^(G|device-debug|debug)$")
    set(flags -g)
  elseif(name MATCHES "^(lineinfo|generate-line-info)$")
    set(flags -gline-tables-only)
  elseif("${name}=${value}" MATCHES "^(dc=|device-c=|rdc=true|relocatable-device-code=true)$")
    set(flags -fgpu-rdc)
  elseif("${name}=${value}" STREQUAL "fmad=false")
    set(flags -Xarch_device -ffp-contract=off)
  elseif("${name}=${value}" STREQUAL "ftz=true")
    set(flags -fgpu-flush-denormals-to-zero)
  elseif("${name}=${value}" STREQUAL "default-stream=per-thread")
    set(flags -fgpu-default-stream=per-thread)
  elseif("${name}=${value}" STREQUAL "Werror=all-warnings")
    set(flags -Werror)
  elseif(name STREQUAL "x")
    string(REGEX REPLACE "^cu$" hip value "${value}")
    set(flags -x "${value}")
  else()
    set(names std include-path isystem system-include define-macro pre-include output-file optimize machine)
    set(prefixes -std= -I -isystem -isystem -D "-include " "-o " -O -m)
    list(FIND names "${name}" index)
    if(index GREATER -1)
      list(GET prefixes ${index} prefix)
      string(REPLACE " " ";" prefix "${prefix}")
      set(flags "${prefix}${value}")
    endif()
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(hip_compat_split_words result)
  set(words "")
  foreach(item IN LISTS ${result})
    if(item MATCHES "^SHELL:(.*)$" OR (item MATCHES "^ *-[^DI]" AND NOT item MATCHES "\\$<"))
      string(REGEX REPLACE "^SHELL:" "" item "${item}")
      separate_arguments(item UNIX_COMMAND "${item}")
    endif()
    list(APPEND words ${item})
  endforeach()
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Translates a list of options with no conditions. Unless nothing changes, they become one SHELL: item, of which CMake
# drops no word as a repetition.
function(hip_compat_translate_flags result)
  set(given "${${result}}")
  hip_compat_split_words(given)
  set(words "${given}")
  set(flags "")
  set(device_level "")
  while(NOT words STREQUAL "")
    list(POP_FRONT words word)
    if(word MATCHES "^--?(${HIP_COMPAT_FLAGS_WITH_VALUE})=(.*)$")
      hip_compat_translate_flag(word "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}")
    elseif(word MATCHES "^--?(${HIP_COMPAT_FLAGS_WITH_VALUE})$")
      list(POP_FRONT words value)
      hip_compat_translate_flag(word "${CMAKE_MATCH_1}" "${value}")
    elseif(word MATCHES "^--?Werror$" AND words MATCHES "^(${HIP_COMPAT_WARNING_KINDS})")
      list(POP_FRONT words value)
      hip_compat_translate_flag(word Werror "${value}")
    elseif(word MATCHES "^--?Werror=((${HIP_COMPAT_WARNING_KINDS}).*)$")
      hip_compat_translate_flag(word Werror "${CMAKE_MATCH_1}")
    elseif(word MATCHES "^--?(G|device-debug)$")
      set(device_level -O0)
      set(word -g)
    elseif(word MATCHES "^--?(debug|lineinfo|generate-line-info|dc|device-c|${HIP_COMPAT_DROPPED_FLAGS})$")
      hip_compat_translate_flag(word "${CMAKE_MATCH_1}" "")
    elseif(word MATCHES "^(-[lL].|-flto|arch=compute_)") # for the link, or a value parted from its flag
      set(word "")
    endif()
    list(APPEND flags ${word})
  endwhile()

  # nvcc's -O is for the host. clang refuses it after -Xarch_host, so the device's level is said again.
  if(device_level STREQUAL "" AND ";${flags}" MATCHES ";-O")
    set(device_level -O3)
  endif()
  if(NOT device_level STREQUAL "")
    list(APPEND flags -Xarch_device ${device_level})
  endif()
  hip_compat_adapt_flags(flags)
  if(NOT flags STREQUAL given)
    hip_compat_as_one_option(flags)
    set(${result} "${flags}" PARENT_SCOPE)
  endif()
endfunction()

function(hip_compat_adapt_flags result)
  set(given "${${result}}")
  set(flags "")
  set(previous "")
  foreach(flag IN LISTS given)
    get_property(replacement GLOBAL PROPERTY "HIP_COMPAT_REPLACES_${flag}")
    if(NOT "${replacement}" STREQUAL "")
      set(flag ${replacement})
    elseif(flag MATCHES "^-f(no-)?(${HIP_COMPAT_HOST_FLAGS})$" AND NOT previous MATCHES "^-Xarch_")
      set(flag -Xarch_host ${flag})
    elseif(flag MATCHES "^-std=(c|gnu)\\+\\+(98|03|0x|11|1y|14)$")
      set(flag -std=${CMAKE_MATCH_1}++17) # ROCm's libraries need it
    endif()
    list(APPEND flags ${flag})
    set(previous "${flag}")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(hip_compat_as_one_option result)
  set(line "")
  foreach(flag IN LISTS ${result})
    if(flag MATCHES "[ \"'\\\\]" AND NOT flag MATCHES "\\$<")
      string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" flag "${flag}")
      set(flag "\"${flag}\"")
    endif()
    string(APPEND line " ${flag}")
  endforeach()
  string(REGEX REPLACE "^ (.*)" "SHELL:\\1" line "${line}")
  set(${result} "${line}" PARENT_SCOPE)
endfunction()
