// What the device says about itself.
#pragma once

#include "call.h"

namespace hipwb::api {

const hipDeviceProp_t &properties();

// What hipDeviceProp_t lacks before HIP 6.
struct FurtherProperties {
  int blocks_per_multiprocessor;
  int reserved_shared_bytes;
  int copy_engines;
  int single_to_double_ratio;
  int texture_layers;
  int layered_texture_width;
  int pitched_texture_height;
  size_t pitch_granularity;  // of hipMallocPitch
};

const FurtherProperties &further_properties();

hipCtx_t only_context();

constexpr hipUUID device_uuid = {{'h', 'i', 'p', 'w', 'b', '-', 'c', 'p', 'u', '-', 'm', 'o', 'd', 'e', 'l', '0'}};

}  // namespace hipwb::api
