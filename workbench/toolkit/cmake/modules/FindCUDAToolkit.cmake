# Takes the place of CMake's FindCUDAToolkit in the HIP build.
hip_compat_enable_hip()
hip_compat_find_package(CUDAToolkit)
set(CUDAToolkit_TARGET_DIR "${HIP_COMPAT_TOOLKIT}")
set(CUDAToolkit_LIBRARY_ROOT "${HIP_COMPAT_TOOLKIT}")
set(CUDAToolkit_LIBRARY_DIR "${HIP_COMPAT_TOOLKIT}/lib64")
set(CUDAToolkit_BIN_DIR "${HIP_COMPAT_TOOLKIT}/bin")
set(CUDA_CUDART "${CUDA_cudart_LIBRARY}")
