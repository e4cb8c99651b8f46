// Tells contents apart. It is the same in every process.
#pragma once

#include <cstdint>
#include <string_view>

namespace hipwb {

inline uint64_t digest(const void *start, size_t size, uint64_t so_far = 0) {
  return so_far * 0x9e3779b97f4a7c15 + std::hash<std::string_view>{}({static_cast<const char *>(start), size});
}

}  // namespace hipwb
