// cuda::std, for an AMD build without libhipcxx. To hipcc, the standard library's constexpr functions are device code too.
#pragma once

#include <cstddef>

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda
