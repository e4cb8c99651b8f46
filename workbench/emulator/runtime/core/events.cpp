#include "events.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>

#include "digest.h"
#include "process_file.h"
#include "resident_block.h"

namespace hipwb {
namespace {

constexpr uint64_t max_refusals = 100;

ProcessFile event_file(".events");

// The workbench reads the file as Latin-1, so that any byte survives.
void append_quoted(std::string &to, std::string_view text) {
  to += '"';
  for (unsigned char each : text) {
    char escaped[8];
    if (each < ' ' || each == '"' || each == '\\') {
      to.append(escaped, snprintf(escaped, sizeof escaped, "\\u%04x", each));
    } else {
      to += each;
    }
  }
  to += '"';
}

// As llvm-symbolizer reads it. Empty for the runtime's own frames.
std::string frame_at(void *return_address) {
  Dl_info info, own;
  link_map *object;
  if (!dladdr1(return_address, &info, reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP)) return "";
  if (dladdr(&event_file, &own) && own.dli_fbase == info.dli_fbase) return "";
  char *path = realpath(*object->l_name ? object->l_name : "/proc/self/exe", nullptr);
  if (!path) path = realpath(reinterpret_cast<const char *>(getauxval(AT_EXECFN)), nullptr);  // a chroot may lack /proc
  if (!path) return "";
  const uintptr_t call = reinterpret_cast<uintptr_t>(return_address) - object->l_addr - 1;
  std::string frame = '"' + std::string(path) + "\" " + std::to_string(call) + '\n';
  free(path);
  return frame;
}

}  // namespace

HostStack::HostStack(void *interrupted) : count_(backtrace(addresses_, max_frames)) {
  // Unlike the others, that address is not the one behind a call.
  std::replace(addresses_, addresses_ + count_, interrupted, static_cast<void *>(static_cast<char *>(interrupted) + 1));
}

std::string HostStack::text() const {
  std::string stack;
  for (int frame = 0; frame < count_; ++frame) stack += frame_at(addresses_[frame]);
  return stack;
}

uint64_t HostStack::digest() const { return hipwb::digest(addresses_, count_ * sizeof *addresses_); }

uint64_t real_nanoseconds() {
  timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

Event::Event(std::string_view kind) : text_("{\"event\":") {
  append_quoted(text_, kind);
  with("time", real_nanoseconds());
}

Event &Event::with(std::string_view key, std::string_view text) {
  append_quoted(text_ += ',', key);
  append_quoted(text_ += ':', text);
  return *this;
}

Event &Event::with(std::string_view key, uint64_t number) {
  append_quoted(text_ += ',', key);
  text_ += ':' + std::to_string(number);
  return *this;
}

Event &Event::at(Caller caller) {
  const auto &block = *static_cast<ResidentBlock *>(caller.block);
  with("library", block.launch().kernel.library).with("site", caller.site).with("call_site", block.call_site);
  return with("block", block.number()).with("thread", caller.thread);
}

Event &Event::at_host_call(void *interrupted) { return with("stack", HostStack(interrupted).text()); }

void Event::write() {
  text_ += "}\n";
  event_file.append(text_.data(), text_.size());
}

void Event::write_and_stop() {
  with("stops", 1).write();
  fflush(nullptr);
  _exit(stopped_status);
}

void not_modelled(std::string_view what) { Event("not-modelled").with("what", what).at_host_call().write_and_stop(); }

void not_modelled(Caller caller, std::string_view what) {
  Event("not-modelled").with("what", what).at(caller).write_and_stop();
}

void report_refusal(std::string_view call, std::string_view reason) {
  static std::atomic<uint64_t> count;
  if (++count <= max_refusals) Event("refusal").with("call", call).with("reason", reason).at_host_call().write();
}

}  // namespace hipwb

// The generated stubs for the rest of a library's functions call this.
HIPWB_SERVICE void hipwb_missing_function(const char *name) { hipwb::not_modelled(name); }
