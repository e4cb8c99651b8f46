#include <algorithm>
#include <vector>

#include "check.h"
#include "plate.h"

constexpr int SIDE = 256;
constexpr int STEPS = 1000;

static Plate upload(const std::vector<float> &cells) {
  Plate plate{nullptr, SIDE};
  size_t bytes = cells.size() * sizeof(float);
  CHECK(cudaMalloc(&plate.cells, bytes));
  CHECK(cudaMemcpy(plate.cells, cells.data(), bytes, cudaMemcpyHostToDevice));
  return plate;
}

static float mean_of(Plate plate) {
  float *on_device, total;
  CHECK(cudaMalloc(&on_device, sizeof total));
  CHECK(cudaMemset(on_device, 0, sizeof total));
  add_up(plate, on_device);
  CHECK(cudaMemcpy(&total, on_device, sizeof total, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(on_device));
  return total / (SIDE * SIDE);
}

int main() {
  std::vector<float> start(SIDE * SIDE, 0.0f);
  std::fill_n(start.begin(), SIDE, 100.0f);
  Plate now = upload(start), next = upload(start);

  cudaEvent_t began, ended;
  CHECK(cudaEventCreate(&began));
  CHECK(cudaEventCreate(&ended));
  CHECK(cudaEventRecord(began));
  for (int step = 0; step < STEPS; step++) {
    diffuse(now, next);
    std::swap(now, next);
  }
  CHECK(cudaEventRecord(ended));
  CHECK(cudaEventSynchronize(ended));

  float milliseconds;
  CHECK(cudaEventElapsedTime(&milliseconds, began, ended));
  std::printf("mean %.3f degrees after %d steps, %.1f ms\n", mean_of(now), STEPS, milliseconds);
  CHECK(cudaFree(now.cells));
  CHECK(cudaFree(next.cells));
}
