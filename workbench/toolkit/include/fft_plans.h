// Makes cufftHandle the int that it is in CUDA, for the AMD build. hipFFT's is a pointer, so a table keeps those.
#pragma once

#if __has_include(<hipfft/hipfft.h>)
#include <hipfft/hipfft.h>
#include <hipfft/hipfftXt.h>
#include <stdio.h>
#include <stdlib.h>

// They are weak, so that all of a program's files share them. The number 0 is no plan.
enum { hip_compat_max_plans = 1 << 16 };
__attribute__((weak, visibility("default"))) hipfftHandle hip_compat_plans[hip_compat_max_plans];
__attribute__((weak, visibility("default"))) char hip_compat_is_plan[hip_compat_max_plans];

static inline hipfftHandle *hip_compat_new_plan(int *number) {
  for (*number = 1; *number < hip_compat_max_plans; ++*number) {
    if (!__atomic_exchange_n(&hip_compat_is_plan[*number], 1, __ATOMIC_ACQUIRE)) return &hip_compat_plans[*number];
  }
  fputs("too many FFT plans exist at once\n", stderr);
  abort();
}

static inline hipfftHandle hip_compat_plan(unsigned number) { return hip_compat_plans[number < hip_compat_max_plans ? number : 0]; }

static inline hipfftResult hip_compat_destroy_plan(int number) {
  const hipfftHandle plan = hip_compat_plan(number);
  if (!plan) return HIPFFT_INVALID_PLAN;
  hip_compat_plans[number] = NULL;
  __atomic_store_n(&hip_compat_is_plan[number], 0, __ATOMIC_RELEASE);
  return hipfftDestroy(plan);
}

#define hipfftHandle int
#define hipfftDestroy hip_compat_destroy_plan
#define hipfftCreate(plan) hipfftCreate(hip_compat_new_plan(plan))
#define hipfftPlan1d(plan, ...) hipfftPlan1d(hip_compat_new_plan(plan), __VA_ARGS__)
#define hipfftPlan2d(plan, ...) hipfftPlan2d(hip_compat_new_plan(plan), __VA_ARGS__)
#define hipfftPlan3d(plan, ...) hipfftPlan3d(hip_compat_new_plan(plan), __VA_ARGS__)
#define hipfftPlanMany(plan, ...) hipfftPlanMany(hip_compat_new_plan(plan), __VA_ARGS__)
#define hipfftMakePlan1d(plan, ...) hipfftMakePlan1d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftMakePlan2d(plan, ...) hipfftMakePlan2d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftMakePlan3d(plan, ...) hipfftMakePlan3d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftMakePlanMany(plan, ...) hipfftMakePlanMany(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftMakePlanMany64(plan, ...) hipfftMakePlanMany64(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSize(plan, ...) hipfftGetSize(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSize1d(plan, ...) hipfftGetSize1d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSize2d(plan, ...) hipfftGetSize2d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSize3d(plan, ...) hipfftGetSize3d(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSizeMany(plan, ...) hipfftGetSizeMany(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftGetSizeMany64(plan, ...) hipfftGetSizeMany64(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftSetAutoAllocation(plan, ...) hipfftSetAutoAllocation(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftSetWorkArea(plan, ...) hipfftSetWorkArea(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftSetStream(plan, ...) hipfftSetStream(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecC2C(plan, ...) hipfftExecC2C(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecR2C(plan, ...) hipfftExecR2C(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecC2R(plan, ...) hipfftExecC2R(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecZ2Z(plan, ...) hipfftExecZ2Z(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecD2Z(plan, ...) hipfftExecD2Z(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftExecZ2D(plan, ...) hipfftExecZ2D(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtSetCallback(plan, ...) hipfftXtSetCallback(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtClearCallback(plan, ...) hipfftXtClearCallback(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtSetCallbackSharedSize(plan, ...) hipfftXtSetCallbackSharedSize(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtMakePlanMany(plan, ...) hipfftXtMakePlanMany(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtGetSizeMany(plan, ...) hipfftXtGetSizeMany(hip_compat_plan(plan), __VA_ARGS__)
#define hipfftXtExec(plan, ...) hipfftXtExec(hip_compat_plan(plan), __VA_ARGS__)
#endif
