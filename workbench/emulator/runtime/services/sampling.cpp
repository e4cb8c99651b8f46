// Texture fetches, as CUDA's programming guide defines them. A texture has one level of detail.
#include <algorithm>
#include <cmath>

#include "half.h"
#include "texels.h"

namespace hipwb::services {
namespace {

// The two texels that a coordinate lies between, along one axis.
struct Span {
  int32_t first;
  float weight;  // of the second
};

class Fetch {
 public:
  Fetch(Caller caller, const ImageObject &object) : caller_(caller), image_(object.image), sampler_(object.sampler) {}

  Texel sample(int dimensions, Float4 at, float layer = 0) const {
    Int4 corner = {0, 0, layer_of(layer, image_.size[2]), 0};
    if (!sampler_.is_linear || !(image_.kind == ChannelKind::floating || image_.is_read_normalised)) {
      for (int axis = 0; axis < dimensions; axis++) corner[axis] = floor_of(in_texels(at[axis], axis));
      return texel_at(dimensions, corner);
    }
    float weights[3];
    for (int axis = 0; axis < dimensions; axis++) {
      Span span = span_at(at[axis], axis);
      corner[axis] = span.first;
      weights[axis] = span.weight;
    }
    return blend(dimensions, corner, weights);
  }

  Texel gather(int channel, Float4 at) const {
    int32_t x = span_at(at[0], 0).first, y = span_at(at[1], 1).first;
    auto channel_at = [&](int32_t x, int32_t y) -> float { return texel_at(2, Int4{x, y, 0, 0})[channel]; };
    return Texel{channel_at(x, y + 1), channel_at(x + 1, y + 1), channel_at(x + 1, y), channel_at(x, y)};
  }

  // The direction's longest component picks the face.
  Texel sample_cube(Float4 direction, float layer = 0) {
    float x = direction[0], y = direction[1], z = direction[2];
    int axis = std::abs(x) > std::max(std::abs(y), std::abs(z)) ? 0 : std::abs(y) > std::abs(z) ? 1 : 2;
    float major = direction[axis];
    int face = 2 * axis + (major < 0);
    const Float4 on_faces[] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
    sampler_.has_normalised_coordinates = true;
    sampler_.address_modes[0] = sampler_.address_modes[1] = AddressMode::clamp;
    return sample(2, (on_faces[face] / std::abs(major) + 1) / 2, 6 * layer_of(layer, image_.size[2] / 6) + face);
  }

 private:
  static int32_t floor_of(float value) { return std::isnan(value) ? 0 : std::floor(std::clamp(value, -1e9f, 1e9f)); }
  static int32_t layer_of(float at, int32_t count) { return std::max(std::min(floor_of(at + .5f), count - 1), 0); }

  float in_texels(float coordinate, int axis) const {
    return sampler_.has_normalised_coordinates ? coordinate * image_.size[axis] : coordinate;
  }

  // Texture units keep 8 bits of the fraction.
  Span span_at(float coordinate, int axis) const {
    float from_centre = in_texels(coordinate, axis) - .5f;
    float fraction = std::isfinite(from_centre) ? from_centre - std::floor(from_centre) : 0;
    return {floor_of(from_centre), std::floor(fraction * 256 + .5f) / 256};
  }

  int32_t addressed(int32_t index, int axis) const {
    int32_t size = image_.size[axis];
    if (!size || (index >= 0 && index < size)) return index;
    auto modulo = [&](int32_t period) { return (index % period + period) % period; };
    switch (sampler_.address_modes[axis]) {
      case AddressMode::wrap: return modulo(size);
      case AddressMode::clamp: return index < 0 ? 0 : size - 1;
      case AddressMode::mirror: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
      case AddressMode::border: break;
    }
    return index;
  }

  Texel texel_at(int dimensions, Int4 position) const {
    for (int axis = 0; axis < dimensions; axis++) position[axis] = addressed(position[axis], axis);
    if (is_inside(image_, position)) return read_texel(caller_, image_, position);
    return Texel{sampler_.border[0], sampler_.border[1], sampler_.border[2], sampler_.border[3]};
  }

  Texel blend(int dimensions, Int4 corner, const float *weights) const {
    Texel sum{};
    for (int neighbour = 0; neighbour < 1 << dimensions; neighbour++) {
      Int4 position = corner;
      float weight = 1;
      for (int axis = 0; axis < dimensions; axis++) {
        bool is_second = neighbour >> axis & 1;
        position[axis] += is_second;
        weight *= is_second ? weights[axis] : 1 - weights[axis];
      }
      // An infinite neighbour that has no weight must not make a NaN.
      if (weight != 0) sum += weight * texel_at(dimensions, position);
    }
    return sum;
  }

  Caller caller_;
  const Image &image_;
  Sampler sampler_;
};

Float4 unpacked(uint64_t xy) { return Float4{bit_cast<float>(uint32_t(xy)), bit_cast<float>(uint32_t(xy >> 32))}; }

}  // namespace

// The second pointer, to where a GPU has the object's sampler, tells nothing more.
#define HIPWB_FETCH(name, Coordinates, how)                                                                        \
  HIPWB_SERVICE Texel hipwb_image_##name(Caller caller, const ImageObject *object, const void *, Coordinates at) { \
    return Fetch(caller, checked(caller, object)).how;                                                             \
  }

// The level and the gradients come last, so they can be left unread.
#define HIPWB_SAMPLE(shape, Coordinates, how)       \
  HIPWB_FETCH(sample_##shape, Coordinates, how)     \
  HIPWB_FETCH(sample_lod_##shape, Coordinates, how) \
  HIPWB_FETCH(sample_grad_##shape, Coordinates, how)

HIPWB_SAMPLE(1D, float, sample(1, Float4{at}))
HIPWB_SAMPLE(1Da, uint64_t, sample(1, unpacked(at), unpacked(at)[1]))
HIPWB_SAMPLE(2D, uint64_t, sample(2, unpacked(at)))
HIPWB_SAMPLE(2Da, Float4, sample(2, at, at[2]))
HIPWB_SAMPLE(3D, Float4, sample(3, at))
HIPWB_SAMPLE(CM, Float4, sample_cube(at))
HIPWB_SAMPLE(CMa, Float4, sample_cube(at, at[3]))
HIPWB_FETCH(gather4r_2D, uint64_t, gather(0, unpacked(at)))
HIPWB_FETCH(gather4g_2D, uint64_t, gather(1, unpacked(at)))
HIPWB_FETCH(gather4b_2D, uint64_t, gather(2, unpacked(at)))
HIPWB_FETCH(gather4a_2D, uint64_t, gather(3, unpacked(at)))

}  // namespace hipwb::services
