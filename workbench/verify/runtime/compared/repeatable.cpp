// Preloaded into runs that are compared. Programs seed their random inputs from these, and must get the same inputs.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// The clock starts at the first call, and then runs, since a program may wait for it.
extern "C" time_t time(time_t *result) noexcept {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  static const timespec first = now;
  static const char *const given = getenv("HIPWB_START_TIME");
  const time_t start = given ? atoll(given) : first.tv_sec;
  const time_t seconds = start + now.tv_sec - first.tv_sec - (now.tv_nsec < first.tv_nsec);
  if (result) *result = seconds;
  return seconds;
}

unsigned next_of_random_device(void *) __asm__("_ZNSt13random_device9_M_getvalEv");

unsigned next_of_random_device(void *) {
  static unsigned calls;
  return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED) * 0x9e3779b9u;
}

// So that output can be watched as it comes, and a crash loses none.
__attribute__((constructor)) static void flush_each_line() { setvbuf(stdout, nullptr, _IOLBF, 0); }
