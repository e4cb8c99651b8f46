// Preloaded into runs that are compared. They must get the same random inputs, and print in the same order.
#include <stdio.h>
#include <sys/stat.h>

// With a full buffer, where errors land in the output would depend on the length of a device's name.
__attribute__((constructor)) static void print_line_by_line() {
  struct stat output, errors;
  if (fstat(1, &output) == 0 && fstat(2, &errors) == 0 && output.st_ino == errors.st_ino) setlinebuf(stdout);
}

unsigned next_of_random_device(void *) __asm__("_ZNSt13random_device9_M_getvalEv");

unsigned next_of_random_device(void *) {
  static unsigned calls;
  return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED) * 0x9e3779b9u;
}

// So that output can be watched as it comes, and a crash loses none.
__attribute__((constructor)) static void flush_each_line() { setvbuf(stdout, nullptr, _IOLBF, 0); }
