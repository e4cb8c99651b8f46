// Texture objects as the driver's interface describes them.
#include "../core/events.h"
#include "array.h"
#include "texture.h"

namespace hipwb::api {
namespace {

hipResourceDesc resource_from(const HIP_RESOURCE_DESC &described) {
  hipResourceDesc resource{hipResourceType(described.resType), {}};
  if (described.resType == HIP_RESOURCE_TYPE_LINEAR) {
    const auto &[start, type, channels, size] = described.res.linear;
    resource.res.linear = {start, channel_format(type, channels), size};
  } else if (described.resType == HIP_RESOURCE_TYPE_PITCH2D) {
    const auto &[start, type, channels, width, height, pitch] = described.res.pitch2D;
    resource.res.pitch2D = {start, channel_format(type, channels), width, height, pitch};
  } else {
    resource.res.array.array = described.res.array.hArray;
  }
  return resource;
}

hipTextureDesc sampling_from(const HIP_TEXTURE_DESC &described) {
  hipTextureDesc sampling{};
  for (int axis = 0; axis < 3; axis++) sampling.addressMode[axis] = hipTextureAddressMode(described.addressMode[axis]);
  sampling.filterMode = hipTextureFilterMode(described.filterMode);
  sampling.readMode = described.flags & HIP_TRSF_READ_AS_INTEGER ? hipReadModeElementType : hipReadModeNormalizedFloat;
  sampling.normalizedCoords = (described.flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  sampling.sRGB = (described.flags & HIP_TRSF_SRGB) != 0;
  std::copy_n(described.borderColor, 4, sampling.borderColor);
  return sampling;
}

}  // namespace

HIPWB_API hipError_t hipTexObjectCreate(hipTextureObject_t *texture, const HIP_RESOURCE_DESC *resource,
                                        const HIP_TEXTURE_DESC *sampling, const HIP_RESOURCE_VIEW_DESC *view) {
  return serve([&] {
    require(texture);
    if (view) not_modelled("a texture with a resource view");
    *texture = create_texture(resource_from(given(resource)), sampling_from(given(sampling)));
  });
}

HIPWB_API hipError_t hipTexObjectDestroy(hipTextureObject_t texture) {
  return serve([&] { destroy_texture(texture); });
}

}  // namespace hipwb::api
