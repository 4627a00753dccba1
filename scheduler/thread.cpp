#include "scheduler/thread.h"

#include <stdexcept>
#include <utility>

#include "process/thread.h"
#include "scheduler/allowance.h"

namespace weft::scheduler {
namespace {

bool lost_in_fork = false;

}  // namespace

void start_thread(const char* name, std::function<void()> body) {
  [[maybe_unused]] static const int kWatchingForks = pthread_atfork(nullptr, nullptr, [] { lost_in_fork = true; });
  process::start_thread(name, kStackBytes, [body = std::move(body), &cpus = allowed_cpus()] {
    confine(pthread_self(), cpus);
    body();
  });
}

bool threads_lost_in_fork() { return lost_in_fork; }

void require_threads() {
  if (lost_in_fork) {
    throw std::runtime_error("this process was forked after its parent's first command, so it cannot run commands");
  }
}

}  // namespace weft::scheduler
