// What each launch has written to global memory, and who wrote it last. It serves to find where two runs part.
#pragma once

#include "module.h"

namespace hipwb {

void finish_trace(const Kernel &);

}  // namespace hipwb
