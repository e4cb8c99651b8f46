// What the parts of `confine` share. It is compiled on the toolchain's side, which may have old headers.
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// All paths are absolute, and lead through no link.
struct policy {
  char *home;        // the sandbox's own folder
  char *temporary;   // the command's TMPDIR
  char *repository;  // the user's work tree
  char **writable;   // the user's folders that may change, ended by NULL
};

static inline bool is_inside(const char *path, const char *folder) {
  const size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
  return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

// enforce.c. After `enforce`, the kernel refuses this process and its children any write outside the policy.
int landlock_version(void);
bool enforce(const struct policy *);

// broker.c. `intercept_writes` returns the listener on which `answer` then gets this process's calls, or -1.
bool prepare_broker(const struct policy *);
int intercept_writes(void);
void answer(int listener);
void move_lent_files(void);
void move_into_sandbox(const char *path, const char *name);
