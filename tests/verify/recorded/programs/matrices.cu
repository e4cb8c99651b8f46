// The factors are small integers, so that every sum is exact in any order.
#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "report.h"

namespace wmma = nvcuda::wmma;

__device__ int small(unsigned seed) { return int((seed * 2654435761u + threadIdx.x * 40503) >> 13 & 7) - 3; }
__device__ unsigned halves(unsigned seed) {
  return __half_as_ushort(__float2half(small(seed))) | unsigned(__half_as_ushort(__float2half(small(seed + 50)))) << 16;
}
__device__ unsigned real(unsigned seed) { return __float_as_uint(small(seed)); }
__device__ unsigned bfloats(unsigned seed) { return real(seed) >> 16 | real(seed + 50); }
__device__ unsigned bytes(unsigned seed) { return (seed + threadIdx.x) * 2654435761u; }

__global__ void products(Report *report) {
  float f[] = {1, 2, 3, float(threadIdx.x)};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3])
      : "r"(halves(1)), "r"(halves(2)), "r"(halves(3)), "r"(halves(4)), "r"(halves(5)), "r"(halves(6)));
  for (float each : f) KEEP(each + 0);
  asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(bfloats(1)), "r"(bfloats(2)), "r"(bfloats(3)));
  for (float each : f) KEEP(each + 0);
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3])
      : "r"(real(1) | 0x1fff), "r"(real(2)), "r"(real(3)), "r"(real(4)), "r"(real(5)), "r"(real(6)));
  for (float each : f) KEEP(each + 0);
  unsigned r[4];
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%8};"
      : "=r"(r[0]), "=r"(r[1])
      : "r"(halves(1)), "r"(halves(2)), "r"(halves(3)), "r"(halves(4)), "r"(halves(5)), "r"(halves(6)), "r"(0x38003800));
  KEEP(r[0] ^ 3 * r[1]);
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%4,0,0,0};"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
      : "r"(bytes(1)), "r"(bytes(2)), "r"(bytes(3)), "r"(bytes(4)), "r"(bytes(5)), "r"(bytes(6)));
  for (unsigned each : r) KEEP(each);
  asm("mma.sync.aligned.m8n8k32.row.col.s32.u4.s4.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(r[0]), "+r"(r[1]) : "r"(bytes(7)), "r"(bytes(8)));
  KEEP(r[0] ^ 3 * r[1]);
  double d[] = {0.5, 0.25};
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(d[0]), "+d"(d[1]) : "d"(1.0 * small(1)), "d"(1.0 * small(2)));
  KEEP(d[0] + 1000 * d[1]);

  __shared__ __align__(16) unsigned short tile[64 * 8];
  for (unsigned at = 0; at < 8; at++) tile[8 * threadIdx.x + at] = bytes(at) >> 9;
  __syncthreads();
  const unsigned row = __cvta_generic_to_shared(tile + 8 * (threadIdx.x ^ 3));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(row));
  for (unsigned each : r) KEEP(each);
  asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0,%1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "r"(row));
  KEEP(r[0] ^ 3 * r[1]);
  __syncthreads();
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1,%2};" ::"r"(row), "r"(r[2]), "r"(r[3]) : "memory");
  asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};" ::"r"(row), "r"(r[0]) : "memory");
  __syncthreads();
  for (unsigned at = 0; at < 8; at++) KEEP(tile[8 * threadIdx.x + at]);
}

template <int M, int N, int K, class T, class Stored, class Sum, class LayoutOfA, class LayoutOfB>
__global__ void tiles(Report *report) {
  __shared__ __align__(32) unsigned char room[2][3][32 * 32 * sizeof(Sum)];
  const int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  Stored *factors = (Stored *)room[warp][0];
  Sum *sums = (Sum *)room[warp][2];
  for (int at = lane; at < 32 * 32; at += warpSize) factors[at] = Stored(float(small(at))), sums[at] = Sum(at % 9 + 0.5f);
  __syncthreads();
  wmma::fragment<wmma::matrix_a, M, N, K, T, LayoutOfA> a;
  wmma::fragment<wmma::matrix_b, M, N, K, T, LayoutOfB> b;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> c, d;
  wmma::load_matrix_sync(a, factors, 32);
  wmma::load_matrix_sync(b, factors, 32);
  wmma::load_matrix_sync(c, sums, 32, wmma::mem_col_major);
  wmma::fill_fragment(d, Sum(1));
  for (int at = 0; at < c.num_elements; at++) c.x[at] = Sum(float(c.x[at]) + 2 * float(d.x[at]));
  wmma::mma_sync(d, a, b, c);
  if (M == 16) KEEP(float(d.x[2]) + 1000 * float(d.x[5]));
  wmma::store_matrix_sync(sums, d, 32, wmma::mem_row_major);
  __syncthreads();
  for (int at = lane; at < 32 * 32; at += warpSize) KEEP(float(sums[at]));
}

int main() {
  using wmma::col_major;
  using wmma::row_major;
  Report *report = new_report();
  products<<<1, 64>>>(report);
  tiles<16, 16, 16, __half, __half, float, row_major, col_major><<<1, 64>>>(report);
  tiles<32, 8, 16, __half, __half, __half, col_major, row_major><<<1, 64>>>(report);
  tiles<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, row_major><<<1, 64>>>(report);
  tiles<16, 16, 8, wmma::precision::tf32, float, float, col_major, col_major><<<1, 64>>>(report);
  tiles<16, 16, 16, signed char, signed char, int, row_major, col_major><<<1, 64>>>(report);
  tiles<8, 8, 4, double, double, double, row_major, col_major><<<1, 64>>>(report);
  return print(report);
}
