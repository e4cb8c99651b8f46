// CUDA's name for the default stream, which HIP has from 6.2.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// With a default stream for each thread, the null stream is another one, and the name stays undeclared.
#if !defined(hipStreamLegacy) && !defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define hipStreamLegacy ((hipStream_t)0)
#endif
#endif
