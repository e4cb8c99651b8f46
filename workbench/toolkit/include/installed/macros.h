// The macros of the whole toolkit. No port gets this file.
#pragma once

// libclang sees the code as a port's hipcc will, so it gets none of nvcc's macros.
#ifdef HIPWB_PARSING
#define HIPWB_MARK(reason) __attribute__((deprecated(reason)))
#else
#define HIPWB_MARK(reason)

// An experiment changes the release, to show which printed numbers are versions.
#ifndef HIPWB_RELEASE
#define HIPWB_RELEASE 12040
#endif
#define CUDA_VERSION HIPWB_RELEASE
#define CUDART_VERSION HIPWB_RELEASE

// nvcc's own would mislead ROCm's headers, Eigen and others. So the copy of a project has them in lower case.
#ifdef __HIP__
#define __cudacc__ 1
#define __nvcc__ 1
#define __cudacc_ver_major__ (HIPWB_RELEASE / 1000)
#define __cudacc_ver_minor__ (HIPWB_RELEASE / 10 % 100)
#define __cudacc_ver_build__ (HIPWB_RELEASE % 97)
#define __cudacc_extended_lambda__ 1
#define __cudacc_relaxed_constexpr__ 1
#ifndef HIPWB_ARCHITECTURE
#define HIPWB_ARCHITECTURE 750
#endif
#ifdef __HIP_DEVICE_COMPILE__
#define __cuda_arch__ HIPWB_ARCHITECTURE
#endif
#endif
#endif
