// Sees each call that would change a file. It names those that are refused, and lends the command new names in
// the system's temporary folders, which many programs cannot do without.
#include "confine.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <search.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "calls.h"

static const struct policy *policy;

// `mv` also crosses file systems.
void move_into_sandbox(const char *path, const char *name) {
  if (fork() == 0) {
    const char *script = "to=$1/outside$2; rm -rf \"$to\" && mkdir -p \"${to%/*}\" && mv -f \"$0\" \"$to\"";
    execl("/bin/sh", "sh", "-c", script, path, policy->home, name, (char *)NULL);
    _exit(1);
  }
  while (wait(NULL) > 0 || errno == EINTR) {}
}

#if defined(SECCOMP_IOCTL_NOTIF_ADDFD) && (defined(__x86_64__) || defined(__aarch64__))

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

// From linux/mount.h and linux/seccomp.h, for older headers.
enum { fsopen_call = 430, fsconfig_call = 431, fsmount_call = 432, create_file_system = 6, not_interrupted = 1 << 5 };
enum { max_links = 40, max_noted = 10000, writing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };
enum place { ours, users, lent, lendable, foreign };

static int proc = -1, journal = -1;
static char *temporary_folders[4];
static char **lent_paths;
static size_t lent_count;

// A chroot seldom has /proc. Root can have one that is mounted nowhere.
static int open_proc(void) {
  if (access("/proc/self/cwd", F_OK) == 0) return open("/proc", O_PATH | O_CLOEXEC);
  const int context = syscall(fsopen_call, "proc", 1);
  syscall(fsconfig_call, context, create_file_system, NULL, NULL, 0);
  return syscall(fsmount_call, context, 1, 0);
}

bool prepare_broker(const struct policy *given) {
  policy = given;
  const char *folders[] = {"/tmp", "/var/tmp", "/dev/shm", getenv("TMPDIR") ?: "/tmp"};
  for (int index = 0; index < 4; ++index) temporary_folders[index] = realpath(folders[index], NULL);
  const int home = open(policy->home, O_PATH | O_CLOEXEC);
  journal = openat(home, "journal", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return (proc = open_proc()) >= 0;
}

int intercept_writes(void) {
  struct sock_filter program[5 * call_count + 5], *next = program;
#define LOAD(field) *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, field)
#define SKIP_UNLESS(test, value, count) *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, count)
#define RETURN(action) *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action)
  LOAD(offsetof(struct seccomp_data, arch));
  *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0);
  RETURN(SECCOMP_RET_ALLOW);
  LOAD(offsetof(struct seccomp_data, nr));
  for (const struct call *call = calls; call < calls + call_count; ++call) {
    const bool may_only_read = call->effect == opens && call->flags != none;
    SKIP_UNLESS(BPF_JEQ, call->number, may_only_read ? 4 : 1);
    if (may_only_read) {
      LOAD(offsetof(struct seccomp_data, args) + sizeof(uint64_t) * call->flags);
      SKIP_UNLESS(BPF_JSET, writing_flags, 1);
    }
    RETURN(SECCOMP_RET_USER_NOTIF);
    if (may_only_read) RETURN(SECCOMP_RET_ALLOW);
  }
  RETURN(SECCOMP_RET_ALLOW);
  const struct sock_fprog filter = {next - program, program};
  // Before Linux 5.5 a call cannot be let through. Asking for a flag of 5.7 rules those out.
  const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
  const int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | not_interrupted, &filter);
  return listener >= 0 ? listener : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
}

static int open_in_proc(int process, const char *name, int flags) {
  char path[64];
  snprintf(path, sizeof path, "%d/%s", process, name);
  return openat(proc, path, flags | O_CLOEXEC);
}

static bool read_text(int process, uint64_t address, char text[PATH_MAX]) {
  const int memory = open_in_proc(process, "mem", O_RDONLY);
  const ssize_t size = pread(memory, text, PATH_MAX, address);
  close(memory);
  return size > 0 && memchr(text, 0, size);
}

