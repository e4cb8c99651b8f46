// Texture objects and arrays in plain memory, for AMD GPUs that lack texture units or their filtering. It serves every
// target of this build, since the host has one code for all. Mipmaps, cubes, gathers and surfaces are left to HIP.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime.h>

#include <type_traits>

namespace hip_compat {

// An array's handle points to one on the host, and a texture's to one on the device.
struct Texture {
  char *texels;
  size_t pitch;
  int size[3];
  hipChannelFormatDesc format;
  hipTextureDesc reading;
};

__host__ __device__ inline int texel_bytes(const hipChannelFormatDesc &format) {
  return (format.x + format.y + format.z + format.w) / 8;
}
template <class Handle> inline Texture *texture_of(Handle handle) { return (Texture *)handle; }

inline hipError_t malloc_3d_array(hipArray_t *array, const hipChannelFormatDesc *format, hipExtent size, unsigned = 0) {
  Texture made = {nullptr, size.width * texel_bytes(*format), {int(size.width), int(size.height), int(size.depth)}, *format, {}};
  for (int &each : made.size) each += !each;
  const hipError_t status = hipMalloc((void **)&made.texels, made.pitch * made.size[1] * made.size[2]);
  if (status == hipSuccess) *array = (hipArray_t) new Texture(made);
  return status;
}

inline hipError_t malloc_array(hipArray_t *array, const hipChannelFormatDesc *format, size_t width, size_t height = 0, unsigned = 0) {
  return malloc_3d_array(array, format, make_hipExtent(width, height, 0));
}

inline hipError_t free_array(hipArray_t array) {
  const hipError_t status = hipFree(array ? texture_of(array)->texels : nullptr);
  delete texture_of(array);
  return status;
}

inline char *texels_at(hipArray_const_t array, size_t byte, size_t row) {
  return texture_of(array)->texels + row * texture_of(array)->pitch + byte;
}

inline hipError_t copy_to_array(hipArray_t to, size_t byte, size_t row, const void *from, size_t bytes, hipMemcpyKind kind) {
  return hipMemcpy(texels_at(to, byte, row), from, bytes, kind);
}

inline hipError_t copy_from_array(void *to, hipArray_const_t from, size_t byte, size_t row, size_t bytes, hipMemcpyKind kind) {
  return hipMemcpy(to, texels_at(from, byte, row), bytes, kind);
}

inline hipError_t copy_2d_to_array_async(hipArray_t to, size_t byte, size_t row, const void *from, size_t pitch, size_t width,
                                         size_t height, hipMemcpyKind kind, hipStream_t stream = 0) {
  return hipMemcpy2DAsync(texels_at(to, byte, row), texture_of(to)->pitch, from, pitch, width, height, kind, stream);
}

inline hipError_t copy_2d_to_array(hipArray_t to, size_t byte, size_t row, const void *from, size_t pitch, size_t width,
                                   size_t height, hipMemcpyKind kind) {
  return hipMemcpy2D(texels_at(to, byte, row), texture_of(to)->pitch, from, pitch, width, height, kind);
}

inline hipError_t copy_2d_from_array(void *to, size_t pitch, hipArray_const_t from, size_t byte, size_t row, size_t width,
                                     size_t height, hipMemcpyKind kind) {
  return hipMemcpy2D(to, pitch, texels_at(from, byte, row), texture_of(from)->pitch, width, height, kind);
}

// With an array on either side, the width counts texels. Between pointers it counts bytes.
inline hipMemcpy3DParms between_pointers(hipMemcpy3DParms copy) {
  size_t unit = 1;
  const auto replace = [&](hipArray_t &array, hipPitchedPtr &pointer, hipPos &place) {
    if (const Texture *own = texture_of(array)) {
      pointer = make_hipPitchedPtr(own->texels, own->pitch, own->pitch, own->size[1]);
      unit = texel_bytes(own->format), place.x *= unit, array = nullptr;
    }
  };
  replace(copy.srcArray, copy.srcPtr, copy.srcPos);
  replace(copy.dstArray, copy.dstPtr, copy.dstPos);
  copy.extent.width *= unit;
  return copy;
}

inline hipError_t copy_3d(const hipMemcpy3DParms *given) {
  const hipMemcpy3DParms copy = between_pointers(*given);
  return hipMemcpy3D(&copy);
}

inline hipError_t copy_3d_async(const hipMemcpy3DParms *given, hipStream_t stream = 0) {
  const hipMemcpy3DParms copy = between_pointers(*given);
  return hipMemcpy3DAsync(&copy, stream);
}

inline hipError_t create_texture(hipTextureObject_t *texture, const hipResourceDesc *resource, const hipTextureDesc *reading,
                                 const hipResourceViewDesc *view) {
  if (view || reading->sRGB || resource->resType == hipResourceTypeMipmappedArray) return hipErrorNotSupported;
  const auto &line = resource->res.linear;
  const auto &rows = resource->res.pitch2D;
  Texture made = resource->resType == hipResourceTypeArray ? *texture_of(resource->res.array.array)
                 : resource->resType == hipResourceTypeLinear
                     ? Texture{(char *)line.devPtr, 0, {int(line.sizeInBytes / texel_bytes(line.desc)), 1, 1}, line.desc, {}}
                     : Texture{(char *)rows.devPtr, rows.pitchInBytes, {int(rows.width), int(rows.height), 1}, rows.desc, {}};
  made.reading = *reading;
  const hipError_t status = hipMalloc((void **)texture, sizeof made);
  return status != hipSuccess ? status : hipMemcpy((void *)*texture, &made, sizeof made, hipMemcpyHostToDevice);
}

inline hipError_t destroy_texture(hipTextureObject_t texture) { return hipFree((void *)texture); }

}  // namespace hip_compat

