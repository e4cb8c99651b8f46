// The system calls that change a file, and where each has its paths.
#pragma once

#include "confine.h"

enum effect {
  opens,      // argument `flags` tells how
  creates,    // a name that does not exist
  symlinks,   // the same, with the link's text first
  removes,
  renames,
  links,
  truncates,
  describes,  // changes the owner, mode, times or attributes, which Landlock does not restrict
};

enum { none = -1, fchmodat2_call = 452 };

// Indexes of arguments. With no path the folder is the file itself.
struct operand {
  signed char folder, path;
};

struct call {
  int number;
  enum effect effect;
  struct operand target, source;
  signed char flags;
  bool follows_link;
};

#define PATH(path) {none, path}
#define AT(folder) {folder, folder + 1}
#define OPEN_FILE {0, none}
#define NOTHING {none, none}

static const struct call calls[] = {
    {SYS_openat, opens, AT(0), NOTHING, 2, true},
    {SYS_mkdirat, creates, AT(0), NOTHING, none, false},
    {SYS_mknodat, creates, AT(0), NOTHING, none, false},
    {SYS_symlinkat, symlinks, AT(1), NOTHING, none, false},
    {SYS_unlinkat, removes, AT(0), NOTHING, none, false},
    {SYS_renameat2, renames, AT(2), AT(0), none, false},
    {SYS_linkat, links, AT(2), AT(0), none, false},
    {SYS_truncate, truncates, PATH(0), NOTHING, none, true},
    {SYS_fchmod, describes, OPEN_FILE, NOTHING, none, true},
    {SYS_fchmodat, describes, AT(0), NOTHING, none, true},
    {fchmodat2_call, describes, AT(0), NOTHING, 3, true},
    {SYS_fchown, describes, OPEN_FILE, NOTHING, none, true},
    {SYS_fchownat, describes, AT(0), NOTHING, 4, true},
    {SYS_utimensat, describes, AT(0), NOTHING, 3, true},
    {SYS_setxattr, describes, PATH(0), NOTHING, none, true},
    {SYS_lsetxattr, describes, PATH(0), NOTHING, none, false},
    {SYS_fsetxattr, describes, OPEN_FILE, NOTHING, none, true},
    {SYS_removexattr, describes, PATH(0), NOTHING, none, true},
    {SYS_lremovexattr, describes, PATH(0), NOTHING, none, false},
    {SYS_fremovexattr, describes, OPEN_FILE, NOTHING, none, true},
#ifdef SYS_renameat
    {SYS_renameat, renames, AT(2), AT(0), none, false},
#endif
#ifdef SYS_open  // newer architectures have only the calls above
    {SYS_open, opens, PATH(0), NOTHING, 1, true},
    {SYS_creat, opens, PATH(0), NOTHING, none, true},
    {SYS_mkdir, creates, PATH(0), NOTHING, none, false},
    {SYS_mknod, creates, PATH(0), NOTHING, none, false},
    {SYS_symlink, symlinks, PATH(1), NOTHING, none, false},
    {SYS_unlink, removes, PATH(0), NOTHING, none, false},
    {SYS_rmdir, removes, PATH(0), NOTHING, none, false},
    {SYS_rename, renames, PATH(1), PATH(0), none, false},
    {SYS_link, links, PATH(1), PATH(0), none, false},
    {SYS_chmod, describes, PATH(0), NOTHING, none, true},
    {SYS_chown, describes, PATH(0), NOTHING, none, true},
    {SYS_lchown, describes, PATH(0), NOTHING, none, false},
    {SYS_utime, describes, PATH(0), NOTHING, none, true},
    {SYS_utimes, describes, PATH(0), NOTHING, none, true},
    {SYS_futimesat, describes, AT(0), NOTHING, none, true},
#endif
};

enum { call_count = sizeof calls / sizeof *calls };