// Closes the file.
static bool take_name(int file, char path[PATH_MAX]) {
  char link[32];
  snprintf(link, sizeof link, "self/fd/%d", file);
  const ssize_t size = readlinkat(proc, link, path, PATH_MAX - 1);
  close(file);
  path[size > 0 ? size : 0] = 0;
  return path[0] == '/';
}

// As the kernel would, but the last name need not exist. Closes the folder.
static bool resolve(int folder, char *path, bool follows_link, char resolved[PATH_MAX]) {
  for (int links = 0; links < max_links; ++links) {
    for (char *end = strchr(path, 0); end > path + 1 && end[-1] == '/';) *--end = 0;
    char *slash = strrchr(path, '/'), name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s", slash ? slash + 1 : path);
    const bool is_dots = !strcmp(name, ".") || !strcmp(name, "..");
    if (!is_dots) path[slash ? slash + 1 - path : 0] = 0;
    const int parent = *path ? openat(folder, path, O_PATH | O_CLOEXEC) : dup(folder);
    close(folder);
    if (!take_name(dup(folder = parent), resolved)) break;
    const ssize_t size = follows_link && !is_dots ? readlinkat(folder, name, path, PATH_MAX - 1) : -1;
    // A link in /proc would lead to this process's files, and not to the caller's.
    if (size < 0 || !*name || is_inside(resolved, "/proc")) {
      const size_t length = strcmp(resolved, "/") ? strlen(resolved) : 0;
      if (*name && !is_dots) snprintf(resolved + length, PATH_MAX - length, "/%s", name);
      close(folder);
      return true;
    }
    path[size] = 0;
  }
  close(folder);
  return false;
}

static bool path_of(const struct seccomp_notif *request, struct operand operand, bool follows, char *resolved) {
  char path[PATH_MAX] = "", base[32] = "cwd";
  const __u64 *arguments = request->data.args;
  const int folder = operand.folder == none ? AT_FDCWD : (int)arguments[operand.folder];
  if (operand.path != none && arguments[operand.path] && !read_text(request->pid, arguments[operand.path], path)) {
    return false;
  }
  if (folder != AT_FDCWD && path[0] != '/') snprintf(base, sizeof base, "fd/%d", folder);
  return resolve(open_in_proc(request->pid, base, O_PATH), path, follows, resolved);
}

static bool exists(const char *path) { return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0; }

static enum place place_of(const char *path, bool is_new) {
  if (is_inside(path, policy->home) || is_inside(path, policy->temporary)) return ours;
  for (char **folder = policy->writable; *folder; ++folder) {
    if (is_inside(path, *folder)) return users;
  }
  for (size_t index = 0; index < lent_count; ++index) {
    if (is_inside(path, lent_paths[index])) return lent;
  }
  for (int index = 0; index < 4; ++index) {
    if (!temporary_folders[index] || !is_inside(path, temporary_folders[index])) continue;
    return is_new && !is_inside(path, policy->repository) ? lendable : foreign;
  }
  // These hold no results, so the kernel's own answer will do.
  return is_inside(path, "/dev") || is_inside(path, "/proc") || is_inside(path, "/sys") ? ours : foreign;
}

// sandbox.py reads the journal.
static void note(char kind, const char *path) {
  static void *noted;
  static int count;
  char *entry;
  if (count == max_noted || asprintf(&entry, "%c%s", kind, path) < 0) return;
  if (*(char **)tsearch(entry, &noted, (int (*)(const void *, const void *))strcmp) != entry) return free(entry);
  count += write(journal, entry, strlen(entry) + 1) > 0;
}

// With the paths that were checked, which the caller cannot change any more.
static long make_call(const struct seccomp_notif *request, const struct call *call, char *target, char *source) {
  long arguments[6];
  char link_text[PATH_MAX];
  memcpy(arguments, request->data.args, sizeof arguments);
  arguments[call->target.path] = (long)target;
  if (call->source.path != none) arguments[call->source.path] = (long)source;
  if (call->effect == symlinks && read_text(request->pid, arguments[0], link_text)) arguments[0] = (long)link_text;
  const long result = syscall(call->number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
  return result < 0 ? -errno : result;
}

static long hand_over(int listener, const struct seccomp_notif *request, int file, int flags) {
  const struct seccomp_notif_addfd given = {.id = request->id, .srcfd = file, .newfd_flags = flags & O_CLOEXEC};
  const long result = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &given), error = errno;
  close(file);
  return result < 0 ? -error : result;
}

