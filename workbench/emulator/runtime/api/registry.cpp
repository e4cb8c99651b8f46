#include "registry.h"

#include <cstring>

#include "../core/memory.h"
#include "handles.h"

namespace hipwb::api {
namespace {

// As clang lays it out.
struct FatBinaryWrapper {
  uint32_t magic, version;
  const void *image;
};

struct FatBinary {
  Module module;
  bool is_unregistered = false;
};

struct Registration {
  FatBinary *binary;
  const char *name;
  Variable managed;  // which has its memory before the module is loaded
};

struct Registry {
  std::map<const void *, Registration> functions, variables;
};

// A template's instance is registered by each source that uses it, and the first counts. But a library may be loaded
// where a closed one was.
void add_registration(std::map<const void *, Registration> &registrations, const void *address, Registration added) {
  Registration &present = registrations[address];
  if (!present.binary || present.binary->is_unregistered) present = added;
}

void register_variable(FatBinary *binary, const void *symbol, const char *name) {
  with_lock([&] { add_registration(lasting<Registry>().variables, symbol, {binary, name, {}}); });
}

}  // namespace

Kernel &kernel_of(const void *host_function) {
  if (auto *loaded = static_cast<const ihipModuleSymbol_t *>(host_function); is_live(loaded)) return *loaded->kernel;
  auto &functions = lasting<Registry>().functions;
  auto found = functions.find(host_function);
  if (found == functions.end()) refuse(hipErrorInvalidDeviceFunction, "the function is no kernel");
  const Registration &function = found->second;
  Kernel *kernel = function.binary->module.kernel(function.name);
  if (!kernel) refuse(hipErrorInvalidDeviceFunction, std::string("the device's code has no kernel ") + function.name);
  return *kernel;
}

Variable variable_of(const void *symbol) {
  auto &variables = lasting<Registry>().variables;
  auto found = variables.find(symbol);
  if (found == variables.end()) refuse(hipErrorInvalidSymbol, "the symbol is no variable of the device");
  const Registration &registration = found->second;
  if (registration.managed.address) return registration.managed;
  std::optional<Variable> variable = registration.binary->module.variable(registration.name);
  if (!variable) refuse(hipErrorInvalidSymbol, std::string("the device's code has no variable ") + registration.name);
  return *variable;
}

HIPWB_API void *__hipRegisterFatBinary(const void *wrapper) {
  return new FatBinary{Module(static_cast<const FatBinaryWrapper *>(wrapper)->image)};
}

// Its kernels stay, for the destructors that run after this.
HIPWB_API void __hipUnregisterFatBinary(void *binary) {
  with_lock([&] { static_cast<FatBinary *>(binary)->is_unregistered = true; });
}

HIPWB_API void __hipRegisterFunction(void *binary, const void *host_function, char *, const char *name) {
  with_lock([&] {
    add_registration(lasting<Registry>().functions, host_function, {static_cast<FatBinary *>(binary), name, {}});
  });
}

HIPWB_API void __hipRegisterVar(void *binary, void *symbol, char *, const char *name) {
  register_variable(static_cast<FatBinary *>(binary), symbol, name);
}

HIPWB_API void __hipRegisterTexture(void *binary, void *symbol, char *, const char *name) {
  register_variable(static_cast<FatBinary *>(binary), symbol, name);
}

HIPWB_API void __hipRegisterSurface(void *binary, void *symbol, char *, const char *name) {
  register_variable(static_cast<FatBinary *>(binary), symbol, name);
}

// The host and the device each reach a managed variable through a pointer of their own.
HIPWB_API void __hipRegisterManagedVar(void *handle, void **pointer, void *initial, const char *name, size_t size) {
  with_lock([&] {
    auto *binary = static_cast<FatBinary *>(handle);
    if (!allocation_at(*pointer)) {
      *pointer = allocate(size, MemoryKind::managed);
      memcpy(*pointer, initial, size);
    }
    binary->module.point(name, *pointer);
    add_registration(lasting<Registry>().variables, *pointer, {binary, name, {*pointer, size}});
  });
}

HIPWB_API hipError_t hipGetSymbolAddress(void **address, const void *symbol) {
  return serve([&] { given(address) = variable_of(symbol).address; });
}

HIPWB_API hipError_t hipGetSymbolSize(size_t *size, const void *symbol) {
  return serve([&] { given(size) = variable_of(symbol).size; });
}

}  // namespace hipwb::api
