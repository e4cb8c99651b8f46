// Preloaded into a build, this sends every start of a compiler to the script HIPWB_WRAPPER, by whatever path it is named.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static const char shell[] = "/bin/sh";
static const char compilers[] =
    "?(*-linux-gnu-)@(nvcc|hipcc|cc|c++|gcc|g++|?(amd)clang?(++)|mpi@(cc|cxx|c++)|ic?(p)@(c|x)|?(s)ccache|distcc)"
    "?(-+([0-9.]))";

static const char *name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// Where CUDA is not installed, nvcc is taken to be wherever the build looks for it.
static bool is_pretended(const char *path) {
  return path && getenv("HIPWB_PRETEND_NVCC") && strcmp(name_of(path), "nvcc") == 0 && strstr(path, "/bin/");
}

static bool is_compiler(const char *path) {
  if (!getenv("HIPWB_WRAPPER") || fnmatch(compilers, name_of(path), FNM_EXTMATCH) != 0) return false;
  // A shell tries each folder of the PATH in turn, and must still fail in those that lack the program.
  return !strchr(path, '/') || access(path, X_OK) == 0;
}

static size_t count_of(char *const arguments[]) {
  size_t count = 0;
  while (arguments[count]) ++count;
  return count;
}

static char **for_wrapper(char **room, const char *path, char *const arguments[]) {
  room[0] = (char *)shell;
  room[1] = getenv("HIPWB_WRAPPER");
  memcpy(room + 2, arguments, (count_of(arguments) + 1) * sizeof *arguments);
  room[2] = (char *)path;
  return room;
}

// On the stack, since this may run between vfork and exec.
#define REDIRECT(path, arguments)                      \
  char *room[count_of(arguments) + 3];                 \
  if (arguments[0] && is_compiler(path)) {             \
    arguments = for_wrapper(room, path, arguments);   \
    path = shell;                                      \
  }

int execve(const char *path, char *const arguments[], char *const environment[]) {
  REDIRECT(path, arguments)
  return NEXT(execve)(path, arguments, environment);
}

int execv(const char *path, char *const arguments[]) { return execve(path, arguments, environ); }

int execvp(const char *path, char *const arguments[]) {
  REDIRECT(path, arguments)
  return NEXT(execvp)(path, arguments);
}

int posix_spawn(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
  REDIRECT(path, arguments)
  return NEXT(posix_spawn)(process, path, actions, attributes, arguments, environment);
}

int posix_spawnp(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
  REDIRECT(path, arguments)
  return NEXT(posix_spawnp)(process, path, actions, attributes, arguments, environment);
}

// Make and the shells look for a program before they start it.
#define OR_PRETENDED(function, path, ...) \
  (NEXT(function)(path, __VA_ARGS__) == 0 ? 0 : is_pretended(path) ? NEXT(function)(shell, __VA_ARGS__) : -1)

int access(const char *path, int mode) { return OR_PRETENDED(access, path, mode); }
int eaccess(const char *path, int mode) { return OR_PRETENDED(eaccess, path, mode); }
int faccessat(int folder, const char *path, int mode, int flags) {
  if (NEXT(faccessat)(folder, path, mode, flags) == 0) return 0;
  return is_pretended(path) ? NEXT(faccessat)(folder, shell, mode, flags) : -1;
}

#if __GLIBC_PREREQ(2, 33)  // before that, these are no functions of the library
int stat(const char *path, struct stat *status) { return OR_PRETENDED(stat, path, status); }
int stat64(const char *path, struct stat64 *status) { return OR_PRETENDED(stat64, path, status); }
int lstat(const char *path, struct stat *status) { return OR_PRETENDED(lstat, path, status); }
int lstat64(const char *path, struct stat64 *status) { return OR_PRETENDED(lstat64, path, status); }
#endif
