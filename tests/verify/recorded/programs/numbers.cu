#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <math_constants.h>

#include "report.h"

#define WIDTHS(name, ...) KEEP(name##2(__VA_ARGS__)), KEEP(name##4(__VA_ARGS__))
#define SIGNS(name) WIDTHS(name##s, x, y), WIDTHS(name##u, x, y)
#define DPX(which, type, T) KEEP(__vi##which##3_##type(T(x), T(y), T(z))), KEEP(__viadd##which##_##type(T(x), T(y), T(z)))
#define RELU(which, type, T) \
  KEEP(__vi##which##_##type##_relu(T(x), T(y))), KEEP(__vi##which##3_##type##_relu(T(x), T(y), T(z))), \
  KEEP(__viadd##which##_##type##_relu(T(x), T(y), T(z)))

__device__ unsigned next(unsigned &state) { return state = state * 1664525 + 1013904223, state ^ state >> 13; }

__global__ void packed(Report *report) {
  const unsigned edges[] = {0, 0x80808080, 0x7f7f7f7f, 0xffffffff, 0x80007fff, 0x01fe0180};
  for (unsigned state = 1, i = 0; i < 200; i++) {
    unsigned x = i < 36 ? edges[i % 6] : next(state), y = i < 36 ? edges[i / 6] : next(state), z = next(state);
    WIDTHS(__vadd, x, y), WIDTHS(__vsub, x, y), WIDTHS(__vaddss, x, y), WIDTHS(__vsubss, x, y);
    WIDTHS(__vaddus, x, y), WIDTHS(__vsubus, x, y), WIDTHS(__vhaddu, x, y);
    WIDTHS(__vseteq, x, y), WIDTHS(__vsetne, x, y), WIDTHS(__vcmpeq, x, y), WIDTHS(__vcmpne, x, y);
    WIDTHS(__vneg, x), WIDTHS(__vnegss, x), WIDTHS(__vabs, x), WIDTHS(__vabsss, x);
    SIGNS(__vavg), SIGNS(__vabsdiff), SIGNS(__vmax), SIGNS(__vmin), SIGNS(__vsad);
    SIGNS(__vsetge), SIGNS(__vsetgt), SIGNS(__vsetle), SIGNS(__vsetlt);
    SIGNS(__vcmpge), SIGNS(__vcmpgt), SIGNS(__vcmple), SIGNS(__vcmplt);
    KEEP(__dp4a(x, y, z)), KEEP(__dp4a(int(x), int(y), int(z)));
    KEEP(__dp2a_lo(x, y, z)), KEEP(__dp2a_hi(int(x), int(y), int(z)));
    DPX(max, s32, int), DPX(min, u32, unsigned), DPX(min, s16x2, unsigned), DPX(max, u16x2, unsigned);
    RELU(min, s32, int), RELU(max, s16x2, unsigned);
    bool high, low;
    KEEP(__vibmax_s32(x, y, &high)), KEEP(high);
    KEEP(__vibmin_u16x2(x, y, &high, &low)), KEEP(2 * high + low);
  }
}

// Names one of them in full, so that the port supplies their header without a build.
__device__ float rounded_down(float a, float b) { return __fadd_rd(a, b); }

// Not every NaN has the same bits.
template <class T> __device__ T plain(T value) { return value == value ? value : T(12345); }
#define MODES(name, ...) KEEP(plain(name##_rd(__VA_ARGS__))), KEEP(plain(name##_ru(__VA_ARGS__))), KEEP(plain(name##_rz(__VA_ARGS__)))
#define SHORT(value) KEEP(plain(float(value)))

__global__ void rounded(Report *report) {
  const double edges[] = {0, -0.0, 1, -1, 3, 1e-44, -3e38, 2e38, 1e-310, -1.7e308, 1e308, CUDART_INF};
  for (unsigned state = 7, i = 0; i < 400; i++) {
    double p = i < 144 ? edges[i % 12] : int(next(state)) / 1000.3, q = i < 144 ? edges[i / 12] : int(next(state)) / 77777.7;
    float a = p, b = q, c = i % 3 ? int(next(state)) / 3.0f : -(a * b);
    MODES(__fadd, a, b), MODES(__fsub, a, b), MODES(__fmul, a, b), MODES(__fdiv, a, b);
    MODES(__frcp, a), MODES(__fsqrt, a), MODES(__fmaf, a, b, c);
    MODES(__dadd, p, q), MODES(__dsub, p, q), MODES(__dmul, p, q), MODES(__ddiv, p, q), MODES(__drcp, p), MODES(__dsqrt, p);
    __nv_bfloat16 x = __float2bfloat16(a), y = __double2bfloat16(q);
    SHORT(x), SHORT(y), SHORT(x + y), SHORT(x - y), SHORT(x * y), SHORT(-x), SHORT(__habs(x));
    SHORT(__hfma(x, y, x)), SHORT(hfloor(x)), KEEP(x < y), KEEP(__hne(x, y));
    SHORT(__high2float(__hadd2(__floats2bfloat162_rn(a, b), __bfloat162bfloat162(x))));
  }
  KEEP(CUDART_PI_F), KEEP(CUDART_PI), KEEP(CUDART_L2E_F), KEEP(CUDART_SQRT_HALF), KEEP(CUDART_LN2_F), KEEP(CUDART_INF_F);
}

__global__ void small_floats(Report *report) {
  for (unsigned state = 3, i = 0; i < 600; i++) {
    __nv_fp8_e4m3 narrow;
    __nv_fp8_e5m2 wide;
    narrow.__x = wide.__x = i;
    SHORT(narrow), SHORT(wide);
    float value = i == 599 ? -CUDART_INF_F : ldexpf(int(next(state) % 129) - 64, int(i % 40) - 24);
    KEEP(__nv_fp8_e4m3(value).__x), KEEP(__nv_fp8_e5m2(value).__x);
    SHORT((narrow.__x = __nv_cvt_float_to_fp8(value, __NV_NOSAT, __NV_E4M3), narrow));
    KEEP(__nv_cvt_float_to_fp8(value, __NV_NOSAT, __NV_E5M2));
    KEEP(__nv_fp8x4_e4m3(make_float4(value, 1, -2, 0.3f)).__x);
  }
}

struct Cells { __nv_bfloat16 sums[2]; unsigned short flags[2]; unsigned turns; long long lowest; };

__global__ void contend(Cells *cells) {
  atomicAdd(cells->sums + threadIdx.x % 2, __float2bfloat16(1 + threadIdx.x % 2));
  atomicCAS(cells->flags + 1, (unsigned short)0, (unsigned short)9);
  atomicInc_system(&cells->turns, 6);
  atomicMin(&cells->lowest, -5000000000ll * threadIdx.x);
}

__global__ void look(Report *report, Cells *cells) {
  SHORT(cells->sums[0]), SHORT(cells->sums[1]);
  KEEP(cells->flags[0]), KEEP(cells->flags[1]), KEEP(cells->turns), KEEP(cells->lowest);
}

int main() {
  Report *report = new_report();
  Cells *cells;
  if (cudaMalloc(&cells, sizeof(Cells)) != cudaSuccess || cudaMemset(cells, 0, sizeof(Cells)) != cudaSuccess) return 2;
  packed<<<1, 1>>>(report);
  rounded<<<1, 1>>>(report);
  small_floats<<<1, 1>>>(report);
  contend<<<1, 40>>>(cells);
  look<<<1, 1>>>(report, cells);
  return print(report);
}
