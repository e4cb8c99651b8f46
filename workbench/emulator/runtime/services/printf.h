// printf and assert in kernels.
#pragma once

namespace hipwb::services {

// Whether a kernel has printed a failed assertion since the last call.
bool take_assertion_failure();

}  // namespace hipwb::services
