// Usage: confine HOME REPOSITORY [WRITABLE...] -- COMMAND...
// Runs a command that can read what the user can, and can write only in HOME and the WRITABLE folders.
#include "confine.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum { cannot_confine = 126, cannot_start = 127, milliseconds_to_end = 500 };

static char *resolved(char *path) { return realpath(path, NULL) ?: path; }

static char *make_temporary_folder(void) {
  char *path;
  if (asprintf(&path, "%s/hipwb-XXXXXX", getenv("TMPDIR") ?: "/tmp") > 0 && mkdtemp(path)) return resolved(path);
  if ((path = mkdtemp(strdup("/tmp/hipwb-XXXXXX")))) return resolved(path);
  perror("hipwb: no temporary folder can be made");
  exit(cannot_confine);
}

// The child shares this process's open files until it starts the command, and so leaves its listener here.
static pid_t start(const struct policy *policy, char **command, const sigset_t *signals, int *listener) {
  const bool has_broker = prepare_broker(policy);
  const pid_t child = syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
  if (child != 0) return child;
  if (!enforce(policy)) {
    fputs("the kernel offers neither Landlock nor a mount namespace\n", stderr);
    _exit(cannot_confine);
  }
  if (has_broker) *listener = intercept_writes();
  setenv("TMPDIR", policy->temporary, 1);
  sigprocmask(SIG_SETMASK, signals, NULL);
  execvp(command[0], command);
  perror(command[0]);
  _exit(cannot_start);
}

// Returns the exit status, as a shell gives it. The terminal sends its own signals to the command too.
static int serve(pid_t child, int listener, const sigset_t *signals) {
  struct pollfd sources[] = {{signalfd(-1, signals, SFD_CLOEXEC), POLLIN, 0}, {listener, POLLIN, 0}};
  int status, patience = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (poll(sources, 2, patience) == 0) kill(child, SIGKILL);
    if (sources[1].revents & POLLIN) answer(listener);
    if (sources[1].revents & POLLHUP) sources[1].fd = -1;
    struct signalfd_siginfo signal;
    if (!sources[0].revents || read(sources[0].fd, &signal, sizeof signal) < 0) continue;
    if (signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGHUP) {
      kill(child, signal.ssi_signo);
      patience = milliseconds_to_end;
    }
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int count, char **words) {
  int end = 3;
  while (end < count && strcmp(words[end], "--")) ++end;
  if (end + 1 >= count) return fputs("usage: confine HOME REPOSITORY [WRITABLE...] -- COMMAND...\n", stderr), 2;
  words[end] = NULL;
  for (int index = 1; index < end; ++index) words[index] = resolved(words[index]);

  // Blocked to the end, so that a cancel does not cut the cleaning up short.
  sigset_t signals, before;
  sigemptyset(&signals);
  const int handled[] = {SIGCHLD, SIGTERM, SIGHUP, SIGINT, SIGQUIT};
  for (size_t index = 0; index < sizeof handled / sizeof *handled; ++index) sigaddset(&signals, handled[index]);
  sigprocmask(SIG_BLOCK, &signals, &before);

  const struct policy policy = {words[1], make_temporary_folder(), words[2], words + 3};
  int *listener = mmap(NULL, sizeof *listener, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *listener = -1;
  const pid_t child = start(&policy, words + end + 1, &before, listener);
  const int status = child < 0 ? cannot_start : serve(child, *listener, &signals);
  move_lent_files();
  if (rmdir(policy.temporary) != 0) move_into_sandbox(policy.temporary, "/$TMPDIR");
  return status;
}
