#include <cuda_runtime.h>

#include "report.h"

__global__ void instructions(Report *report, unsigned *total) {
  unsigned t = thread_number(), x = t * 2654435761u + 99, y = x * 40503 ^ t << 20, z = ~x * 77, r;
  int s;
  float f = 0.75f + t, g;
  asm("mov.u32 %0, %%laneid;" : "=r"(r));
  KEEP(r);
  asm("mov.u32 %0, %lanemask_lt;" : "=r"(r));
  KEEP(r);
  asm("mov.u32 %0, %%lanemask_ge;" : "=r"(r));
  KEEP(r);
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(t % 40), "r"(t / 2 % 35));
  KEEP(r);
  asm("bfi.b32 %0, %1, %2, %3, 7;" : "=r"(r) : "r"(x), "r"(y), "r"(t % 40));
  KEEP(r);
  asm("lop3.b32 %0, %1, %2, %3, 0xb8;" : "=r"(r) : "r"(x), "r"(y), "r"(z));
  KEEP(r);
  asm("bfind.u32 %0, %1;" : "=r"(r) : "r"(t * t));
  KEEP(r);
  asm("mul.hi.u32 %0, %1, %2;" : "=r"(r) : "r"(x), "r"(y));
  KEEP(r);
  asm("mad.lo.s32 %0, %1, %2, %3;" : "=r"(s) : "r"(int(x)), "r"(int(y)), "r"(5));
  KEEP(s);
  asm("min.s32 %0, %1, %2;" : "=r"(r) : "r"(x), "r"(y));
  KEEP(r);
  asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(y), "r"(t));
  KEEP(r);
  asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(y), "r"(t));
  KEEP(r);
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 0x1f, 0xffffffff;" : "=f"(g) : "f"(f), "r"(5));
  KEEP(g);
  asm("fma.rn.f32 %0, %1, %1, %1;" : "=f"(g) : "f"(f));
  KEEP(g);
  asm volatile("red.global.add.u32 [%0], %1;" ::"l"(total), "r"(t) : "memory");
  __syncthreads();
  asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(r) : "l"(total) : "memory");
  KEEP(r);
}

__device__ unsigned long long words[64];

// PTX moves bits, whatever the type of the register.
__global__ void move_bits(Report *report) {
  unsigned long long *word = words + threadIdx.x, *next;
  float real = threadIdx.x / 3.f;
  double wide;
  unsigned bits;
  asm volatile("st.global.b32 [%0], %1;" ::"l"(word), "f"(real) : "memory");
  asm volatile("ld.global.f32 %0, [%1];" : "=r"(bits) : "l"(word) : "memory");
  KEEP(bits);
  *word = 0x4000000040490fdbull + threadIdx.x;
  asm volatile("ld.global.b32 %0, [%1];" : "=f"(real) : "l"(word) : "memory");
  KEEP(real);
  asm volatile("ld.global.b64 %0, [%1];" : "=d"(wide) : "l"(word) : "memory");
  KEEP(wide);
  asm("add.s64 %0, %1, 16;" : "=l"(next) : "l"(word));
  KEEP(next - words);
}

int main() {
  Report *report = new_report();
  unsigned *total;
  if (cudaMalloc(&total, 4) != cudaSuccess || cudaMemset(total, 0, 4) != cudaSuccess) return 2;
  instructions<<<1, 96>>>(report, total);
  move_bits<<<1, 32>>>(report);
  return print(report);
}
