// cuSPARSE's triangular solvers keep the buffer that their analysis was given. hipSPARSE's want it again.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus) && __has_include(<hipsparse/hipsparse.h>)
#include <hipsparse/hipsparse.h>

#include <map>
#include <mutex>

namespace hip_compat {
inline void *&buffer_of(const void *solver) {
  static std::mutex guard;
  static std::map<const void *, void *> buffers;
  const std::lock_guard<std::mutex> lock(guard);
  return buffers[solver];
}
template <class Solver> inline Solver keeping(Solver solver, void *buffer) {
  buffer_of(solver) = buffer;
  return solver;
}
}  // namespace hip_compat

#define hipsparseSpSM_analysis(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solver, buffer) \
  hipsparseSpSM_analysis(handle, op_a, op_b, alpha, a, b, c, type, algorithm, hip_compat::keeping(solver, buffer), buffer)
#define cusparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solver) \
  hipsparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solver, hip_compat::buffer_of(solver))

#if hipsparseVersionMajor < 3
#define hipsparseSpSV_analysis(handle, op, alpha, a, x, y, type, algorithm, solver, buffer) \
  hipsparseSpSV_analysis(handle, op, alpha, a, x, y, type, algorithm, hip_compat::keeping(solver, buffer), buffer)
inline hipsparseStatus_t hipsparseSpSV_solve(hipsparseHandle_t handle, hipsparseOperation_t op, const void *alpha,
                                             hipsparseSpMatDescr_t a, hipsparseDnVecDescr_t x, hipsparseDnVecDescr_t y,
                                             hipDataType type, hipsparseSpSVAlg_t algorithm, hipsparseSpSVDescr_t solver) {
  return hipsparseSpSV_solve(handle, op, alpha, a, x, y, type, algorithm, solver, hip_compat::buffer_of(solver));
}
#endif
#endif
