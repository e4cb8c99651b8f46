#include "handles.h"

#include <map>

namespace hipwb::api {
namespace {

struct Enrolment {
  std::shared_ptr<void> object;
  const std::type_info *type;
};
using Enrolments = std::map<const void *, Enrolment>;

}  // namespace

void enrol(std::shared_ptr<void> object, const std::type_info &type) {
  const void *handle = object.get();
  lasting<Enrolments>()[handle] = {std::move(object), &type};
}

const std::shared_ptr<void> *enrolled(const void *handle, const std::type_info &type) {
  auto found = lasting<Enrolments>().find(handle);
  return found != lasting<Enrolments>().end() && *found->second.type == type ? &found->second.object : nullptr;
}

// The object dies after it has left the map, so its destructor may retire others.
void retire(const void *handle) { lasting<Enrolments>().extract(handle); }

}  // namespace hipwb::api
