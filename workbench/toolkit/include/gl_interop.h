// CUDA's interoperation with OpenGL, for the AMD build.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <GL/gl.h>
#include <hip/hip_runtime_api.h>

// Earlier releases declare it with the runtime.
#if __has_include(<hip/hip_gl_interop.h>)
#include <hip/hip_gl_interop.h>
#endif

// Since CUDA 5 it only chooses the device.
#define cudaGLSetGLDevice hipSetDevice

// Programs register a resource with these, which have the same values in CUDA.
#define cudaGraphicsMapFlagsNone hipGraphicsRegisterFlagsNone
#define cudaGraphicsMapFlagsReadOnly hipGraphicsRegisterFlagsReadOnly
#define cudaGraphicsMapFlagsWriteDiscard hipGraphicsRegisterFlagsWriteDiscard
#endif