// Somebody else may take such a name.
static void forget_what_is_gone(void) {
  for (size_t index = lent_count; index--;) {
    if (!exists(lent_paths[index])) lent_paths[index] = lent_paths[--lent_count];
  }
}

// False leaves the call to the kernel. Otherwise `result` is the call's, with an error as a negative number.
static bool decide(int listener, const struct seccomp_notif *request, const struct call *call, long *result) {
  char target[PATH_MAX], source[PATH_MAX];
  const int flags = call->flags != none ? request->data.args[call->flags] : call->effect == opens ? O_CREAT : 0;
  const int no_follow = call->effect == opens ? O_NOFOLLOW | O_EXCL : AT_SYMLINK_NOFOLLOW;
  const bool has_source = call->source.path != none;
  if (!path_of(request, call->target, call->follows_link && !(flags & no_follow), target)) return false;
  if (has_source && !path_of(request, call->source, false, source)) return false;

  // A call that fails by itself, as most of `mkdir -p` does, has not been refused.
  const bool is_new = !exists(target), is_unnamed = call->effect == opens && (flags & O_TMPFILE) == O_TMPFILE;
  const bool must_be_new = call->effect == creates || call->effect == symlinks || call->effect == links ||
                           (call->effect == opens && flags & O_CREAT && flags & O_EXCL);
  const bool may_be_new = must_be_new || call->effect == renames || (call->effect == opens && flags & O_CREAT);
  if ((is_new ? !may_be_new : must_be_new) || (has_source && !exists(source))) return false;

  const enum place to = place_of(target, is_new || is_unnamed), from = has_source ? place_of(source, false) : ours;
  if (to == foreign || from == foreign) {
    // `mv` and `ln` then copy, and a copy of the user's file does no harm.
    *result = to != foreign && call->effect == links ? -EXDEV : -EACCES;
    if (*result == -EACCES) note('r', to == foreign ? target : source);
    return true;
  }
  if (to == users && call->effect != describes) note('w', target);
  // The first Landlock refuses every move between folders.
  const bool needs_help = to >= lent || from == lent || (has_source && landlock_version() == 1);
  if (!needs_help || call->effect == describes) return false;
  struct stat status;
  if (call->effect == opens && stat(target, &status) == 0 && S_ISFIFO(status.st_mode)) return false;  // it would block
  *result = make_call(request, call, target, source);
  if (call->effect == removes || call->effect == renames) forget_what_is_gone();
  if (*result >= 0 && to == lendable && is_new) {
    lent_paths = realloc(lent_paths, ++lent_count * sizeof *lent_paths);
    lent_paths[lent_count - 1] = strdup(target);
  }
  if (*result >= 0 && call->effect == opens) *result = hand_over(listener, request, *result, flags);
  return true;
}

void answer(int listener) {
  struct seccomp_notif request = {0};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) return;
  const struct call *call = calls;
  while (call->number != request.data.nr) ++call;
  struct seccomp_notif_resp response = {.id = request.id};
  long result;
  if (!decide(listener, &request, call, &result)) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else if (result < 0) {
    response.error = result;
  } else {
    response.val = result;
  }
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void move_lent_files(void) {
  for (size_t index = 0; index < lent_count; ++index) {
    if (exists(lent_paths[index])) move_into_sandbox(lent_paths[index], lent_paths[index]);
  }
}

#else  // The kernel still refuses, and the command itself names the path.

bool prepare_broker(const struct policy *given) { return policy = given, false; }
int intercept_writes(void) { return -1; }
void answer(int listener) { (void)listener; }
void move_lent_files(void) {}

#endif
