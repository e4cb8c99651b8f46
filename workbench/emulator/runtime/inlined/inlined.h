// This folder is compiled to IR once, and linked into each kernel. The conventions are those of HIPWB_SERVICE.
#pragma once

#include "../abi.h"

#define HIPWB_INLINED extern "C" __attribute__((always_inline))

// Each kernel's IR defines these as constants.
extern "C" const uint32_t hipwb_lanes, hipwb_unwritten;
