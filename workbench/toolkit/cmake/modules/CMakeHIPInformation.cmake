# CMake reads this as it enables HIP, the one moment at which the language can be given another file extension.
# try_compile() needs that, and so does a source that only a generator expression names.
include("${CMAKE_ROOT}/Modules/CMakeHIPInformation.cmake")
list(APPEND CMAKE_HIP_SOURCE_FILE_EXTENSIONS cu)
