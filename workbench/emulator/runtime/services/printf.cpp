// A printf arrives in pieces: its format, then its arguments, each widened to 64 bits or as a string.
#include "printf.h"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "../abi.h"
#include "../core/events.h"
#include "../core/settings.h"
#include "half.h"

namespace hipwb::services {
namespace {

struct PrintedValue {
  uint64_t bits;  // for a string, its address
  std::string text;
};

struct Message {
  FILE *stream;
  std::vector<PrintedValue> values;  // the format comes first
};

// No other thread of the GPU runs on this one between a printf's pieces.
thread_local Message *open_message = nullptr;
std::atomic<bool> has_assertion_failed{false};

template <class Value>
std::string formatted(const std::string &conversion, Value value) {
  int size = snprintf(nullptr, 0, conversion.c_str(), value);
  std::string text(size > 0 ? size : 0, 0);
  snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// `start` is the conversion up to its length modifier.
std::string converted(const std::string &start, const std::string &length, char letter, const PrintedValue &value) {
  if (strchr("aAeEfFgG", letter)) return formatted(start + letter, bit_cast<double>(value.bits));
  if (letter == 's') return formatted(start + letter, value.bits ? value.text.c_str() : "(null)");
  if (letter == 'p') return formatted(start + letter, reinterpret_cast<void *>(value.bits));
  if (letter == 'c') return formatted(start + letter, int(value.bits));
  if (length.empty() || length[0] == 'h') return formatted(start + length + letter, int(value.bits));
  return formatted(start + "ll" + letter, static_cast<long long>(value.bits));
}

std::string text_of(const std::vector<PrintedValue> &values) {
  std::string text;
  size_t next = 1;
  const char *at = values[0].text.c_str();
  while (const char *percent = strchr(at, '%')) {
    text.append(at, percent);
    std::string start = "%";
    for (at = percent + 1; *at && strchr("-+ #0123456789.*", *at); at++)
      start += *at == '*' && next < values.size() ? std::to_string(int(values[next++].bits)) : std::string(1, *at);
    std::string length(at, strspn(at, "hlLjzt"));
    at += length.size();
    char letter = *at;
    at += letter != 0;
    if (letter == '%')
      text += '%';
    else if (letter && strchr("diouxXaAeEfFgGcsp", letter) && next < values.size())
      text += converted(start, length, letter, values[next++]);
    else
      text.append(percent, at);
  }
  return text + at;
}

uint64_t begin_message(FILE *stream) {
  open_message = new Message{stream, {}};
  return 0;
}

// After the last piece this is printf's result: in HIP the characters, and in CUDA the arguments.
uint64_t end_piece(bool is_last) {
  if (!is_last) return 0;
  std::string text = text_of(open_message->values);
  note_device_text(text);
  fwrite(text.data(), 1, text.size(), open_message->stream);
  uint64_t result = settings().is_cuda ? open_message->values.size() - 1 : text.size();
  delete open_message;
  return result;
}

}  // namespace

bool take_assertion_failure() { return has_assertion_failed.exchange(false); }

HIPWB_SERVICE uint64_t hipwb_printf_begin(Caller, uint64_t) { return begin_message(stdout); }
HIPWB_SERVICE uint64_t hipwb_fprintf_stdout_begin(Caller) { return begin_message(stdout); }

// Only assert writes there.
HIPWB_SERVICE uint64_t hipwb_fprintf_stderr_begin(Caller) {
  has_assertion_failed = true;
  return begin_message(stderr);
}

HIPWB_SERVICE uint64_t hipwb_printf_append_string_n(Caller, uint64_t, const char *text, uint64_t size,
                                                    uint32_t is_last) {
  std::string copy = text ? std::string(text, strnlen(text, size)) : "";
  open_message->values.push_back({reinterpret_cast<uint64_t>(text), std::move(copy)});
  return end_piece(is_last);
}

HIPWB_SERVICE uint64_t hipwb_printf_append_args(Caller, uint64_t, uint32_t count, uint64_t a, uint64_t b, uint64_t c,
                                                uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint32_t is_last) {
  const uint64_t values[] = {a, b, c, d, e, f, g};
  for (uint32_t i = 0; i < count; i++) open_message->values.push_back({values[i], {}});
  return end_piece(is_last);
}

HIPWB_SERVICE decltype(hipwb_printf_append_string_n) hipwb_fprintf_append_string_n
    __attribute__((alias("hipwb_printf_append_string_n")));
HIPWB_SERVICE decltype(hipwb_printf_append_args) hipwb_fprintf_append_args
    __attribute__((alias("hipwb_printf_append_args")));

}  // namespace hipwb::services
