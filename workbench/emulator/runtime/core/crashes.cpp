// Reports where a program crashes on the host, and then lets it crash.
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>

#include "events.h"
#include "settings.h"

namespace hipwb {
namespace {

constexpr int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr unsigned seconds_for_report = 5;  // the heap that it needs may be what is broken

void report_crash(int number, siginfo_t *, void *context) {
  signal(SIGALRM, SIG_DFL);
  alarm(seconds_for_report);
  void *instruction = reinterpret_cast<void *>(static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP]);
  Event("crash").with("signal", strsignal(number)).at_host_call(instruction).write();
  raise(number);
}

// The handler has a stack of its own, since the program's may be what has run out.
__attribute__((constructor)) void watch_for_crashes() {
  static char room[1 << 18];
  const stack_t stack{room, 0, sizeof room};
  if (settings().folder.empty() || sigaltstack(&stack, nullptr) != 0) return;
  struct sigaction action {};
  action.sa_sigaction = report_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (const int number : fatal_signals) {
    struct sigaction before;
    if (sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
}

}  // namespace
}  // namespace hipwb
