#include "expect.h"

__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int total = 100;

__global__ void add_weights(int *values) {
  values[threadIdx.x] += weights[threadIdx.x];
  atomicAdd(&total, values[threadIdx.x]);
}

// Allocates before main, and frees after it.
struct Lasting {
  Lasting() { OK(hipMalloc(&start, 16)); }
  ~Lasting() {
    OK(hipMemset(start, 0, 16));
    OK(hipFree(start));
    puts("done");
  }
  void *start;
} lasting;

void device_and_errors() {
  hipDeviceProp_t gpu;
  int value;
  OK(hipGetDeviceProperties(&gpu, 0));
  OK(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 0));
  EXPECT(value == gpu.warpSize && value == (strncmp(gpu.gcnArchName, "gfx9", 4) ? 32 : 64));
  EXPECT(hipSetDevice(1) == hipErrorInvalidDevice);
  EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
  OK(hipGetLastError());
  EXPECT(!strcmp(hipGetErrorName(hipErrorInvalidDevice), "hipErrorInvalidDevice"));

  // Only HIP 7 keeps an error past a call that succeeds.
  EXPECT(hipSetDevice(1) && !hipSetDevice(0));
  EXPECT((hipGetLastError() != hipSuccess) == (HIP_VERSION_MAJOR >= 7));
}

void linear_memory() {
  int *values, seen[4];
  size_t before, after, capacity;
  OK(hipMemGetInfo(&before, &capacity));
  OK(hipMalloc(&values, sizeof seen));
  OK(hipMemGetInfo(&after, &capacity));
  EXPECT(after < before);
  OK(hipMemsetD32(values, 7, 4));
  OK(hipMemsetD16(values + 3, 1, 2));
  OK(hipMemcpyDtoH(seen, values, sizeof seen));
  EXPECT(seen[0] == 7 && seen[2] == 7 && seen[3] == 0x10001);

  EXPECT(hipMemcpy(values + 1, seen, sizeof seen, hipMemcpyHostToDevice) == hipErrorInvalidValue);
  EXPECT(hipMemset(seen, 0, sizeof seen) == hipErrorInvalidValue);
  EXPECT(hipFree(values + 1) == hipErrorInvalidValue);
  OK(hipFree(values));
  EXPECT(hipFree(values) == hipErrorInvalidValue);
  EXPECT(hipMemcpy(seen, values, 4, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
  EXPECT(hipMalloc(&values, capacity + 1) == hipErrorOutOfMemory && !values);
}

void symbols_and_host_memory() {
  int *pinned, *on_device, ten = 10;
  OK(hipHostMalloc(&pinned, 16));
  memset(pinned, 0, 16);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), &ten, 4, 12));
  add_weights<<<1, 4>>>(pinned);
  OK(hipDeviceSynchronize());
  EXPECT(pinned[0] == 1 && pinned[3] == 10 && total == 116);
  OK(hipMemcpyFromSymbol(&ten, HIP_SYMBOL(weights), 4, 4));
  EXPECT(ten == 2);
  EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(weights), pinned, 16, 4) == hipErrorInvalidValue);
  EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(ten), pinned, 4) == hipErrorInvalidSymbol);

  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, pinned + 1));
  EXPECT(attributes.hostPointer == pinned + 1 && !attributes.isManaged);
  OK(hipHostFree(pinned));

  static int own[4];
  OK(hipHostRegister(own, sizeof own, hipHostRegisterMapped));
  EXPECT(hipHostRegister(own + 1, 4, 0) == hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostGetDevicePointer(reinterpret_cast<void **>(&on_device), own, 0));
  add_weights<<<1, 4>>>(on_device);
  OK(hipHostUnregister(own));
  EXPECT(own[2] == 3);
}

void boxes() {
  char cube[4][4][4], seen[2][2][2];
  for (int i = 0; i < 64; i++) (&cube[0][0][0])[i] = i;
  hipPitchedPtr pitched;
  OK(hipMalloc3D(&pitched, {4, 4, 4}));
  EXPECT(pitched.pitch == 256);
  hipMemcpy3DParms up{nullptr, {}, {cube, 4, 4, 4}, nullptr, {}, pitched, {4, 4, 4}, hipMemcpyHostToDevice};
  OK(hipMemcpy3D(&up));
  OK(hipMemset2D(pitched.ptr, pitched.pitch, 99, 2, 6));
  hipMemcpy3DParms down{nullptr, {1, 1, 1}, pitched, nullptr, {}, {seen, 2, 2, 2}, {2, 2, 2}, hipMemcpyDeviceToHost};
  OK(hipMemcpy3D(&down));
  EXPECT(seen[0][0][0] == 99 && seen[0][0][1] == cube[1][1][2] && seen[1][1][0] == cube[2][2][1]);
  down.srcPos.z = 3;
  EXPECT(hipMemcpy3D(&down) == hipErrorInvalidValue);
  EXPECT(hipMemcpy2D(seen, 1, pitched.ptr, pitched.pitch, 2, 2, hipMemcpyDeviceToHost) == hipErrorInvalidPitchValue);
}

void advice_and_pools() {
  char *pages = managed<char>(8192);
  int value;
  OK(hipMemAdvise(pages, 4096, hipMemAdviseSetReadMostly, 0));
  OK(hipMemPrefetchAsync(pages, 8192, hipCpuDeviceId));
  EXPECT(!hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeReadMostly, pages, 4096) && value == 1);
  EXPECT(!hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeReadMostly, pages, 8192) && value == 0);
  EXPECT(!hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeLastPrefetchLocation, pages, 8192) && value == -1);

  hipMemPool_t pool;
  void *block;
  uint64_t used;
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  OK(hipMallocAsync(&block, 100, nullptr));
  EXPECT(!hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used) && used == 100);
  OK(hipFreeAsync(block, nullptr));
  EXPECT(!hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used) && used == 0);
}

// The optimiser makes a constant vector of the two addresses.
__global__ void reverse_in_turn(int *cells, int turn) {
  __shared__ int even[4], odd[4];
  int *rows[2];
  rows[0] = even, rows[1] = odd;
  even[threadIdx.x] = 0;
  rows[turn & 1][threadIdx.x] = threadIdx.x;
  __syncthreads();
  cells[threadIdx.x] = odd[3 - threadIdx.x] + even[threadIdx.x];
}

void pointers_to_shared_memory() {
  int *cells = managed<int>(4);
  reverse_in_turn<<<1, 4>>>(cells, 1);
  OK(hipDeviceSynchronize());
  EXPECT(cells[0] == 3 && cells[3] == 0);
}

int main() {
  device_and_errors();
  linear_memory();
  symbols_and_host_memory();
  boxes();
  advice_and_pools();
  pointers_to_shared_memory();
}
