// Texture references. Each is a variable of the device that holds a texture object.
#include <algorithm>
#include <cstring>

#include "../core/memory.h"
#include "array.h"
#include "properties.h"
#include "registry.h"
#include "texture.h"

namespace hipwb::api {
namespace {

void set_texture_object(const textureReference *reference, hipTextureObject_t object) {
  Variable on_device = variable_of(reference);
  auto &on_host = *const_cast<textureReference *>(reference);
  if (is_texture(on_host.textureObject)) destroy_texture(on_host.textureObject);
  on_host.textureObject = object;
  memcpy(on_device.address, &on_host, std::min(on_device.size, sizeof on_host));
}

void bind(const textureReference *reference, const hipResourceDesc &resource) {
  variable_of(reference);
  hipTextureDesc sampling{};
  std::copy_n(reference->addressMode, 3, sampling.addressMode);
  sampling.filterMode = reference->filterMode;
  sampling.readMode = reference->readMode;
  sampling.sRGB = reference->sRGB;
  sampling.normalizedCoords = reference->normalized;
  set_texture_object(reference, create_texture(resource, sampling));
}

// A texture begins at the aligned address before its texels, and the program adds the difference to its fetches.
size_t skipped_bytes(const void *start, size_t *offset) {
  size_t skipped = reinterpret_cast<uintptr_t>(start) % properties().textureAlignment;
  if (skipped && !offset) refuse(hipErrorInvalidValue, "the texels are not aligned, and the offset is not asked for");
  set_if_wanted(offset, skipped);
  return skipped;
}

void *moved_back(const void *start, size_t bytes) { return static_cast<char *>(const_cast<void *>(start)) - bytes; }

}  // namespace

HIPWB_API hipError_t hipBindTexture(size_t *offset, const textureReference *reference, const void *start,
                                    const hipChannelFormatDesc *format, size_t size) {
  return serve([&] {
    std::optional<Allocation> allocation = allocation_at(start);
    if (!allocation) refuse(hipErrorInvalidValue, "the texels are not in memory of the device");
    // The size defaults to far more than there is.
    size = std::min<size_t>(size, allocation->start + allocation->size - static_cast<const char *>(start));
    size_t skipped = skipped_bytes(start, offset);
    hipResourceDesc resource{hipResourceTypeLinear, {}};
    resource.res.linear = {moved_back(start, skipped), given(format), size + skipped};
    bind(reference, resource);
  });
}

HIPWB_API hipError_t hipBindTexture2D(size_t *offset, const textureReference *reference, const void *start,
                                      const hipChannelFormatDesc *format, size_t width, size_t height, size_t pitch) {
  return serve([&] {
    size_t skipped = skipped_bytes(start, offset), texel_bytes = channel_count(given(format)) * format->x / 8;
    hipResourceDesc resource{hipResourceTypePitch2D, {}};
    resource.res.pitch2D = {moved_back(start, skipped), *format, width + skipped / texel_bytes, height, pitch};
    bind(reference, resource);
  });
}

HIPWB_API hipError_t hipBindTextureToArray(const textureReference *reference, hipArray_const_t array,
                                           const hipChannelFormatDesc *) {
  return serve([&] {
    hipResourceDesc resource{hipResourceTypeArray, {}};
    resource.res.array.array = const_cast<hipArray_t>(array);
    bind(reference, resource);
  });
}

HIPWB_API hipError_t hipUnbindTexture(const textureReference *reference) {
  return serve([&] { set_texture_object(reference, nullptr); });
}

HIPWB_API hipError_t hipGetTextureReference(const textureReference **reference, const void *symbol) {
  return serve([&] {
    variable_of(symbol);
    given(reference) = static_cast<const textureReference *>(symbol);
  });
}

}  // namespace hipwb::api
