// Makes cufftHandle the int that it is in CUDA, for the AMD build. hipFFT's is a pointer, so a table keeps those.
#pragma once

#if __has_include(<hipfft/hipfft.h>)
#include <hipfft/hipfft.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <hipfft/hipfftXt.h>  // it must not see the macros below
#endif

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

#ifdef __cplusplus
// These are functions, since wrappers for several precisions take their addresses.
extern "C++" {
template <class Function, Function> struct hip_compat_Numbered;
template <class... Rest, hipfftResult (*kCall)(hipfftHandle, Rest...)>
struct hip_compat_Numbered<hipfftResult (*)(hipfftHandle, Rest...), kCall> {
  static hipfftResult call(int number, Rest... rest) { return kCall(hip_compat_plan(number), rest...); }
};
template <class... Rest, hipfftResult (*kCall)(hipfftHandle *, Rest...)>
struct hip_compat_Numbered<hipfftResult (*)(hipfftHandle *, Rest...), kCall> {
  static hipfftResult call(int *number, Rest... rest) { return kCall(hip_compat_new_plan(number), rest...); }
};
}
#define HIP_COMPAT_TAKES_PLAN(name) (hip_compat_Numbered<decltype(&name), &name>::call)
#define HIP_COMPAT_MAKES_PLAN HIP_COMPAT_TAKES_PLAN
#else
#define HIP_COMPAT_WITH_PLAN(number, ...) (hip_compat_plan(number), __VA_ARGS__)
#define HIP_COMPAT_WITH_NEW_PLAN(number, ...) (hip_compat_new_plan(number), ##__VA_ARGS__)
#define HIP_COMPAT_TAKES_PLAN(name) name HIP_COMPAT_WITH_PLAN
#define HIP_COMPAT_MAKES_PLAN(name) name HIP_COMPAT_WITH_NEW_PLAN
#endif

#define hipfftHandle int
#define hipfftDestroy hip_compat_destroy_plan
#define hipfftCreate HIP_COMPAT_MAKES_PLAN(hipfftCreate)
#define hipfftPlan1d HIP_COMPAT_MAKES_PLAN(hipfftPlan1d)
#define hipfftPlan2d HIP_COMPAT_MAKES_PLAN(hipfftPlan2d)
#define hipfftPlan3d HIP_COMPAT_MAKES_PLAN(hipfftPlan3d)
#define hipfftPlanMany HIP_COMPAT_MAKES_PLAN(hipfftPlanMany)
#define hipfftMakePlan1d HIP_COMPAT_TAKES_PLAN(hipfftMakePlan1d)
#define hipfftMakePlan2d HIP_COMPAT_TAKES_PLAN(hipfftMakePlan2d)
#define hipfftMakePlan3d HIP_COMPAT_TAKES_PLAN(hipfftMakePlan3d)
#define hipfftMakePlanMany HIP_COMPAT_TAKES_PLAN(hipfftMakePlanMany)
#define hipfftMakePlanMany64 HIP_COMPAT_TAKES_PLAN(hipfftMakePlanMany64)
#define hipfftGetSize HIP_COMPAT_TAKES_PLAN(hipfftGetSize)
#define hipfftGetSize1d HIP_COMPAT_TAKES_PLAN(hipfftGetSize1d)
#define hipfftGetSize2d HIP_COMPAT_TAKES_PLAN(hipfftGetSize2d)
#define hipfftGetSize3d HIP_COMPAT_TAKES_PLAN(hipfftGetSize3d)
#define hipfftGetSizeMany HIP_COMPAT_TAKES_PLAN(hipfftGetSizeMany)
#define hipfftGetSizeMany64 HIP_COMPAT_TAKES_PLAN(hipfftGetSizeMany64)
#define hipfftSetAutoAllocation HIP_COMPAT_TAKES_PLAN(hipfftSetAutoAllocation)
#define hipfftSetWorkArea HIP_COMPAT_TAKES_PLAN(hipfftSetWorkArea)
#define hipfftSetStream HIP_COMPAT_TAKES_PLAN(hipfftSetStream)
#define hipfftExecC2C HIP_COMPAT_TAKES_PLAN(hipfftExecC2C)
#define hipfftExecR2C HIP_COMPAT_TAKES_PLAN(hipfftExecR2C)
#define hipfftExecC2R HIP_COMPAT_TAKES_PLAN(hipfftExecC2R)
#define hipfftExecZ2Z HIP_COMPAT_TAKES_PLAN(hipfftExecZ2Z)
#define hipfftExecD2Z HIP_COMPAT_TAKES_PLAN(hipfftExecD2Z)
#define hipfftExecZ2D HIP_COMPAT_TAKES_PLAN(hipfftExecZ2D)
#define hipfftXtSetCallback HIP_COMPAT_TAKES_PLAN(hipfftXtSetCallback)
#define hipfftXtClearCallback HIP_COMPAT_TAKES_PLAN(hipfftXtClearCallback)
#define hipfftXtSetCallbackSharedSize HIP_COMPAT_TAKES_PLAN(hipfftXtSetCallbackSharedSize)
#define hipfftXtMakePlanMany HIP_COMPAT_TAKES_PLAN(hipfftXtMakePlanMany)
#define hipfftXtGetSizeMany HIP_COMPAT_TAKES_PLAN(hipfftXtGetSizeMany)
#define hipfftXtExec HIP_COMPAT_TAKES_PLAN(hipfftXtExec)
#define hipfftXtSetGPUs HIP_COMPAT_TAKES_PLAN(hipfftXtSetGPUs)
#define hipfftXtMalloc HIP_COMPAT_TAKES_PLAN(hipfftXtMalloc)
#define hipfftXtMemcpy HIP_COMPAT_TAKES_PLAN(hipfftXtMemcpy)
#define hipfftXtExecDescriptor HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptor)
#define hipfftXtExecDescriptorC2C HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorC2C)
#define hipfftXtExecDescriptorR2C HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorR2C)
#define hipfftXtExecDescriptorC2R HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorC2R)
#define hipfftXtExecDescriptorZ2Z HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorZ2Z)
#define hipfftXtExecDescriptorD2Z HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorD2Z)
#define hipfftXtExecDescriptorZ2D HIP_COMPAT_TAKES_PLAN(hipfftXtExecDescriptorZ2D)
#endif
