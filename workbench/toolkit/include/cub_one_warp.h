// CUB's loads and stores by warp, for a block of one warp. hipCUB transposes by the wavefront, and so refuses those.
#pragma once

#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

// Where the warp is the block, transposing by the block is the same.
#define HIP_COMPAT_ONE_WARP(Class, by_warp, by_block)                                                         \
  template <class T, int Items, int Architecture>                                                             \
  class Class<T, 32, Items, by_warp, 1, 1, Architecture> : public Class<T, 32, Items, by_block> {             \
    using Class<T, 32, Items, by_block>::Class;                                                               \
  };

namespace hipcub {
HIP_COMPAT_ONE_WARP(BlockLoad, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_TRANSPOSE)
HIP_COMPAT_ONE_WARP(BlockStore, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_TRANSPOSE)
}  // namespace hipcub
#endif
