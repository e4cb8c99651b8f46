// Built against hipBLAS's own header, which the stand-in does not see.
#include <hipblas/hipblas.h>

#include <initializer_list>

#include "../api/expect.h"

hipblasHandle_t handle;
const float one = 1, zero = 0, two = 2;
constexpr auto N = HIPBLAS_OP_N, T = HIPBLAS_OP_T;

template <class Element = float>
Element *stored(std::initializer_list<Element> values) {
  Element *start = managed<Element>(values.size());
  memcpy(start, values.begin(), values.size() * sizeof(Element));
  return start;
}

template <class Element>
bool holds(const Element *start, std::initializer_list<double> values) {
  for (double value : values)
    if (!(std::abs(*start++ - value) < 1e-5)) return false;
  return true;
}

void vectors() {
  float *x = stored({3.f, -4.f}), *y = stored({1.f, 0.f, 1.f}), result, seen[2];
  int index;
  EXPECT(!hipblasSaxpy(handle, 2, &two, x, 1, y, 2) && holds(y, {7, 0, -7}));
  EXPECT(!hipblasGetVector(2, 4, y, 2, seen, 1) && holds(seen, {7, -7}));
  EXPECT(!hipblasSdot(handle, 2, x, 1, y, 2, &result) && result == 49);
  EXPECT(!hipblasSnrm2(handle, 2, x, 1, &result) && result == 5);
  EXPECT(!hipblasIsamax(handle, 2, x, 1, &index) && index == 2);
  EXPECT(!hipblasIsamin(handle, 3, y, 1, &index) && index == 2);

  auto *z = reinterpret_cast<hipblasDoubleComplex *>(stored<double>({1, 2}));
  auto *w = reinterpret_cast<hipblasComplex *>(x);
  double product[2];
  EXPECT(!hipblasZdotu(handle, 1, z, 1, z, 1, reinterpret_cast<hipblasDoubleComplex *>(product)));
  EXPECT(!hipblasCdotc(handle, 1, w, 1, w, 1, reinterpret_cast<hipblasComplex *>(seen)));
  EXPECT(holds(product, {-3, 4}) && holds(seen, {25, 0}));
  EXPECT(!hipblasScasum(handle, 1, w, 1, &result) && result == 7);

  OK(hipblasSetPointerMode(handle, HIPBLAS_POINTER_MODE_DEVICE));
  EXPECT(!hipblasSscal(handle, 2, y, x, 1) && holds(x, {21, -28}));
  EXPECT(hipblasSscal(handle, 2, &two, x, 1) == HIPBLAS_STATUS_INVALID_VALUE);
  OK(hipblasSetPointerMode(handle, HIPBLAS_POINTER_MODE_HOST));
}

void products() {
  float *a = stored({1.f, 2.f, 3.f, 4.f, 5.f, 6.f}), *c = managed<float>(8), *x = stored({1.f, 1.f});
  EXPECT(!hipblasSgemv(handle, T, 2, 3, &one, a, 2, x, 1, &zero, c, 1) && holds(c, {3, 7, 11}));
  EXPECT(!hipblasSgemm(handle, N, T, 2, 2, 3, &one, a, 2, a, 2, &zero, c, 2) && holds(c, {35, 44, 44, 56}));
  EXPECT(!hipblasSger(handle, 2, 2, &two, x, 1, a, 1, c, 2) && holds(c, {37, 46, 48, 60}));
  EXPECT(!hipblasSsyrk(handle, HIPBLAS_FILL_MODE_UPPER, N, 2, 3, &one, a, 2, &zero, c, 2) && holds(c, {35, 46, 44}));
  EXPECT(!hipblasSgeam(handle, T, N, 3, 2, &one, a, 2, &zero, nullptr, 3, c, 3) && holds(c, {1, 3, 5, 2, 4, 6}));
  OK(hipblasSgemmStridedBatched(handle, N, N, 1, 1, 2, &one, a, 1, 2, x, 2, 0, &zero, c, 1, 1, 3));
  EXPECT(holds(c, {3, 7, 11}));
  OK(hipblasSgemmBatched(handle, N, N, 1, 1, 2, &one, stored<float *>({a + 4, a}), 1, stored<float *>({x, a}), 2, &zero,
                         stored<float *>({c, c + 1}), 1, 2));
  EXPECT(holds(c, {11, 5}));

  EXPECT(hipblasSgemm(handle, N, N, 2, 2, 2, &one, a, 1, a, 2, &zero, c, 2) == HIPBLAS_STATUS_INVALID_VALUE);
  EXPECT(hipblasSgemm(handle, N, N, 2, 2, 4, &one, a, 2, a, 4, &zero, c, 2) == HIPBLAS_STATUS_INVALID_VALUE);
}

