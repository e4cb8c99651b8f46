// Allocating and freeing on the program's behalf.
#pragma once

#include "../core/memory.h"
#include "call.h"

namespace hipwb::api {

// Null for no bytes.
void *allocate_memory(size_t size, MemoryKind, unsigned flags = 0);
void free_memory(void *pointer, bool as_pinned);
void release_program_memory();

// What pools.cpp and advice.cpp keep about an allocation.
bool is_graph_memory(const void *pointer);
void return_to_pool(const Allocation &);
void forget_advice(const Allocation &);

}  // namespace hipwb::api
