// How a call of hipBLAS's is served. Its header may be absent, so its types are written out here as the ABI has them.
#pragma once

#include <cstdint>
#include <string>

#include "../api/call.h"

#define HIPWB_BLAS extern "C" __attribute__((visibility("default"))) hipwb::blas::Status

// X(letter, type, suffix). hipBLAS 2 has each complex routine a second time, for HIP's own complex types.
#define HIPWB_FOR_REAL(X) X(S, float, ) X(D, double, )
#define HIPWB_FOR_COMPLEX(X) X(C, Complex, ) X(Z, DoubleComplex, ) X(C, Complex, _v2) X(Z, DoubleComplex, _v2)
#define HIPWB_FOR_ALL(X) HIPWB_FOR_REAL(X) HIPWB_FOR_COMPLEX(X)

namespace hipwb::blas {

using Complex = _Complex float;
using DoubleComplex = _Complex double;

enum class Status {
  success = 0,
  not_initialized = 1,
  invalid_value = 3,
  mapping_error = 4,
  execution_failed = 5,
  not_supported = 7,
  invalid_enum = 10,
};

enum class Operation { none = 111, transpose, conjugate_transpose };
enum class Triangle { upper = 121, lower };
enum class Diagonal { non_unit = 131, unit };
enum class Side { left = 141, right };
enum class PointerMode { host, device };

struct Handle {
  hipStream_t stream = nullptr;
  PointerMode pointer_mode = PointerMode::host;
  int math_mode = 0, atomics_mode = 1;  // which allow a loss of precision that never happens here
};

Status serve(api::Body body, const char *call = __builtin_FUNCTION());
[[noreturn]] void refuse(Status, std::string reason);
void require(bool condition, const char *reason);
Handle &live(Handle *);

bool is_captured(Handle *);
void capture(Handle *, api::Body lasting_work);

// Runs the work now, or with the graph that the handle's stream is being captured into. That copy of it is never
// freed, as nothing tells when the graph's last instance is gone.
template <class Lambda>
void enqueue(Handle *handle, const Lambda &work) {
  is_captured(handle) ? capture(handle, *new Lambda(work)) : work();
}

}  // namespace hipwb::blas
