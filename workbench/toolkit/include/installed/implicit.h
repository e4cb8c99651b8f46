// What nvcc includes before each CUDA source. No port gets this file.
#pragma once

#include "../cuda_runtime.h"

#include <cassert>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>
#include <type_traits>

// A source that the build writes itself, such as CMake's test of the compiler, asks by nvcc's own spelling.
#ifdef HIPWB_NVCCS_SPELLING
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ __cudacc_ver_major__
#define __CUDACC_VER_MINOR__ __cudacc_ver_minor__
#define __CUDACC_VER_BUILD__ 0
#endif
