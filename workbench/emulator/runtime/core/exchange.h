// What the lanes of a wavefront take from each other in one instruction, as AMD's ISA manuals and PTX's define it.
#pragma once

#include "wavefront.h"

namespace hipwb {

// Sets the `result` of the active lanes from what they have brought to the wait.
void exchange(Block &, uint32_t first_thread, LaneMask active, const Wait &);

}  // namespace hipwb
