// Each translated instruction, on edge values and seeded random ones.
#include <cuda_runtime.h>

#include "report.h"

__device__ unsigned draw(unsigned &state) { return state = state * 1664525 + 1013904223, state ^ state >> 13; }

// Not every NaN has the same bits.
template <class T> __device__ T number(T value) { return value == value ? value : T(12345); }
__device__ unsigned half_number(unsigned bits) { return (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits & 0xffff; }

#define ADD_LOW(sum, a, b) asm volatile("add.cc.u64 %0, %1, %2;" : "=l"(sum) : "l"(a), "l"(b))
__device__ unsigned long long add_high(unsigned long long a, unsigned long long b) {
  asm volatile("addc.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
  return a;
}

__device__ void carries(Report *report, unsigned x, unsigned y, unsigned z, unsigned long long u, unsigned long long v) {
  unsigned r, q, s;
  unsigned long long l, m;
  asm("add.cc.u32 %0, %3, %4; addc.cc.u32 %1, %4, %5; addc.u32 %2, 0, 0;" : "=r"(r), "=r"(q), "=r"(s) : "r"(x), "r"(y), "r"(z));
  KEEP(r ^ 3 * q ^ 5 * s);
  asm("sub.cc.s32 %0, %3, %4; subc.cc.s32 %1, %4, %5; subc.s32 %2, 0, 0;" : "=r"(r), "=r"(q), "=r"(s) : "r"(x), "r"(y), "r"(z));
  KEEP(r ^ 3 * q ^ 5 * s);
  asm("sub.cc.u32 %0, %2, %3; addc.u32 %1, 0, 0;" : "=r"(r), "=r"(q) : "r"(x), "r"(y));
  KEEP(q);
  asm("mad.lo.cc.u32 %0, %3, %4, %5; madc.hi.cc.u32 %1, %3, %4, %5; madc.lo.u32 %2, %3, 3, 0;"
      : "=r"(r), "=r"(q), "=r"(s) : "r"(x), "r"(y), "r"(z));
  KEEP(r ^ 3 * q ^ 5 * s);
  asm("mad.hi.cc.s64 %0, %2, %3, %2; madc.hi.u64 %1, %2, %3, 0;" : "=l"(l), "=l"(m) : "l"(u), "l"(v));
  KEEP(l ^ 3 * m);
  ADD_LOW(l, u, v);
  KEEP(add_high(v, 7) ^ 3 * l);
  // The second reads what `r` was before the first.
  r = x;
  asm("xor.b32 %0, %2, %3; add.u32 %1, %2, 1;" : "=r"(r), "=r"(q) : "r"(r), "r"(y));
  KEEP(r ^ 3 * q);
}

__device__ void integers(Report *report, unsigned x, unsigned y, unsigned z, unsigned long long u, unsigned long long v) {
  const unsigned few = z % 70, more = y % 300;
  const unsigned short a = x, b = y >> 16;
  unsigned r[12];
  unsigned long long l[8];
  unsigned short h[6];
  asm("add.sat.s32 %0, %4, %5; sub.sat.s32 %1, %4, %5; mad.hi.s32 %2, %4, %5, %6; mul24.lo.u32 %3, %4, %5;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(x), "r"(y), "r"(z));
  asm("abs.s32 %0, %4; neg.s32 %1, %4; div.s32 %2, %4, %5; rem.u32 %3, %4, %5;"
      : "=r"(r[4]), "=r"(r[5]), "=r"(r[6]), "=r"(r[7]) : "r"(x), "r"(few + 1));
  asm("max.s32 %0, %4, %5; max.u32 %1, %4, %5; sad.u32 %2, %4, %5, 1; cnot.b32 %3, %4;"
      : "=r"(r[8]), "=r"(r[9]), "=r"(r[10]), "=r"(r[11]) : "r"(x), "r"(y));
  KEEP(r[0]), KEEP(r[1]), KEEP(r[2]), KEEP(r[3]), KEEP(r[4] ^ 3 * r[5]), KEEP(r[6] ^ 3 * r[7]), KEEP(r[8] ^ 3 * r[9]), KEEP(r[10] + r[11]);
  asm("bfe.s32 %0, %4, %6, %7; bfe.u32 %1, %4, %7, %6; bfi.b32 %2, %4, %5, %6, %7; prmt.b32 %3, %4, %5, %8;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(x), "r"(y), "r"(few), "r"(more), "r"(z));
  asm("bfind.s64 %0, %4; bfind.shiftamt.u32 %1, %5; shr.s32 %2, %5, %6; shr.b32 %3, %5, %6;"
      : "=r"(r[4]), "=r"(r[5]), "=r"(r[6]), "=r"(r[7]) : "l"(u), "r"(x), "r"(few));
  asm("lop3.b32 %0, %4, %5, %6, %7; lop3.b32 %1, %4, %5, %6, 0xe8; lop3.b32 %2, %4, %5, %6, 0xca; lop3.b32 %3, %4, %5, %6, 0xea;"
      : "=r"(r[8]), "=r"(r[9]), "=r"(r[10]), "=r"(r[11]) : "r"(x), "r"(y), "r"(z), "n"(0x1d));
  KEEP(r[0]), KEEP(r[1]), KEEP(r[2]), KEEP(r[3]), KEEP(r[4]), KEEP(r[5]), KEEP(r[6] ^ 3 * r[7]), KEEP(r[8] ^ 3 * r[9] ^ 5 * r[10] ^ 7 * r[11]);
  asm("vabsdiff4.u32.u32.u32.add %0, %4, %5, %6; vmin.s32.s32.s32.max %1, %4, %5, %6;"
      "vshr.u32.u32.u32.clamp.add %2, %4, %7, %6; dp4a.u32.s32 %3, %4, %5, %6;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(x), "r"(y), "r"(z), "r"(few));
  asm("cvt.sat.u8.s32 %0, %4; cvt.sat.s32.s64 %1, %5; cvt.s32.s8 %2, %4; slct.u32.s32 %3, 1, 2, %4;"
      : "=r"(r[4]), "=r"(r[5]), "=r"(r[6]), "=r"(r[7]) : "r"(x), "l"(u));
  asm("{ .reg .pred p, q; setp.lt.s32 p, %2, %3; setp.hs.xor.u32 p|q, %2, %3, !p; selp.u32 %0, 4, 9, q; set.le.and.u32.s32 %1, %2, 0, p; }"
      : "=r"(r[8]), "=r"(r[9]) : "r"(x), "r"(y));
  KEEP(r[0]), KEEP(r[1]), KEEP(r[2]), KEEP(r[3]), KEEP(r[4]), KEEP(r[5]), KEEP(r[6] + r[7]), KEEP(r[8] ^ r[9]);
  asm("bfe.s64 %0, %4, %6, %7; bfi.b64 %1, %4, %5, %6, %7; shr.s64 %2, %4, %6; shl.b64 %3, %4, %6;"
      : "=l"(l[0]), "=l"(l[1]), "=l"(l[2]), "=l"(l[3]) : "l"(u), "l"(v), "r"(few), "r"(y % 70));
  asm("mul.hi.u64 %0, %4, %5; min.s64 %1, %4, %5; brev.b64 %2, %4; cvt.s64.s32 %3, %6;"
      : "=l"(l[4]), "=l"(l[5]), "=l"(l[6]), "=l"(l[7]) : "l"(u), "l"(v), "r"(x));
  KEEP(l[0]), KEEP(l[1]), KEEP(l[2] ^ 3 * l[3]), KEEP(l[4] ^ 3 * l[5] ^ 5 * l[6] ^ 7 * l[7]);
  asm("mul.hi.s16 %0, %5, %6; mad.lo.u16 %1, %5, %6, %5; shr.s16 %2, %5, %7; min.s16 %3, %5, %6; mul.wide.s16 %4, %5, %6;"
      : "=h"(h[0]), "=h"(h[1]), "=h"(h[2]), "=h"(h[3]), "=r"(r[0]) : "h"(a), "h"(b), "r"(few));
  asm("{ .reg .b8 part<4>; mov.b32 {part0, part1, part2, part3}, %3; mov.b32 %0, {part2, part0, part3, part1}; mov.b32 {%1, %2}, %3; }"
      : "=r"(r[1]), "=h"(h[4]), "=h"(h[5]) : "r"(x));
  KEEP(h[0] ^ 3 * h[1]), KEEP(h[2] ^ 3 * h[3]), KEEP(r[0]), KEEP(r[1] + h[4] + 3 * h[5]);
}

__device__ void floats(Report *report, float a, float b, double p, unsigned x, unsigned y) {
  float f[8];
  double d;
  unsigned r[8];
  unsigned long long l[2];
  unsigned short h[3];
  asm("min.f32 %0, %4, %5; div.rn.f32 %1, %4, %5; add.sat.f32 %2, %4, %5; copysign.f32 %3, %4, %5;"
      : "=f"(f[0]), "=f"(f[1]), "=f"(f[2]), "=f"(f[3]) : "f"(a), "f"(b));
  asm("cvt.rmi.f32.f32 %0, %5; cvt.rn.f32.f64 %1, %6; cvt.rn.f32.u32 %2, %7; cvt.sat.f32.f32 %3, %5; mul.rn.f64 %4, %6, 0d4008000000000000;"
      : "=f"(f[4]), "=f"(f[5]), "=f"(f[6]), "=f"(f[7]), "=d"(d) : "f"(a), "d"(p), "r"(x));
  KEEP(number(f[0] + 0)), KEEP(number(f[1])), KEEP(f[2] + 0), KEEP(number(a == a ? f[3] : a));
  KEEP(number(f[4])), KEEP(number(f[5])), KEEP(f[6]), KEEP(f[7] + 0), KEEP(number(d));
  asm("cvt.rni.s32.f32 %0, %5; cvt.rpi.u32.f32 %1, %5; cvt.rzi.s32.f64 %2, %6; cvt.rmi.s64.f32 %3, %5; cvt.rni.u64.f64 %4, %6;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=l"(l[0]), "=l"(l[1]) : "f"(a), "d"(p));
  KEEP(r[0]), KEEP(r[1]), KEEP(r[2]), KEEP(l[0]), KEEP(l[1]);
  asm("cvt.rn.f16x2.f32 %0, %5, %6; cvt.rn.bf16x2.f32 %1, %5, %6; cvt.rna.tf32.f32 %2, %5; cvt.rn.bf16.f32 %3, %6; cvt.f32.bf16 %4, %3;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=h"(h[0]), "=f"(f[0]) : "f"(a), "f"(b));
  KEEP(half_number(r[0]) + 3 * half_number(r[0] >> 16)), KEEP(r[1]), KEEP(a == a ? r[2] : 0), KEEP(number(f[0]));
  asm("fma.rn.f16x2 %0, %3, %4, %3; sub.f16x2 %1, %3, %4; mul.f16 %2, %5, %5;"
      : "=r"(r[0]), "=r"(r[1]), "=h"(h[1]) : "r"(x), "r"(y), "h"((unsigned short)y));
  KEEP(half_number(r[0]) + 3 * half_number(r[0] >> 16)), KEEP(half_number(r[1] >> 16)), KEEP(half_number(h[1]));
  asm("set.ne.u32.f32 %0, %4, %5; set.ltu.u32.f32 %1, %4, %5; set.equ.u32.f32 %2, %4, %5; set.num.f32.f32 %3, %4, %5;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=f"(f[0]) : "f"(a), "f"(b));
  KEEP(r[0] % 2 + r[1] % 2 * 2 + r[2] % 2 * 4 + 8 * f[0]);
}

__global__ void values(Report *report) {
  const unsigned words[] = {0, 1, ~0u, 0x80000000, 0x7fffffff, 0xffff, 0x80008000, 0xfffffffe};
  const float reals[] = {0, -0.5f, 2.5f, 3e9f, -1e30f, __int_as_float(0x7f800000), __int_as_float(0x7fc00000), 1.00390625f};
  const unsigned t = threadIdx.x;
  for (unsigned state = t, round = 0; round < 5; round++) {
    const unsigned x = round ? draw(state) : words[t % 8], y = round ? draw(state) : words[t / 8];
    const unsigned z = round ? draw(state) : words[t % 7];
    const unsigned long long u = 1ull * x << 32 | y, v = 1ull * y << 32 | z;
    const float a = round ? int(x) / 9876.5f : reals[t % 8], b = round ? int(y) / 1e9f : reals[t / 8];
    carries(report, x, y, z, u, v);
    integers(report, x, y, z, u, v);
    floats(report, a, b, 1.0 * a * b, x, y);
  }
}

__global__ void staged(Report *report, const unsigned *cells) {
  __shared__ __align__(16) unsigned tile[64 * 4];
  const unsigned t = threadIdx.x, own = __cvta_generic_to_shared(tile + 4 * t);
  unsigned r, q;
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(own), "l"(cells + 4 * t), "r"(t % 5 * 4));
  asm volatile("cp.async.commit_group;\n cp.async.wait_group %0; // all but none\n bar.sync 0;" ::"n"(0) : "memory");
  asm volatile("{ .reg .u64 wide; .reg .u32 narrow; cvta.to.shared.u64 wide, %2; cvt.u32.u64 narrow, wide;"
               "  ld.shared.v2.u32 {%0, %1}, [narrow+8]; }" : "=r"(r), "=r"(q) : "l"(tile + 4 * (t ^ 5)) : "memory");
  KEEP(r ^ 3 * q);
  __syncthreads();
  asm volatile("st.release.cta.shared.u32 [%1], %2; atom.acq_rel.shared.max.s32 %0, [%1], 20;" : "=r"(r) : "r"(own), "r"(t) : "memory");
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(q) : "l"(tile + 4 * t) : "memory");
  KEEP(r ^ 3 * q);
  asm volatile("redux.sync.add.u32 %0, %2, -1; match.any.sync.b32 %1, %2, 0xffffffff;" : "=r"(r), "=r"(q) : "r"(t % 3));
  KEEP(r ^ 3 * q);
}

int main() {
  Report *report = new_report();
  unsigned *cells;
  if (cudaMallocManaged(&cells, 256 * sizeof *cells) != cudaSuccess) return 2;
  for (unsigned at = 0; at < 256; at++) cells[at] = at * 2654435761u;
  values<<<1, 64>>>(report);
  staged<<<1, 64>>>(report, cells);
  return print(report);
}
