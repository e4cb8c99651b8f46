// The clocks of runs that are compared. For the project's own programs, time passes only when they look at it or
// sleep. So every run gets the same seeds and timings, and a loop that runs for some time makes the same trips.
// Threads wait for each other by the kernel's clock, so a process that starts one gets the real time, as do tools.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) next_of<decltype(&function), __COUNTER__>(#function)

namespace {

template <class Function, int use>
Function next_of(const char *name) {
  static const auto next = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
  return next;
}

constexpr int64_t second = 1'000'000'000;
constexpr int64_t step = 10'123'457;  // of each look
// The experiment that shows which results are timings. A seed from the first look stays the same.
constexpr int64_t varied_step = 1'371'913'579, varied_rate = 10, varied_leap = 13'719'135;

int64_t nanoseconds(const timespec &time) { return time.tv_sec * second + time.tv_nsec; }
timespec as_timespec(int64_t time) { return {time / second, time % second}; }

int64_t number_setting(const char *name) { return atoll(getenv(name) ?: "0"); }

bool is_own_program() {
  char path[PATH_MAX], start[2] = {};
  const char *prefix = getenv("HIPWB_COPY");
  if (!prefix || !realpath(reinterpret_cast<const char *>(getauxval(AT_EXECFN)), path)) return false;
  const int file = open(path, O_RDONLY);
  const bool is_script = read(file, start, 2) == 2 && start[0] == '#';
  close(file);
  return !is_script && strncmp(path, prefix, strlen(prefix)) == 0;
}

int64_t real_time(clockid_t clock) {
  timespec now{};
  NEXT(clock_gettime)(clock, &now);
  return nanoseconds(now);
}

struct Clocks {
  int64_t look() { return __atomic_fetch_add(&passed, is_varied ? varied_step : step, __ATOMIC_RELAXED); }

  // How far the experiment has put the real clocks ahead.
  int64_t lead() {
    if (!is_varied) return 0;
    const int64_t leaps = __atomic_fetch_add(&real_looks, 1, __ATOMIC_RELAXED) * varied_leap;
    return (varied_rate - 1) * (real_time(CLOCK_MONOTONIC) - began) + leaps;
  }

  int64_t now(clockid_t clock) {
    const bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    return is_counted ? (is_date ? start_date : second) + look() : real_time(clock) + lead();
  }

  const int64_t start_date = number_setting("HIPWB_START_TIME") * second, began = real_time(CLOCK_MONOTONIC);
  const bool is_varied = number_setting("HIPWB_CLOCK_VARIED");
  bool is_counted = is_own_program();
  int64_t passed = 0, real_looks = 0;
};

Clocks &clocks() {
  static Clocks made;
  return made;
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock, timespec *result) noexcept {
  if (NEXT(clock_gettime)(clock, result) != 0) return -1;
  *result = as_timespec(clocks().now(clock));
  return 0;
}

int gettimeofday(timeval *result, void *) noexcept {
  const timespec now = as_timespec(clocks().now(CLOCK_REALTIME));
  *result = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

int timespec_get(timespec *result, int base) noexcept { return clock_gettime(CLOCK_REALTIME, result) == 0 ? base : 0; }

clock_t clock() noexcept { return clocks().now(CLOCK_PROCESS_CPUTIME_ID) / (second / CLOCKS_PER_SEC); }

// The commonest seed. So it starts at the same date in every process, and runs from the first look.
time_t time(time_t *result) noexcept {
  const int64_t now = clocks().now(CLOCK_MONOTONIC);
  static int64_t first = now;
  static bool was_counted = clocks().is_counted;
  if (was_counted != clocks().is_counted) first = now, was_counted = false;
  const time_t seconds = (clocks().start_date + now - first) / second;
  if (result) *result = seconds;
  return seconds;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec *time, timespec *left) {
  const int64_t length = nanoseconds(*time) - (flags & TIMER_ABSTIME ? clocks().now(clock) : 0);
  if (length <= 0) return 0;
  __atomic_fetch_add(&clocks().passed, length, __ATOMIC_RELAXED);
  const timespec relative = as_timespec(length);
  return NEXT(clock_nanosleep)(clock, 0, &relative, flags & TIMER_ABSTIME ? nullptr : left);
}

int nanosleep(const timespec *time, timespec *left) {
  __atomic_fetch_add(&clocks().passed, nanoseconds(*time), __ATOMIC_RELAXED);
  return NEXT(nanosleep)(time, left);
}

int usleep(useconds_t microseconds) {
  const timespec time = as_timespec(microseconds * int64_t{1000});
  return nanosleep(&time, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec time{seconds, 0};
  return nanosleep(&time, &time) == 0 ? 0 : time.tv_sec;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*start)(void *), void *argument) noexcept {
  Dl_info owner;
  const bool is_known = dladdr(reinterpret_cast<void *>(start), &owner);
  if (!(is_known && strstr(owner.dli_fname, "/runtime/libamdhip64"))) clocks().is_counted = false;
  return NEXT(pthread_create)(thread, options, start, argument);
}

}  // extern "C"
