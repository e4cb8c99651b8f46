// Arrays of texels. They lie row after row without padding.
#pragma once

#include <algorithm>

#include "call.h"

// The headers showed these members until HIP 6.
#if HIPWB_HIP_SINCE(6, 0)
struct hipArray {
  void *data;
  hipChannelFormatDesc desc;
  unsigned width, height, depth;
  hipArray_Format Format;
  unsigned NumChannels;
};
#endif

namespace hipwb::api {

// Its height and depth are 0 where it lacks that dimension. Layers and a cube's faces count as depth.
struct Array : hipArray {
  unsigned given_flags;

  size_t texel_bytes() const { return NumChannels * desc.x / 8; }
  size_t row_bytes() const { return width * texel_bytes(); }
  size_t rows() const { return std::max(height, 1u); }
  size_t slices() const { return std::max(depth, 1u); }
};

bool is_array_handle(hipArray_const_t);
const Array &array_of(hipArray_const_t);

void require_textures();
// Refuses a format that no texture can have.
unsigned channel_count(const hipChannelFormatDesc &);
hipChannelFormatDesc channel_format(hipArray_Format, unsigned channel_count);

}  // namespace hipwb::api
