// NVRTC's options and its own headers, for hipRTC. They are translated when the program runs, since it may compute them.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hiprtc.h>
#include <stdlib.h>
#include <string.h>

// Whether an option, with one dash or two, is among `names`. One that ends in = takes any value.
static inline int hip_compat_is_option(const char *option, const char *names) {
  size_t length;
  option += strspn(option, "-");
  for (; *names; names += length + (names[length] == ' ')) {
    length = strcspn(names, " ");
    if (names[length - 1] == '=' ? !strncmp(option, names, length - 1) && strspn(option + length - 1, "= ")
                                 : !strncmp(option, names, length) && !option[length])
      return 1;
  }
  return 0;
}

static inline hiprtcResult hip_compat_compile_program(hiprtcProgram program, int count, const char *const *options) {
  static const struct { const char *nvrtc, *hiprtc; int keeps_value; } known[] = {
      {"include-path= I=", "-I", 1},
      {"define-macro=", "-D", 1},
      {"undefine-macro=", "-U", 1},
      {"pre-include= include=", "-include", 1},
      {"disable-warnings", "-w", 0},
      {"device-debug G", "-g", 0},
      {"fmad=false", "-ffp-contract=off", 0},
      {"ftz=true", "-fgpu-flush-denormals-to-zero", 0},
      {"relocatable-device-code=true rdc=true device-c dc", "-fgpu-rdc", 0},
      {"device-as-default-execution-space default-device", "-includehip_compat_default_device.h", 0},
      // hipRTC compiles for the current device. Without the inexact arithmetic, results are only more exact.
      {"gpu-architecture= arch= fmad= ftz= prec-div= prec-sqrt= use_fast_math relocatable-device-code= rdc= device-w dw "
       "generate-line-info lineinfo maxrregcount= dopt= ptxas-options= Xptxas= restrict extra-device-vectorization "
       "builtin-move-forward= builtin-initializer-list= device-int128 minimal split-compile= diag-suppress= diag-warn= "
       "diag-error= Wno-deprecated-gpu-targets", NULL, 0},
  };
  const size_t kinds = sizeof known / sizeof *known;
  const char **translated;
  int given, made = 0;
  hiprtcResult result;
  if (count < 0 || (count && !options)) return HIPRTC_ERROR_INVALID_INPUT;
  if (!(translated = (const char **)calloc(2 * (size_t)count + 3, sizeof *translated))) return HIPRTC_ERROR_OUT_OF_MEMORY;
  translated[made++] = "-std=c++17";  // NVRTC's default
  translated[made++] = "-includehip_compat_built_in.h";
  for (given = 0; given < count; given++) {
    const char *option = options[given];
    size_t kind = strstr(option, "=gfx") ? kinds : 0;
    while (kind < kinds && !hip_compat_is_option(option, known[kind].nvrtc)) kind++;
    if (kind == kinds) translated[made++] = option;  // hipRTC's log names one that it does not know
    else if (known[kind].hiprtc) translated[made++] = known[kind].hiprtc;
    if (kind < kinds && known[kind].keeps_value) translated[made++] = option + strcspn(option, "= ") + 1;
  }
  translated[made++] = "-I.";  // NVRTC looks there too
  result = hiprtcCompileProgram(program, made, translated);
  free(translated);
  return result;
}

// CUDA's headers are empty, since hipRTC declares their contents by itself. The program's own are preferred.
static inline hiprtcResult hip_compat_create_program(hiprtcProgram *program, const char *source, const char *name, int count,
                                                     const char *const *headers, const char *const *header_names) {
  static const char *const added[][2] = {
      {"hip_compat_built_in.h", "typedef long clock_t;\n#ifndef assert\n"
       "#define assert(is) ((is) ? (void)0 : __assert_fail(#is, __FILE__, __LINE__, __PRETTY_FUNCTION__))\n#endif\n"
       "#ifndef NULL\n#define NULL __null\n#endif\n#define __CUDACC_RTC__ 1\n#define __HIP_PLATFORM_AMD__ 1\n"},
      {"hip_compat_default_device.h", "#pragma clang force_cuda_host_device begin\n"},
      {"cuda.h", "\n"},           {"cuda_runtime.h", "\n"},     {"cuda_runtime_api.h", "\n"},
      {"cuda_fp16.h", "\n"},      {"vector_types.h", "\n"},     {"vector_functions.h", "\n"},
      {"device_functions.h", "\n"}, {"device_launch_parameters.h", "\n"}, {"cooperative_groups.h", "\n"},
  };
  const size_t more = sizeof added / sizeof *added;
  const char **texts, **names;
  int all;
  size_t each;
  hiprtcResult result;
  if (count < 0 || (count && !(headers && header_names))) return HIPRTC_ERROR_INVALID_INPUT;
  if (!(texts = (const char **)calloc(2 * ((size_t)count + more), sizeof *texts))) return HIPRTC_ERROR_OUT_OF_MEMORY;
  names = texts + count + more;
  for (all = 0; all < count; all++) texts[all] = headers[all], names[all] = header_names[all];
  for (each = 0; each < more; each++) {
    int own = 0;
    while (own < count && strcmp(names[own], added[each][0])) own++;
    if (own == count) names[all] = added[each][0], texts[all++] = added[each][1];
  }
  result = hiprtcCreateProgram(program, source, name, all, texts, names);
  free(texts);
  return result;
}

#define hiprtcCompileProgram hip_compat_compile_program
#define hiprtcCreateProgram hip_compat_create_program
#endif
