#include "texels.h"

#include <algorithm>

#include "../core/faults.h"
#include "half.h"

namespace hipwb::services {
namespace {

// For something that does not straddle two pages.
bool is_permitted(const void *start, size_t size) {
  auto address = reinterpret_cast<uintptr_t>(start);
  return address / page_bytes < page_count && address % page_bytes + size <= page_table()[address / page_bytes];
}

char *address_of(Caller caller, const Image &image, Int4 position) {
  size_t texel_bytes = image.channel_bytes * image.channel_count;
  size_t row = size_t(position[2]) * image.size[1] + position[1];
  char *texel = image.texels + row * image.pitch + position[0] * texel_bytes;
  if (is_permitted(texel, texel_bytes)) return texel;
  return static_cast<char *>(hipwb_doubtful_access(caller, texel, texel_bytes));
}

template <class Value>
Value loaded(const char *address) {
  Value value;
  memcpy(&value, address, sizeof value);
  return value;
}

float read_channel(const Image &image, const char *address) {
  if (image.channel_bytes == 4) return loaded<float>(address);
  if (image.kind == ChannelKind::floating) return half_to_float(loaded<uint16_t>(address));
  bool is_signed = image.kind == ChannelKind::signed_integer;
  int32_t value = image.channel_bytes == 1 ? (is_signed ? loaded<int8_t>(address) : loaded<uint8_t>(address))
                                           : (is_signed ? loaded<int16_t>(address) : loaded<uint16_t>(address));
  if (!image.is_read_normalised) return bit_cast<float>(value);
  float greatest = (1 << (8 * image.channel_bytes - is_signed)) - 1;
  return std::max(value / greatest, -1.f);
}

Int4 planar(uint64_t packed) { return Int4{int32_t(packed), int32_t(packed >> 32), 0, 0}; }
Int4 layered(uint64_t packed) { return Int4{int32_t(packed), 0, int32_t(packed >> 32), 0}; }

Int4 on_face(uint64_t packed, int face) { return planar(packed) + Int4{0, 0, face, 0}; }

// As HSA numbers them. The headers work out a texel's size from these two.
int channel_type_of(const Image &image) {
  int width = __builtin_ctz(image.channel_bytes);
  return width + (image.kind == ChannelKind::floating ? 13 : image.kind == ChannelKind::signed_integer ? 8 : 11);
}

int channel_order_of(const Image &image) { return image.channel_count == 1 ? 1 : image.channel_count == 2 ? 3 : 8; }

}  // namespace

const ImageObject &checked(Caller caller, const ImageObject *object) {
  static constexpr ImageObject empty = {{nullptr, 0, {}, ChannelKind::floating, 4, 1, false}, {}};
  auto address = reinterpret_cast<uintptr_t>(object);
  if (address % page_bytes == 0 && is_permitted(object, sizeof *object)) return *object;
  if (is_new_fault(Fault::outside_allocation, caller))
    fault_event(Fault::outside_allocation, caller).with("address", address).write();
  return empty;
}

bool is_inside(const Image &image, Int4 position) {
  for (int axis = 0; axis < 3; axis++)
    if (position[axis] < 0 || position[axis] >= image.size[axis]) return false;
  return true;
}

Texel read_texel(Caller caller, const Image &image, Int4 position) {
  if (!is_inside(image, position)) return Texel{};
  const char *address = address_of(caller, image, position);
  bool is_float = image.kind == ChannelKind::floating || image.is_read_normalised;
  Texel texel = {0, 0, 0, is_float ? 1.f : bit_cast<float>(1)};
  for (int i = 0; i < image.channel_count; i++) texel[i] = read_channel(image, address + i * image.channel_bytes);
  return texel;
}

void write_texel(Caller caller, const Image &image, Int4 position, Texel texel) {
  if (!is_inside(image, position)) return;
  char *address = address_of(caller, image, position);
  bool is_half = image.kind == ChannelKind::floating && image.channel_bytes == 2;
  for (int i = 0; i < image.channel_count; i++) {
    uint32_t bits = is_half ? float_to_half(texel[i]) : bit_cast<uint32_t, float>(texel[i]);
    memcpy(address + i * image.channel_bytes, &bits, image.channel_bytes);
  }
}

#define HIPWB_IMAGE_ACCESS(shape, position, ...)                                                                     \
  HIPWB_SERVICE Texel hipwb_image_load_##shape(Caller caller, const ImageObject *object, __VA_ARGS__) {              \
    return read_texel(caller, checked(caller, object).image, position);                                              \
  }                                                                                                                  \
  HIPWB_SERVICE void hipwb_image_store_##shape(Caller caller, const ImageObject *object, __VA_ARGS__, Texel texel) { \
    write_texel(caller, checked(caller, object).image, position, texel);                                             \
  }                                                                                                                  \
  HIPWB_SERVICE int hipwb_image_channel_data_type_##shape(Caller caller, const ImageObject *object) {                \
    return channel_type_of(checked(caller, object).image);                                                           \
  }                                                                                                                  \
  HIPWB_SERVICE int hipwb_image_channel_order_##shape(Caller caller, const ImageObject *object) {                    \
    return channel_order_of(checked(caller, object).image);                                                          \
  }

HIPWB_IMAGE_ACCESS(1D, planar(x), uint32_t x)
HIPWB_IMAGE_ACCESS(1Db, planar(x), uint32_t x)
HIPWB_IMAGE_ACCESS(1Da, layered(x_and_layer), uint64_t x_and_layer)
HIPWB_IMAGE_ACCESS(2D, planar(xy), uint64_t xy)
HIPWB_IMAGE_ACCESS(2Da, xy_and_layer, Int4 xy_and_layer)
HIPWB_IMAGE_ACCESS(3D, xyz, Int4 xyz)
HIPWB_IMAGE_ACCESS(CM, on_face(xy, face), uint64_t xy, int face)

}  // namespace hipwb::services
