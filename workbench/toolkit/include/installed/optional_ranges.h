// NVTX 3 is only headers, so a project links no library for it. These calls do nothing unless ROCTX is loaded.
// No port gets this file: it links ROCTX.
#pragma once

#ifndef HIPWB_PARSING
#include <roctracer/roctx.h>

#pragma weak roctxMarkA
#pragma weak roctxRangePushA
#pragma weak roctxRangePop
#pragma weak roctxRangeStartA
#pragma weak roctxRangeStop

static inline void hipwb_mark(const char *text) { if (roctxMarkA) roctxMarkA(text); }
static inline int hipwb_range_push(const char *text) { return roctxRangePushA ? roctxRangePushA(text) : 0; }
static inline int hipwb_range_pop(void) { return roctxRangePop ? roctxRangePop() : 0; }
static inline uint64_t hipwb_range_start(const char *text) { return roctxRangeStartA ? roctxRangeStartA(text) : 0; }
static inline void hipwb_range_stop(uint64_t range) { if (roctxRangeStop) roctxRangeStop(range); }

#define roctxMarkA hipwb_mark
#define roctxRangePushA hipwb_range_push
#define roctxRangePop hipwb_range_pop
#define roctxRangeStartA hipwb_range_start
#define roctxRangeStop hipwb_range_stop
#endif
