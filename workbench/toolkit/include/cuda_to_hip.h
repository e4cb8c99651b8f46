// The CUDA names that this project uses, in terms of HIP's.
// Only the AMD build has this folder on its include path; nvcc never sees it.
#pragma once

// CUDA's results may be ignored, and HIP's are marked [[nodiscard]].
#ifdef __cplusplus
#  define nodiscard maybe_unused
#endif
#include <hip/hip_runtime_api.h>
#undef nodiscard

