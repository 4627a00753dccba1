#include "scheduler/thread.h"

#include <stdexcept>
#include <utility>

#include "process/thread.h"

namespace weft::scheduler {
namespace {

constexpr size_t kStackBytes = size_t{8} << 20;

bool lost_in_fork = false;

}  // namespace

pthread_t start_thread(const char* name, std::function<void()> body) {
  [[maybe_unused]] static const int kWatchingForks = pthread_atfork(nullptr, nullptr, [] { lost_in_fork = true; });
  return process::start_thread(name, kStackBytes, std::move(body));
}

bool threads_lost_in_fork() { return lost_in_fork; }

void require_threads() {
  if (lost_in_fork) {
    throw std::runtime_error("this process was forked after its parent's first command, so it cannot run commands");
  }
}

}  // namespace weft::scheduler