#ifdef __HIP__
namespace hip_compat {

// What a fetch gives: a number, or a vector of them.
template <class T> struct Channels { using Type = T; };
template <class T, unsigned kCount> struct Channels<HIP_vector_type<T, kCount>> { using Type = T; };

// Each read is of the stored type, so that no integer passes through a float.
template <class Channel>
__device__ inline Channel channel_at(const Texture &texture, int x, int y, int z, int channel) {
  const int bytes = texture.format.x / 8;
  if (channel * bytes >= texel_bytes(texture.format)) return 0;
  const char *at = texture.texels + (size_t(z) * texture.size[1] + y) * texture.pitch;
  at += size_t(x) * texel_bytes(texture.format) + channel * bytes;
  if (texture.format.f == hipChannelFormatKindFloat) return bytes == 2 ? float(*(const _Float16 *)at) : *(const float *)at;
  const bool is_signed = texture.format.f == hipChannelFormatKindSigned;
  const unsigned word = bytes == 1 ? *(const uint8_t *)at : bytes == 2 ? *(const uint16_t *)at : *(const unsigned *)at;
  const int spare = 32 - 8 * bytes, value = is_signed ? int(word << spare) >> spare : word;
  if (texture.reading.readMode != hipReadModeNormalizedFloat) return value;
  return fmaxf(value / float(~0u >> (spare + is_signed)), -1);
}

// The texel that an index stands for, or -1 for the border. Without normalised coordinates nothing repeats.
__device__ inline int addressed(const Texture &texture, int axis, int index) {
  const int size = texture.size[axis], mode = texture.reading.addressMode[axis];
  if (mode == hipAddressModeBorder) return unsigned(index) < unsigned(size) ? index : -1;
  if (mode == hipAddressModeClamp || !texture.reading.normalizedCoords) return min(max(index, 0), size - 1);
  const int period = mode == hipAddressModeWrap ? size : 2 * size, within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

template <class T, int kAxes>
__device__ inline T sample(hipTextureObject_t handle, const float (&coordinates)[kAxes], int layer = 0) {
  using Channel = typename Channels<T>::Type;
  const Texture &texture = *(const Texture *)handle;
  const bool is_linear = std::is_same<Channel, float>::value && texture.reading.filterMode == hipFilterModeLinear;
  int first[kAxes];
  float fraction[kAxes];
  for (int axis = 0; axis < kAxes; axis++) {
    const float scaled = coordinates[axis] * (texture.reading.normalizedCoords ? texture.size[axis] : 1);
    const float place = fminf(fmaxf(scaled - 0.5f * is_linear, -1e9f), 1e9f);
    first[axis] = floorf(place);
    fraction[axis] = floorf((place - floorf(place)) * 256 + 0.5f) / 256;  // NVIDIA's weights have 8 bits
  }
  Channel channels[sizeof(T) / sizeof(Channel)] = {};
  for (int corner = 0; corner < (is_linear ? 1 << kAxes : 1); corner++) {
    int at[3] = {0, 0, min(max(layer, 0), texture.size[2] - 1)};
    float weight = 1;
    for (int axis = 0; axis < kAxes; axis++) {
      at[axis] = addressed(texture, axis, first[axis] + (corner >> axis & 1));
      weight *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
    }
    for (unsigned channel = 0; channel < sizeof(T) / sizeof(Channel); channel++) {
      const Channel value = (at[0] | at[1] | at[2]) < 0 ? Channel(texture.reading.borderColor[channel])
                                                        : channel_at<Channel>(texture, at[0], at[1], at[2], channel);
      channels[channel] = !is_linear ? value : weight ? Channel(channels[channel] + weight * value) : channels[channel];
    }
  }
  T result;
  __builtin_memcpy((void *)&result, channels, sizeof result);
  return result;
}

}  // namespace hip_compat

template <class T> __device__ inline T hip_compat_tex1Dfetch(hipTextureObject_t handle, int x) {
  using Channel = typename hip_compat::Channels<T>::Type;
  const auto &texture = *(const hip_compat::Texture *)handle;
  Channel channels[sizeof(T) / sizeof(Channel)] = {};
  for (unsigned channel = 0; channel < sizeof(T) / sizeof(Channel) && unsigned(x) < unsigned(texture.size[0]); channel++)
    channels[channel] = hip_compat::channel_at<Channel>(texture, x, 0, 0, channel);
  T result;
  __builtin_memcpy((void *)&result, channels, sizeof result);
  return result;
}
template <class T> __device__ inline T hip_compat_tex1D(hipTextureObject_t texture, float x) {
  return hip_compat::sample<T>(texture, {x});
}
template <class T> __device__ inline T hip_compat_tex2D(hipTextureObject_t texture, float x, float y) {
  return hip_compat::sample<T>(texture, {x, y});
}
template <class T> __device__ inline T hip_compat_tex3D(hipTextureObject_t texture, float x, float y, float z) {
  return hip_compat::sample<T>(texture, {x, y, z});
}
template <class T> __device__ inline T hip_compat_tex1DLayered(hipTextureObject_t texture, float x, int layer) {
  return hip_compat::sample<T>(texture, {x}, layer);
}
template <class T> __device__ inline T hip_compat_tex2DLayered(hipTextureObject_t texture, float x, float y, int layer) {
  return hip_compat::sample<T>(texture, {x, y}, layer);
}

#define tex1Dfetch hip_compat_tex1Dfetch
#define tex1D hip_compat_tex1D
#define tex2D hip_compat_tex2D
#define tex3D hip_compat_tex3D
#define tex1DLayered hip_compat_tex1DLayered
#define tex2DLayered hip_compat_tex2DLayered
#endif

#define hipMallocArray hip_compat::malloc_array
#define hipMalloc3DArray hip_compat::malloc_3d_array
#define hipFreeArray hip_compat::free_array
#define hipMemcpyToArray hip_compat::copy_to_array
#define hipMemcpyFromArray hip_compat::copy_from_array
#define hipMemcpy2DToArray hip_compat::copy_2d_to_array
#define hipMemcpy2DToArrayAsync hip_compat::copy_2d_to_array_async
#define hipMemcpy2DFromArray hip_compat::copy_2d_from_array
#define hipMemcpy3D hip_compat::copy_3d
#define hipMemcpy3DAsync hip_compat::copy_3d_async
#define hipCreateTextureObject hip_compat::create_texture
#define hipDestroyTextureObject hip_compat::destroy_texture
#endif
