#include "device.h"

#include <string_view>

#include "settings.h"

namespace hipwb {
namespace {

constexpr size_t kib = 1024, gib = kib * kib * kib;

constexpr Device h100{"sm_90", "Model of an NVIDIA H100", 9, 0, 132, 2048, 48 * kib, 227 * kib, 80 * gib, 32, true};

// A target gets the first whose name it begins with.
constexpr Device amd_devices[] = {
    {"gfx908", "Model of an AMD Instinct MI100", 9, 0, 120, 2560, 64 * kib, 64 * kib, 32 * gib, 256, true},
    {"gfx90a", "Model of an AMD Instinct MI210", 9, 0, 104, 2048, 64 * kib, 64 * kib, 64 * gib, 256, true},
    {"gfx94", "Model of an AMD Instinct MI300X", 9, 4, 304, 2048, 64 * kib, 64 * kib, 192 * gib, 256, false},
    {"gfx95", "Model of an AMD Instinct MI350X", 9, 5, 256, 2048, 160 * kib, 160 * kib, 288 * gib, 256, false},
    {"gfx10", "Model of an AMD Radeon PRO W6800", 10, 3, 30, 2048, 64 * kib, 64 * kib, 32 * gib, 256, true},
    {"gfx11", "Model of an AMD Radeon RX 7900 XTX", 11, 0, 48, 2048, 64 * kib, 64 * kib, 24 * gib, 256, true},
    {"gfx12", "Model of an AMD Radeon RX 9070 XT", 12, 0, 32, 2048, 64 * kib, 64 * kib, 16 * gib, 256, true},
    {"", "Model of an AMD Instinct MI50", 9, 0, 60, 2560, 64 * kib, 64 * kib, 16 * gib, 256, true},
};

Device device_for(const std::string &target) {
  const Device *match = amd_devices;
  while (target.rfind(match->target, 0) != 0) ++match;
  Device found = *match;
  found.target = target.c_str();
  return found;
}

Device chosen_device() {
  const Settings &run = settings();
  const Device own = run.is_cuda ? h100 : device_for(run.target);
  const Device sized = run.sized_like.empty() ? own : device_for(run.sized_like);
  Device chosen = run.described_like.empty() ? own : device_for(run.described_like);
  chosen.multiprocessors = sized.multiprocessors;
  chosen.threads_per_multiprocessor = sized.threads_per_multiprocessor;
  chosen.shared_bytes_per_multiprocessor = sized.opt_in_shared_bytes;
  chosen.memory_bytes = sized.memory_bytes;
  chosen.has_textures = own.has_textures;
  return chosen;
}

}  // namespace

const Device &device() {
  static const Device chosen = chosen_device();
  return chosen;
}

}  // namespace hipwb
