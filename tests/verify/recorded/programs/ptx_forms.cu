#include <cuda_runtime.h>

#include "report.h"

__global__ void forms(Report *report, unsigned *cells) {
  const unsigned t = thread_number(), x = t * 2654435761u + 99, y = x * 40503 ^ t << 20;
  const unsigned long long wide = x * 0x100000001b3ull;
  const float f = (int(t) - 40) * 0.75f;
  unsigned r, q;
  unsigned long long l;
  float g;

  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(t % 40), "r"(t / 2 % 35));
  KEEP(r);
  asm("bfind.s32 %0, %1;" : "=r"(r) : "r"(int(f)));
  KEEP(r);
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(y), "r"(y >> 9));
  KEEP(r);
  asm("shr.s32 %0, %2, %3; shl.b32 %1, %2, %3;" : "=&r"(r), "=&r"(q) : "r"(x), "r"(t % 40));
  KEEP(r ^ 3 * q);
  asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(y), "r"(t));
  KEEP(r);
  asm("mul.hi.s64 %0, %1, %1;" : "=l"(l) : "l"(wide << 13));
  KEEP(l);
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(l) : "r"(x), "r"(y), "l"(wide));
  KEEP(l);
  asm("dp4a.s32.u32 %0, %1, %2, 7;" : "=r"(r) : "r"(x), "r"(y));
  KEEP(r);
  asm("sad.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(x), "r"(y), "n"(-3));
  KEEP(r);
  asm("clz.b64 %0, %2; popc.b64 %1, %2;" : "=&r"(r), "=&r"(q) : "l"(wide >> t % 64));
  KEEP(r + 100 * q);
  asm("cvt.rni.s32.f32 %0, %2; cvt.rzi.u32.f32 %1, %3;" : "=&r"(r), "=&r"(q) : "f"(f), "f"(f * 2e8f));
  KEEP(r ^ 3 * q);
  asm("{ .reg .f16 half; cvt.rn.f16.f32 half, %1; cvt.f32.f16 %0, half; }" : "=f"(g) : "f"(f / 7));
  KEEP(g);
  asm("mul.f32 %0, %1, 0f3FC00000; add.f32 %0, %0, 0.5;" : "=&f"(g) : "f"(f));
  KEEP(g);
  asm("mov.b64 {%0, %1}, %2;" : "=r"(r), "=r"(q) : "l"(wide));
  asm("mov.b64 %0, {%1, %2};" : "=l"(l) : "r"(q), "r"(r));
  KEEP(l);

  // A step of a scan, and a loop.
  r = x;
  asm volatile(
      "{\n\t"
      ".reg .u32 above;\n\t"
      ".reg .pred is_there;\n\t"
      "shfl.sync.up.b32 above|is_there, %0, 3, 0x1000, 0xffffffff;\n\t"
      "@is_there add.u32 %0, %0, above;\n\t"
      "}"
      : "+r"(r));
  KEEP(r);
  r = t % 7, q = 1;
  asm("{ .reg .pred p; AGAIN: mul.lo.u32 %1, %1, 3; sub.s32 %0, %0, 1; setp.lt.s32 p, %0, 0; @!p bra AGAIN; }"
      : "+r"(r), "+r"(q));
  KEEP(q);
  asm volatile("shfl.sync.down.b32 %0, %1, 5, 0x181f, -1;" : "=r"(r) : "r"(x));
  KEEP(r);
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 0x101f, -1;" : "=r"(r) : "r"(x), "r"(y >> 7));
  KEEP(r);
  asm volatile("{ .reg .pred p; setp.gt.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }" : "=r"(r) : "r"(x), "r"(y));
  KEEP(r);

  asm volatile("st.global.v2.u32 [%0], {%1, %2};" : : "l"(cells + 2 * t), "r"(x), "r"(y) : "memory");
  asm volatile("atom.global.inc.u32 %0, [%1+4], %2;" : "=r"(q) : "l"(cells + 2 * t), "r"(x) : "memory");
  asm volatile("ld.global.cg.v2.u32 {%0, %1}, [%2];" : "=r"(r), "=r"(q) : "l"(cells + 2 * t) : "memory");
  KEEP(r ^ 3 * q);
  asm volatile("ld.global.s8 %0, [%1+1];" : "=r"(r) : "l"(cells + 2 * t) : "memory");
  KEEP(r);
}

int main() {
  Report *report = new_report();
  unsigned *cells;
  if (cudaMalloc(&cells, 96 * 2 * sizeof *cells) != cudaSuccess) return 2;
  forms<<<1, 96>>>(report, cells);
  return print(report);
}
