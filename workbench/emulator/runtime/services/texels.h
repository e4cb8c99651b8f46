// Reads and writes single texels.
#pragma once

#include "../abi.h"
#include "image.h"

namespace hipwb::services {

using Float4 = float __attribute__((vector_size(16)));
using Int4 = int32_t __attribute__((vector_size(16)));

// Four channels. Those of an integer format hold an int's bits, unless they are read normalised.
using Texel = Float4;

// One that is unbound, destroyed or was never created is a fault, and reads as an empty image.
const ImageObject &checked(Caller, const ImageObject *);

bool is_inside(const Image &, Int4 position);
// Outside the image a read gives zeros, and a write is dropped.
Texel read_texel(Caller, const Image &, Int4 position);
void write_texel(Caller, const Image &, Int4 position, Texel);

}  // namespace hipwb::services
