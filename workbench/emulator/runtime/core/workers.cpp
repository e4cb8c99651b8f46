#include "workers.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

#include "settings.h"

namespace hipwb {
namespace {

class Workers {
 public:
  Workers() {
    // The program's signal handlers belong on its own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    // Not by std::thread, since compared/clocks.cpp tells these from the program's by where they start.
    const auto start = [](void *workers) -> void * { return static_cast<Workers *>(workers)->serve(), nullptr; };
    pthread_t thread;
    for (uint32_t core = 1; core < settings().cores; ++core) pthread_create(&thread, nullptr, start, this);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void share(const std::function<void()> &work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    ++round_;
    lock.unlock();
    has_work_.notify_all();
    work();
    lock.lock();
    work_ = nullptr;
    is_idle_.wait(lock, [&] { return busy_ == 0; });
  }

  const pid_t process = getpid();

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    for (uint64_t served = 0;; served = round_) {
      has_work_.wait(lock, [&] { return work_ && round_ != served; });
      const auto &work = *work_;
      ++busy_;
      lock.unlock();
      work();
      lock.lock();
      if (--busy_ == 0) is_idle_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_, is_idle_;
  const std::function<void()> *work_ = nullptr;
  uint64_t round_ = 0;
  uint32_t busy_ = 0;
};

}  // namespace

void on_all_cores(const std::function<void()> &work) {
  static Workers *workers;
  if (!workers || workers->process != getpid()) workers = new Workers;  // a forked child has no threads
  workers->share(work);
}

}  // namespace hipwb
