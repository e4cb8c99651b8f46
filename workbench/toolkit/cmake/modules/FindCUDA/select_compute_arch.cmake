# Takes the place of CMake's detection of NVIDIA GPUs. The HIP build takes its targets from CMAKE_HIP_ARCHITECTURES, so the
# answers only have to have the usual form. The flags that are made from them are dropped.
set(CUDA_KNOWN_GPU_ARCHITECTURES Turing)
set(CUDA_COMMON_GPU_ARCHITECTURES 7.5)
set(CUDA_ALL_GPU_ARCHITECTURES 7.5)

function(cuda_detect_installed_gpus result)
  set(${result} 7.5 PARENT_SCOPE)
endfunction()

function(cuda_select_nvcc_arch_flags result)
  set(${result} -gencode arch=compute_75,code=sm_75 PARENT_SCOPE)
  set(${result}_readable sm_75 PARENT_SCOPE)
endfunction()
