// The kernels and variables that a program's constructors register, by the host's address for each.
#pragma once

#include "../core/module.h"

struct ihipModuleSymbol_t {
  hipwb::Kernel *kernel;
};

namespace hipwb::api {

// Also for a hipFunction_t.
Kernel &kernel_of(const void *host_function);
Variable variable_of(const void *symbol);

}  // namespace hipwb::api
