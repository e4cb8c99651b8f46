#pragma once

#include <hipcub/hipcub.hpp>
#include <cub/device/device_select.hpp>

// Copies the first of each run of equal codes to `distinct`, and their number to `found`.
inline hipError_t keep_distinct(const int *codes, int count, int *distinct, int *found) {
  size_t bytes = 0;
  void *room = nullptr;
  hipError_t status = cub::DeviceSelect::Unique(room, bytes, codes, distinct, found, count);
  if (status == hipSuccess) status = hipMalloc(&room, bytes);
  if (status == hipSuccess) status = cub::DeviceSelect::Unique(room, bytes, codes, distinct, found, count);
  return status == hipSuccess ? hipFree(room) : status;
}
