// Tells the workbench what happens, in a file for each process, with one JSON object a line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "../abi.h"

namespace hipwb {

// The program's calls that have led here, or to the instruction that a signal has interrupted.
class HostStack {
 public:
  HostStack() = default;  // an empty one
  explicit HostStack(void *interrupted);
  std::string text() const;
  uint64_t digest() const;

 private:
  static constexpr int max_frames = 24;
  void *addresses_[max_frames];
  int count_ = 0;
};

// Straight from the system, since the program's own clock must not notice.
uint64_t real_nanoseconds();

// Usage: Event("launch").with("kernel", name).write();
class Event {
 public:
  explicit Event(std::string_view kind);
  Event &with(std::string_view key, std::string_view text);
  Event &with(std::string_view key, uint64_t number);
  Event &at(Caller);    // the kernel, the site, the block and the thread
  Event &at_host_call(void *interrupted = nullptr);  // the stack of the program's call, or of its crash
  void write();
  [[noreturn]] void write_and_stop();  // the process ends, with what it has printed so far

 private:
  std::string text_;
};

// Ends the run as "could not tell". `what` completes "… cannot be emulated", such as "hipIpcGetMemHandle".
[[noreturn]] void not_modelled(std::string_view what);
[[noreturn]] void not_modelled(Caller, std::string_view what);

// The device would refuse the program's call, which goes on with an error that it may well ignore.
void report_refusal(std::string_view call, std::string_view reason);

// What kernels print reaches the host too. It is reported after each launch.
void note_device_text(std::string_view text);
void report_device_text();

// The host is about to see this device memory. `rows` of `width` bytes lie `pitch` bytes apart.
void report_copy_to_host(const void *source, size_t width, size_t rows = 1, size_t pitch = 0);

}  // namespace hipwb
