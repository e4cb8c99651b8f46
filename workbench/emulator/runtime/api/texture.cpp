#include "texture.h"

#include "../abi.h"
#include "../core/events.h"
#include "../core/memory.h"
#include "../core/settings.h"
#include "../services/image.h"
#include "array.h"
#include "handles.h"
#include "properties.h"

// On a page of its own, which kernels may touch for as long as it lives.
struct alignas(hipwb::page_bytes) __hip_texture {
  hipwb::services::ImageObject object;
  hipResourceDesc resource;
  hipTextureDesc sampling;
};

namespace hipwb::api {
namespace {

using services::AddressMode;
using services::ChannelKind;
using services::Image;
using services::Sampler;

size_t texel_bytes_of(const hipChannelFormatDesc &format) { return channel_count(format) * format.x / 8; }

Image image_in(void *texels, const hipChannelFormatDesc &format, size_t pitch, hipExtent extent) {
  return {static_cast<char *>(texels), pitch, {int32_t(extent.width), int32_t(extent.height), int32_t(extent.depth)},
          ChannelKind(format.f), uint8_t(format.x / 8), uint8_t(channel_count(format)), false};
}

void require_multiple(const char *what, size_t value, size_t unit) {
  if (value % unit) refuse(hipErrorInvalidValue, what + (" must be a multiple of " + std::to_string(unit)));
}

void require_at_most(const char *what, size_t value, size_t limit) {
  if (value <= limit) return;
  refuse(hipErrorInvalidValue, what + (" is " + std::to_string(value) + ", and may be " + std::to_string(limit)));
}

void require_texel_memory(const void *start) {
  if (!allocation_at(start)) refuse(hipErrorInvalidValue, "the texels are not in memory of the device");
  require_multiple("the texels' address", reinterpret_cast<uintptr_t>(start), properties().textureAlignment);
}

Image image_of(const hipResourceDesc &resource) {
  switch (resource.resType) {
    case hipResourceTypeArray: {
      const Array &array = array_of(resource.res.array.array);
      return image_in(array.data, array.desc, array.row_bytes(), {array.width, array.rows(), array.slices()});
    }
    case hipResourceTypeLinear: {
      const auto &[start, format, size] = resource.res.linear;
      size_t width = size / texel_bytes_of(format);
      require_texel_memory(start);
      require_at_most("the width", width, properties().maxTexture1DLinear);
      return image_in(start, format, size, {width, 1, 1});
    }
    case hipResourceTypePitch2D: {
      const auto &[start, format, width, height, pitch] = resource.res.pitch2D;
      require(width && height);
      require_texel_memory(start);
      require_multiple("the pitch", pitch, properties().texturePitchAlignment);
      require_at_most("the width", width, properties().maxTexture2D[0]);
      require_at_most("a row's size", width * texel_bytes_of(format), pitch);
      require_at_most("the height", height, further_properties().pitched_texture_height);
      return image_in(start, format, pitch, {width, height, 1});
    }
    default: refuse(hipErrorInvalidValue, "the resource is of no known type");
  }
}

Sampler sampler_of(const hipTextureDesc &sampling) {
  Sampler sampler{{}, sampling.filterMode == hipFilterModeLinear, sampling.normalizedCoords != 0, {}};
  // HIP 5 addresses every dimension as it does the first.
  bool has_mode_for_each = settings().is_cuda || HIPWB_HIP_SINCE(6, 0);
  for (int axis = 0; axis < 3; axis++) {
    auto mode = AddressMode(sampling.addressMode[has_mode_for_each ? axis : 0]);
    bool is_kept = mode == AddressMode::border || (sampler.has_normalised_coordinates && mode < AddressMode::border);
    sampler.address_modes[axis] = is_kept ? mode : AddressMode::clamp;
  }
  // HIP's border is always black.
  if (settings().is_cuda) std::copy_n(sampling.borderColor, 4, sampler.border);
  return sampler;
}

}  // namespace

hipTextureObject_t create_texture(const hipResourceDesc &resource, const hipTextureDesc &sampling) {
  require_textures();
  Image image = image_of(resource);
  Sampler sampler = sampler_of(sampling);
  if (sampling.sRGB) not_modelled("a texture in sRGB");
  bool is_integer = image.kind != ChannelKind::floating;
  image.is_read_normalised = sampling.readMode == hipReadModeNormalizedFloat && is_integer && image.channel_bytes < 4;
  if (resource.resType == hipResourceTypeLinear) sampler.is_linear = false;
  if (sampler.is_linear && is_integer && !image.is_read_normalised && settings().is_cuda)
    refuse(hipErrorInvalidValue, "only floats can be filtered");

  hipTextureObject_t texture = create(__hip_texture{{image, sampler}, resource, sampling});
  permit(texture, sizeof texture->object);
  return texture;
}

bool is_texture(hipTextureObject_t texture) { return is_live(texture); }

void destroy_texture(hipTextureObject_t texture) {
  if (!texture) return;
  forbid(&live(texture), sizeof texture->object);
  retire(texture);
}

HIPWB_API hipError_t hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource,
                                            const hipTextureDesc *sampling, const hipResourceViewDesc *view) {
  return serve([&] {
    require(texture && resource && sampling && (!view || resource->resType == hipResourceTypeArray));
    if (view) not_modelled("a texture with a resource view");
    *texture = create_texture(*resource, *sampling);
  });
}

HIPWB_API hipError_t hipDestroyTextureObject(hipTextureObject_t texture) {
  return serve([&] { destroy_texture(texture); });
}

HIPWB_API hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc *resource, hipTextureObject_t texture) {
  return serve([&] { given(resource) = live(texture).resource; });
}

HIPWB_API hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc *sampling, hipTextureObject_t texture) {
  return serve([&] { given(sampling) = live(texture).sampling; });
}

}  // namespace hipwb::api

// These take their linkage from the headers, where it was C++ in HIP 5.2.
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *surface, const hipResourceDesc *resource) {
  using namespace hipwb::api;
  return serve([&] {
    require(surface && given(resource).resType == hipResourceTypeArray);
    *surface = reinterpret_cast<hipSurfaceObject_t>(create_texture(*resource, {}));
  });
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface) {
  return hipDestroyTextureObject(reinterpret_cast<hipTextureObject_t>(surface));
}
