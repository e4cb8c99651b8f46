#pragma once

#include <hip/hip_runtime.h>

// A number with 16 bits on each side of the point. A float holds only 24 of those 32.
class Fixed {
 public:
  Fixed() = default;
  __host__ __device__ Fixed(double value) : raw_(static_cast<int>(value * 65536)) {}

  __host__ __device__ operator float() const { return raw_ / 65536.0f; }
  __host__ __device__ operator double() const { return raw_ / 65536.0; }

  __host__ __device__ void add(Fixed other) { raw_ += other.raw_; }

 private:
  int raw_;
};
