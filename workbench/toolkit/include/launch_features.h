// What kernels can ask about features of NVIDIA's launches, for the AMD build. No launch on AMD has them.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

// Templates, so that a later HIP's own functions are preferred and do not collide.
// Each block is a cluster of its own, as in a CUDA launch that asks for none.
template <class = void> __device__ inline unsigned __clusterDimIsSpecified() { return 0; }
template <class = void> __device__ inline dim3 __clusterDim() { return dim3(1, 1, 1); }
template <class = void> __device__ inline dim3 __clusterRelativeBlockIdx() { return dim3(0, 0, 0); }
template <class = void> __device__ inline dim3 __clusterGridDimInClusters() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
template <class = void> __device__ inline dim3 __clusterIdx() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
template <class = void> __device__ inline unsigned __clusterRelativeBlockRank() { return 0; }
template <class = void> __device__ inline unsigned __clusterSizeInBlocks() { return 1; }
template <class = void> __device__ inline void __threadfence_cluster() { __threadfence_block(); }
template <class = void> __device__ inline void *__cluster_map_shared_rank(const void *pointer, unsigned) { return const_cast<void *>(pointer); }
template <class = void> __device__ inline unsigned __cluster_query_shared_rank(const void *) { return 0; }
template <class = void> __device__ inline void __cluster_barrier_arrive() {}
template <class = void> __device__ inline void __cluster_barrier_arrive_relaxed() {}
template <class = void> __device__ inline void __cluster_barrier_wait() { __syncthreads(); }

// Hints to NVIDIA's caches and to its profiler.
template <class = void> __device__ inline void *__nv_associate_access_property(const void *pointer, unsigned long long) {
  return const_cast<void *>(pointer);
}
template <class = void> __device__ inline void __prof_trigger(int) {}

// A kernel starts only when the one before it has ended, so it has nothing to wait for.
template <class = void> __device__ inline void cudaGridDependencySynchronize() {}
template <class = void> __device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
#endif
