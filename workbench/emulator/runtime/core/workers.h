// The host's threads.
#pragma once

#include <functional>

namespace hipwb {

// Calls `work` here, and on each other core that gets to it before this call has returned. Waits for them all.
void on_all_cores(const std::function<void()> &work);

}  // namespace hipwb
