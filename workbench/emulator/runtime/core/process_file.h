// A file in the run's folder that belongs to one process. A forked child starts one of its own.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <string>

#include "settings.h"

namespace hipwb {

class ProcessFile {
 public:
  explicit constexpr ProcessFile(const char *suffix) : suffix_(suffix) {}

  // Returns where in the file the bytes are. They are not buffered, since the program may crash at any time.
  uint64_t append(const void *start, size_t size) {
    std::lock_guard lock(mutex_);
    if (owner_ != getpid()) open_for(getpid());
    const uint64_t offset = lseek(file_, 0, SEEK_END);
    for (const char *rest = static_cast<const char *>(start); size;) {
      const ssize_t written = write(file_, rest, size);
      if (written < 0 && errno != EINTR) give_up();
      if (written > 0) rest += written, size -= written;
    }
    return offset;
  }

 private:
  void open_for(pid_t process) {
    const std::string path = settings().folder + "/processes/" + std::to_string(process) + suffix_;
    file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    owner_ = process;
  }

  // A run that went on unobserved could be taken for one in which nothing happened.
  [[noreturn]] static void give_up() {
    perror("hipwb: the run cannot be recorded");
    _exit(stopped_status);
  }

  const char *suffix_;
  pid_t owner_ = 0;
  int file_ = -1;
  std::mutex mutex_;
};

}  // namespace hipwb
