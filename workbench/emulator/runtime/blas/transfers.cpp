// Copies of vectors and matrices between the host and the device.
#include "call.h"

namespace hipwb::blas {
namespace {

struct Strided {
  const void *start;
  int stride;  // in elements, from one column to the next
};

// A vector is a matrix of one row.
Status transfer(int rows, int columns, int element_bytes, Strided from, Strided to, hipMemcpyKind kind,
                hipStream_t stream) {
  if (rows == 0 || columns == 0) return Status::success;
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from.stride < rows || to.stride < rows)
    return Status::invalid_value;
  size_t unit = element_bytes;
  void *destination = const_cast<void *>(to.start);
  hipError_t error = from.stride == rows && to.stride == rows
                         ? hipMemcpyAsync(destination, from.start, unit * rows * columns, kind, stream)
                         : hipMemcpy2DAsync(destination, unit * to.stride, from.start, unit * from.stride, unit * rows,
                                            columns, kind, stream);
  return error == hipSuccess ? Status::success : Status::mapping_error;
}

}  // namespace

#define HIPWB_TRANSFERS(verb, kind)                                                                                \
  HIPWB_BLAS hipblas##verb##MatrixAsync(int rows, int columns, int element_bytes, const void *a, int lda, void *b, \
                                        int ldb, hipStream_t stream) {                                             \
    return transfer(rows, columns, element_bytes, {a, lda}, {b, ldb}, kind, stream);                               \
  }                                                                                                                \
  HIPWB_BLAS hipblas##verb##Matrix(int rows, int columns, int element_bytes, const void *a, int lda, void *b,      \
                                   int ldb) {                                                                      \
    return transfer(rows, columns, element_bytes, {a, lda}, {b, ldb}, kind, nullptr);                              \
  }                                                                                                                \
  HIPWB_BLAS hipblas##verb##VectorAsync(int n, int element_bytes, const void *x, int incx, void *y, int incy,      \
                                        hipStream_t stream) {                                                      \
    return transfer(1, n, element_bytes, {x, incx}, {y, incy}, kind, stream);                                      \
  }                                                                                                                \
  HIPWB_BLAS hipblas##verb##Vector(int n, int element_bytes, const void *x, int incx, void *y, int incy) {         \
    return transfer(1, n, element_bytes, {x, incx}, {y, incy}, kind, nullptr);                                     \
  }

HIPWB_TRANSFERS(Set, hipMemcpyHostToDevice)
HIPWB_TRANSFERS(Get, hipMemcpyDeviceToHost)

}  // namespace hipwb::blas
