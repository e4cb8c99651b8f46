// Source that the program compiles. The installed hipRTC does it, with what a run's build adds to hipcc's options.
#include <dlfcn.h>

#include <cstring>
#include <vector>

#include "../core/digest.h"
#include "../core/events.h"
#include "../core/requests.h"
#include "../core/settings.h"
#include "call.h"

namespace hipwb::api {
namespace {

// Not hiprtc.h's types, whose const differs between releases.
using Program = void *;
using RtcResult = int;
constexpr RtcResult compilation_error = 6;

template <class Function>
Function *real_hiprtc(Function &, const char *name = __builtin_FUNCTION()) {
  // In Debian's HIP 5 this is libamdhip64 itself, whose calls to itself must not come here.
  static void *library = dlopen(HIPWB_REAL_HIPRTC, RTLD_NOW | RTLD_DEEPBIND);
  void *function = library ? dlsym(library, name) : nullptr;
  if (!function) not_modelled(std::string(name) + ", where hipRTC cannot be loaded,");
  return reinterpret_cast<Function *>(function);
}

bool names_amd_target(const char *option) {
  return strstr(option, "--offload-arch=") == option || strstr(option, "--gpu-architecture=gfx") == option;
}

}  // namespace

#define HIPWB_FORWARDED(Result, name, parameters, ...) \
  HIPWB_API Result name parameters { return real_hiprtc(name)(__VA_ARGS__); }
HIPWB_FORWARDED(const char *, hiprtcGetErrorString, (RtcResult result), result)
HIPWB_FORWARDED(RtcResult, hiprtcVersion, (int *major, int *minor), major, minor)
HIPWB_FORWARDED(RtcResult, hiprtcDestroyProgram, (Program *program), program)
HIPWB_FORWARDED(RtcResult, hiprtcAddNameExpression, (Program program, const char *name), program, name)
HIPWB_FORWARDED(RtcResult, hiprtcGetLoweredName, (Program program, const char *name, const char **lowered), program, name,
                lowered)
HIPWB_FORWARDED(RtcResult, hiprtcGetProgramLogSize, (Program program, size_t *size), program, size)
HIPWB_FORWARDED(RtcResult, hiprtcGetProgramLog, (Program program, char *log), program, log)
HIPWB_FORWARDED(RtcResult, hiprtcGetCodeSize, (Program program, size_t *size), program, size)
HIPWB_FORWARDED(RtcResult, hiprtcGetCode, (Program program, char *code), program, code)

// The source gets a name and is kept under it, so that locating.py can find its lines in the repository.
HIPWB_API RtcResult hiprtcCreateProgram(Program *program, const char *source, const char *name, int header_count,
                                        const char **headers, const char **header_names) {
  std::string named;
  if (source) {
    const std::string file = "hiprtc-source-" + std::to_string(digest(source, strlen(source)));
    publish("code/" + file, source);
    named = "#line 1 \"" + file + "\"\n" + source;
  }
  return real_hiprtc(hiprtcCreateProgram)(program, source ? named.c_str() : nullptr, name, header_count, headers,
                                          header_names);
}

namespace {

std::string first_error_of(Program program) {
  size_t size = 0;
  hiprtcGetProgramLogSize(program, &size);
  std::string log(size + 1, '\0');
  hiprtcGetProgramLog(program, log.data());
  const size_t start = log.find("error: ");
  return start == log.npos ? "no reason is given" : log.substr(start, log.find('\n', start) - start);
}

}  // namespace

HIPWB_API RtcResult hiprtcCompileProgram(Program program, int count, const char **given) {
  const std::string target = "--gpu-architecture=" + settings().target;
  std::vector<const char *> options{target.c_str(), "-Xclang", "-fembed-bitcode=all", "-gline-tables-only", "-w"};
  if (settings().is_cuda) options.push_back("-includehipwb_cuda.h");
  for (int each = 0; given && each < count; ++each) {
    if (!names_amd_target(given[each])) options.push_back(given[each]);
  }
  const RtcResult result = real_hiprtc(hiprtcCompileProgram)(program, options.size(), options.data());
  if (result != compilation_error) return result;
  // NVRTC might take it, and then a port that fails too would pass for the same.
  if (settings().is_cuda) not_modelled("run-time source that hipRTC refuses (" + first_error_of(program) + ")");
  report_refusal("hiprtcCompileProgram", first_error_of(program));
  return result;
}

}  // namespace hipwb::api
