// The texels and the coordinates have few bits, so that filtering is exact.
#include <cuda_runtime.h>

#include "../programs/report.h"

struct Textures {
  cudaTextureObject_t of_rows[8], of_bytes, of_line, of_pitch, of_volume, of_layers;
};

__global__ void fetch(Report *report, Textures all) {
  const int t = threadIdx.x;
  const float x = (t % 16 * 7 - 30) / 32.f, y = (t / 16 * 5 - 9) / 16.f;
  KEEP(tex2D<float>(all.of_rows[0], x, y)), KEEP(tex2D<float>(all.of_rows[1], x, y));
  KEEP(tex2D<float>(all.of_rows[2], x, y)), KEEP(tex2D<float>(all.of_rows[3], x, y));
  KEEP(tex2D<float>(all.of_rows[4], x, y)), KEEP(tex2D<float>(all.of_rows[5], x, y));
  KEEP(tex2D<float>(all.of_rows[6], x, y)), KEEP(tex2D<float>(all.of_rows[7], x, y));
  const float4 colour = tex2D<float4>(all.of_bytes, 8 * x, 4 * y);
  KEEP(int(colour.x * 255 + 0.5f) + 256 * int(colour.w * 255 + 0.5f));
  KEEP(tex1Dfetch<int2>(all.of_line, t - 3).y);
  KEEP(tex2D<short>(all.of_pitch, 8 * x, 4 * y));
  KEEP(tex3D<float>(all.of_volume, t % 9 / 2.f, t % 7 / 2.f, t % 5 / 2.f));
  KEEP(tex2DLayered<float>(all.of_layers, 4 * x, 4 * y, t % 2));
}

cudaTextureObject_t texture_over(cudaResourceDesc resource, int address, bool is_linear, bool is_normalised, bool scales = false) {
  cudaTextureDesc reading = {};
  for (auto &mode : reading.addressMode) mode = cudaTextureAddressMode(address);
  reading.filterMode = is_linear ? cudaFilterModeLinear : cudaFilterModePoint;
  reading.readMode = scales ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  reading.normalizedCoords = is_normalised;
  cudaTextureObject_t made = 0;
  if (cudaCreateTextureObject(&made, &resource, &reading, nullptr)) puts("no texture");
  return made;
}

template <class T> cudaResourceDesc array_of(void *texels, size_t width, size_t height, size_t depth, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels, width * sizeof(T), width, height);
  copy.extent = make_cudaExtent(width, height, depth), copy.kind = cudaMemcpyHostToDevice;
  if (depth ? cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, flags) || cudaMemcpy3D(&copy)
            : cudaMallocArray(&copy.dstArray, &format, width, height) ||
                  cudaMemcpy2DToArray(copy.dstArray, 0, 0, texels, copy.srcPtr.pitch, copy.srcPtr.pitch, height, copy.kind))
    puts("no array");
  resource.res.array.array = copy.dstArray;
  return resource;
}

int main() {
  Report *report = new_report();
  float reals[32];
  unsigned words[128], *on_device;
  for (unsigned at = 0; at < 128; at++) words[at] = at * 2654435761u, reals[at % 32] = words[at] >> 26;
  if (cudaMalloc(&on_device, sizeof words) || cudaMemcpy(on_device, words, sizeof words, cudaMemcpyHostToDevice)) return 2;

  Textures all;
  for (int way = 0; way < 8; way++) all.of_rows[way] = texture_over(array_of<float>(reals, 8, 4, 0), way % 4, way / 4, true);
  all.of_bytes = texture_over(array_of<uchar4>(words, 8, 4, 0), cudaAddressModeWrap, false, false, true);
  all.of_volume = texture_over(array_of<float>(reals, 4, 4, 2), cudaAddressModeClamp, true, false);
  all.of_layers = texture_over(array_of<float>(reals, 4, 4, 2, cudaArrayLayered), cudaAddressModeClamp, false, false);
  cudaResourceDesc line = {}, rows = {};
  line.resType = cudaResourceTypeLinear, rows.resType = cudaResourceTypePitch2D;
  line.res.linear = {on_device, cudaCreateChannelDesc<int2>(), sizeof words};
  rows.res.pitch2D = {on_device, cudaCreateChannelDesc<short>(), 9, 4, 32};
  all.of_line = texture_over(line, cudaAddressModeClamp, false, false);
  all.of_pitch = texture_over(rows, cudaAddressModeBorder, false, false);
  fetch<<<1, 128>>>(report, all);
  return print(report) || cudaDestroyTextureObject(all.of_line);
}
