// What a run hands to the workbench, and asks of it. Through files, which are all that the two sides of a launcher share.
#pragma once

#include <string>
#include <string_view>

namespace hipwb {

// `path` is within the run's folder.
void publish(const std::string &path, std::string_view content);

// The path of a kernel's library, or with no kernel that of the variables; nothing where there is no such kernel.
// What is not modelled stops the run.
std::string ask_workbench(const std::string &code_object, const std::string &kernel);

}  // namespace hipwb
