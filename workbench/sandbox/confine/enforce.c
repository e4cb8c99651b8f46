// Has the kernel refuse writes: by Landlock, or on older kernels by mounting everything read-only.
#include "confine.h"

#include <glob.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>

// From linux/landlock.h. The calls have these numbers on every architecture.
enum { create_ruleset = 444, add_rule = 445, restrict_self = 446, ask_for_version = 1, path_beneath = 1 };
enum { write_file = 1 << 1, change_folder = 0x1ff << 4, move_between_folders = 1 << 13, truncate_file = 1 << 14 };

static const char devices[] = "/dev/{null,zero,full,random,urandom,tty,ptmx,pts,kfd,dri,dxg,infiniband,nvidia*}";

int landlock_version(void) { return syscall(create_ruleset, NULL, 0, ask_for_version); }

static void allow_open(int ruleset, int file, uint64_t rights) {
  struct stat status;
  if (fstat(file, &status) != 0) return;
  struct __attribute__((packed)) {
    uint64_t rights;
    int32_t file;
  } rule = {S_ISDIR(status.st_mode) ? rights : rights & (write_file | truncate_file), file};
  syscall(add_rule, ruleset, path_beneath, &rule, 0);
}

static void allow(int ruleset, const char *path, uint64_t rights) {
  const int file = open(path, O_PATH | O_CLOEXEC);
  allow_open(ruleset, file, rights);
  close(file);
}

static bool enforce_by_landlock(const struct policy *policy, int version) {
  const uint64_t rights =
      write_file | change_folder | (version >= 2) * move_between_folders | (version >= 3) * truncate_file;
  const int ruleset = syscall(create_ruleset, &rights, sizeof rights, 0);
  if (ruleset < 0) return false;
  allow(ruleset, policy->home, rights);
  allow(ruleset, policy->temporary, rights);
  for (char **folder = policy->writable; *folder; ++folder) allow(ruleset, *folder, rights);
  glob_t found = {0};
  glob(devices, GLOB_BRACE, NULL, &found);
  for (size_t index = 0; index < found.gl_pathc; ++index) allow(ruleset, found.gl_pathv[index], write_file);
  // Opening /dev/stdout opens the file that the user has sent the output to.
  allow_open(ruleset, STDOUT_FILENO, rights & (write_file | truncate_file));
  allow_open(ruleset, STDERR_FILENO, rights & (write_file | truncate_file));
  return syscall(restrict_self, ruleset, 0) == 0 && close(ruleset) == 0;
}

static bool write_map(const char *path, unsigned id) {
  FILE *file = fopen(path, "w");
  return file && fprintf(file, "%u %u 1", id, id) > 0 && fclose(file) == 0;
}

static bool enter_mount_namespace(void) {
  const unsigned user = geteuid(), group = getegid();
  if (unshare(CLONE_NEWNS) == 0) return true;
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
  FILE *groups = fopen("/proc/self/setgroups", "w");
  return groups && fputs("deny", groups) >= 0 && fclose(groups) == 0 && write_map("/proc/self/uid_map", user) &&
         write_map("/proc/self/gid_map", group);
}

static bool stays_writable(const struct policy *policy, const char *path) {
  for (char **folder = policy->writable; *folder; ++folder) {
    if (is_inside(path, *folder)) return true;
  }
  return is_inside(path, policy->home) || is_inside(path, policy->temporary);
}

// A mount that cannot be reached cannot be written either. The kernel refuses to drop the flags that it had.
static bool make_read_only(const char *path) {
  struct statvfs status;
  if (statvfs(path, &status) != 0 || status.f_flag & ST_RDONLY) return true;
  const unsigned long kept = status.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) == 0;
}

static bool bind_onto_itself(const char *path) { return mount(path, path, NULL, MS_BIND | MS_REC, NULL) == 0; }

static bool enforce_by_mounts(const struct policy *policy) {
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder) || !enter_mount_namespace()) return false;
  if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) return false;
  if (!bind_onto_itself(policy->home) || !bind_onto_itself(policy->temporary)) return false;
  for (char **each = policy->writable; *each; ++each) bind_onto_itself(*each);
  FILE *mounts = setmntent("/proc/self/mounts", "re");
  if (!mounts) return false;
  for (struct mntent *each; (each = getmntent(mounts));) {
    const bool is_hidden = is_inside(each->mnt_dir, "/proc") || is_inside(each->mnt_dir, "/sys");
    if (!stays_writable(policy, each->mnt_dir) && !make_read_only(each->mnt_dir) && !is_hidden) return false;
  }
  return chdir(folder) == 0;  // it was on the mount that is now read-only
}

bool enforce(const struct policy *policy) {
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;
  const int version = landlock_version();
  return version > 0 ? enforce_by_landlock(policy, version) : enforce_by_mounts(policy);
}
