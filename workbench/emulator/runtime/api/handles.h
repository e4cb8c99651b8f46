// The objects that the program holds by handle. A handle is its object's address, and is looked up before any use.
#pragma once

#include <memory>
#include <typeinfo>

#include "call.h"

namespace hipwb::api {

void enrol(std::shared_ptr<void> object, const std::type_info &);
const std::shared_ptr<void> *enrolled(const void *handle, const std::type_info &);
// The handle is dead from now on. The object lasts while another one shares it.
void retire(const void *handle);

template <class Object>
Object *create(Object object) {
  auto *created = new Object(std::move(object));
  enrol(std::shared_ptr<void>(created, +[](void *it) { delete static_cast<Object *>(it); }), typeid(Object));
  return created;
}

template <class Object>
bool is_live(const Object *handle) {
  return enrolled(handle, typeid(Object));
}

template <class Object>
Object &live(Object *handle, hipError_t error = hipErrorInvalidValue) {
  require(is_live(handle), error);
  return *handle;
}

template <class Object>
std::shared_ptr<Object> share(Object *handle, hipError_t error = hipErrorInvalidValue) {
  require(is_live(handle), error);
  return {*enrolled(handle, typeid(Object)), handle};
}

}  // namespace hipwb::api
