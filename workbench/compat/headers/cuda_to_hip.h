// The CUDA names that this project uses, in terms of HIP's.
// Only the AMD build has this folder on its include path; nvcc never sees it.
#pragma once

#include <hip/hip_runtime_api.h>

