#include "expect.h"

texture<float, 1> reference;

enum Way { fetch, flat, layered, solid, cube, by_reference, through_surface };

// One kernel for all, as each costs a compilation.
__global__ void read(Way way, hipTextureObject_t texture, hipSurfaceObject_t surface, float3 at, float *seen) {
  switch (way) {
    case fetch: *seen = tex1Dfetch<short2>(texture, at.x).y; break;
    case flat: *seen = tex2D<float>(texture, at.x, at.y); break;
    case layered: *seen = tex2DLayered<float>(texture, at.x, at.y, at.z); break;
    case solid: *seen = tex3D<float>(texture, at.x, at.y, at.z); break;
    case cube: *seen = texCubemap<float>(texture, at.x, at.y, at.z); break;
    case by_reference: *seen = tex1Dfetch(reference, at.x); break;
    case through_surface:
      surf2Dread(seen, surface, 4 * at.x, at.y);
      surf2Dwrite(at.z, surface, 4 * at.x, at.y);
  }
}

float value_at(Way way, hipTextureObject_t texture, float x, float y = 0, float z = 0, hipSurfaceObject_t surface = 0) {
  static float *seen = managed<float>(1);
  read<<<1, 1>>>(way, texture, surface, {x, y, z}, seen);
  OK(hipDeviceSynchronize());
  return *seen;
}

// Texel (x, y, z) holds x + 4y + 16z.
hipResourceDesc numbered_array(size_t depth, unsigned flags = 0) {
  float texels[6 * 16];
  for (int i = 0; i < 6 * 16; i++) texels[i] = i;
  hipResourceDesc resource{hipResourceTypeArray};
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  OK(hipMalloc3DArray(&resource.res.array.array, &format, {4, 4, depth}, flags));
  hipMemcpy3DParms copy{nullptr, {}, {texels, 16, 4, 4}, resource.res.array.array, {}, {}, {4, 4, depth ? depth : 1},
                        hipMemcpyHostToDevice};
  OK(hipMemcpy3D(&copy));
  return resource;
}

hipTextureObject_t texture_of(hipResourceDesc resource, hipTextureFilterMode filter = hipFilterModePoint,
                              hipTextureAddressMode mode = hipAddressModeClamp, bool is_normalised = false,
                              hipTextureReadMode read_mode = hipReadModeElementType) {
  hipTextureDesc sampling{{mode, mode, mode}, filter, read_mode};
  sampling.normalizedCoords = is_normalised;
  hipTextureObject_t texture;
  OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void filters_and_address_modes() {
  hipResourceDesc square = numbered_array(0);
  EXPECT(value_at(flat, texture_of(square), 1.9f, 2) == 9);
  EXPECT(value_at(flat, texture_of(square), -3, 9) == 12);
  hipTextureObject_t linear = texture_of(square, hipFilterModeLinear);
  EXPECT(value_at(flat, linear, 1, 1) == 2.5f);
  EXPECT(value_at(flat, linear, .8f, .5f) == 77 / 256.f);
  EXPECT(value_at(flat, texture_of(square, hipFilterModePoint, hipAddressModeWrap, true), -.1f, 1.3f) == 7);
  EXPECT(value_at(flat, texture_of(square, hipFilterModePoint, hipAddressModeMirror, true), -.3f, 1.1f) == 13);
  EXPECT(value_at(flat, texture_of(square, hipFilterModePoint, hipAddressModeWrap), 5, 0) == 3);
  EXPECT(value_at(flat, texture_of(square, hipFilterModeLinear, hipAddressModeBorder), 4, .5f) == 1.5f);
}

void shapes() {
  EXPECT(value_at(layered, texture_of(numbered_array(3, hipArrayLayered), hipFilterModeLinear), 1, .5f, 2) == 32.5f);
  EXPECT(value_at(solid, texture_of(numbered_array(3), hipFilterModeLinear), .5f, .5f, 1) == 8);
  hipTextureObject_t faces = texture_of(numbered_array(6, hipArrayCubemap));
  EXPECT(value_at(cube, faces, 1, .9f, .9f) == 0 && value_at(cube, faces, -.9f, -.9f, -1) == 95);

  hipResourceDesc square = numbered_array(0, hipArraySurfaceLoadStore);
  hipSurfaceObject_t surface;
  float written;
  OK(hipCreateSurfaceObject(&surface, &square));
  EXPECT(value_at(through_surface, nullptr, 3, 1, -1, surface) == 7);
  OK(hipMemcpy2DFromArray(&written, 4, square.res.array.array, 12, 1, 4, 1, hipMemcpyDeviceToHost));
  EXPECT(written == -1);
}

void linear_memory() {
  short *pairs = managed<short>(1024);
  pairs[3] = -7;
  pairs[128] = 32767;
  hipResourceDesc resource{hipResourceTypeLinear};
  resource.res.linear = {pairs, hipCreateChannelDesc<short2>(), 8};
  EXPECT(value_at(fetch, texture_of(resource), 1) == -7 && value_at(fetch, texture_of(resource), 2) == 0);

  resource.resType = hipResourceTypePitch2D;
  resource.res.pitch2D = {pairs, hipCreateChannelDesc<short>(), 8, 2, 256};
  hipTextureObject_t texture =
      texture_of(resource, hipFilterModePoint, hipAddressModeClamp, false, hipReadModeNormalizedFloat);
  EXPECT(value_at(flat, texture, 0, 1) == 1);
  hipTextureDesc sampling{};
  resource.res.pitch2D.pitchInBytes = 32;  // enough for CUDA
  EXPECT(hipCreateTextureObject(&texture, &resource, &sampling, nullptr) == hipErrorInvalidValue);

  float *floats = managed<float>(8);
  floats[5] = 2.5f;
  size_t offset;
  OK(hipBindTexture(&offset, reference, floats + 2));
  EXPECT(offset == 8 && value_at(by_reference, nullptr, 3 + offset / 4) == 2.5f);
  OK(hipUnbindTexture(reference));
}

int main() {
  filters_and_address_modes();
  shapes();
  linear_memory();
  puts("done");
}
