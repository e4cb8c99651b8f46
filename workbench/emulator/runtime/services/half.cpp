// The real library gives these to host code that uses _Float16.
#include "half.h"

#include "../abi.h"

HIPWB_SERVICE float __gnu_h2f_ieee(uint16_t half) { return hipwb::services::half_to_float(half); }
HIPWB_SERVICE uint16_t __gnu_f2h_ieee(float value) { return hipwb::services::float_to_half(value); }
