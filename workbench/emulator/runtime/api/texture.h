// Texture objects. A surface is one that is never sampled.
#pragma once

#include "call.h"

namespace hipwb::api {

hipTextureObject_t create_texture(const hipResourceDesc &, const hipTextureDesc &);
bool is_texture(hipTextureObject_t);
void destroy_texture(hipTextureObject_t);

}  // namespace hipwb::api