void mixed_precision() {
  const hipblasHalf half_one = 0x3c00, half_two = 0x4000, half_five = 0x4500, half_zero = 0;
  hipblasHalf *a = stored({half_one, half_two}), *c = managed<hipblasHalf>(1);
  EXPECT(!hipblasHgemm(handle, N, N, 1, 1, 2, &half_one, a, 1, a, 2, &half_zero, c, 1) && *c == half_five);
  float *wide = stored({1.f});
  OK(hipblasGemmEx(handle, N, N, 1, 1, 2, &two, a, HIPBLAS_R_16F, 1, a, HIPBLAS_R_16F, 2, &one, wide, HIPBLAS_R_32F, 1,
                   HIPBLAS_R_32F, HIPBLAS_GEMM_DEFAULT));
  EXPECT(*wide == 11);
  constexpr auto F16 = HIPBLAS_R_16F, F32 = HIPBLAS_R_32F;
  hipblasHalf dot = 0;
  EXPECT(!hipblasDotEx(handle, 2, a, F16, 1, a, F16, 1, &dot, F16, F32) && dot == half_five);
  float *x = stored({1.f, 2.f}), *y = stored({2.f, 0.f}), norm = 0;
  EXPECT(!hipblasAxpyEx(handle, 2, &two, F32, x, F32, -1, y, F32, 1, F32) && holds(y, {6, 2}));
  EXPECT(!hipblasScalEx(handle, 2, &two, F32, y, F32, 1, F32) && holds(y, {12, 4}));
  EXPECT(!hipblasNrm2Ex(handle, 2, y, F32, 1, &norm, F32, F32) && norm == sqrtf(160));
  int8_t *bytes = stored<int8_t>({-100, 100});
  int *sum = managed<int>(1), unit = 1;
  OK(hipblasGemmEx(handle, N, N, 1, 1, 2, &unit, bytes, HIPBLAS_R_8I, 1, bytes, HIPBLAS_R_8I, 2, &unit, sum,
                   HIPBLAS_R_32I, 1, HIPBLAS_R_32I, HIPBLAS_GEMM_DEFAULT));
  EXPECT(*sum == 20000);
}

void solvers() {
  float *a = stored({1.f, 3.f, 2.f, 4.f}), *b = stored({5.f, 8.f}), *inverse = managed<float>(4);
  OK(hipblasStrsm(handle, HIPBLAS_SIDE_LEFT, HIPBLAS_FILL_MODE_UPPER, N, HIPBLAS_DIAG_NON_UNIT, 2, 1, &one, a, 2, b, 2));
  EXPECT(holds(b, {1, 2}));
  int *pivots = managed<int>(2), *info = managed<int>(1), host_info;
  float **factors = stored<float *>({a});
  EXPECT(!hipblasSgetrfBatched(handle, 2, factors, 2, pivots, info, 1) && *info == 0 && pivots[0] == 2);
  OK(hipblasSgetrsBatched(handle, N, 2, 1, factors, 2, pivots, stored<float *>({b}), 2, &host_info, 1));
  OK(hipblasSgetriBatched(handle, 2, factors, 2, pivots, stored<float *>({inverse}), 2, info, 1));
  EXPECT(holds(b, {0, .5}) && holds(inverse, {-2, 1.5, 1, -.5}));
}

void in_a_graph() {
  float *x = stored({1.f}), factor = 3;
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t instance;
  OK(hipStreamCreate(&stream));
  OK(hipblasSetStream(handle, stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipblasSscal(handle, 1, &factor, x, 1));
  OK(hipStreamEndCapture(stream, &graph));
  factor = 0;
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  EXPECT(*x == 1 && !hipGraphLaunch(instance, stream) && !hipGraphLaunch(instance, stream) && *x == 9);
}

int main() {
  OK(hipblasCreate(&handle));
  vectors();
  products();
  mixed_precision();
  solvers();
  in_a_graph();
  OK(hipblasDestroy(handle));
  puts("done");
}
