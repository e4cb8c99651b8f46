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

int main() {
  Report *report = new_report();
  unsigned *total;
  if (cudaMalloc(&total, 4) != cudaSuccess || cudaMemset(total, 0, 4) != cudaSuccess) return 2;
  instructions<<<1, 96>>>(report, total);
  return print(report);
}
