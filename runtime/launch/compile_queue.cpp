#include "runtime/launch/compile_queue.h"

#include <sched.h>

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include "process/forks.h"
#include "scheduler/thread.h"

namespace weft::launch {
namespace {

struct Queue {
  std::mutex mutex;
  std::deque<std::function<void()>> jobs;
  std::atomic<unsigned> threads = 0;
  std::array<std::atomic<bool>, kPriorityCount> is_busy{};  // By priority.
};

Queue& queue() { return process::own<Queue>(); }

void serve() {
  std::unique_lock lock(queue().mutex);
  while (!queue().jobs.empty()) {
    std::function<void()> job = std::move(queue().jobs.front());
    queue().jobs.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }
  --queue().threads;
}

}  // namespace

void compile_soon(unsigned threads, std::function<void()> job) {
  const std::scoped_lock lock(queue().mutex);
  try {
    if (queue().threads < threads) {
      scheduler::start_thread("weft-tuner", serve);
      ++queue().threads;
    }
    queue().jobs.push_back(std::move(job));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the launch compiles for itself.
  }
}

bool has_room_in_background(Priority priority) {
  const auto is_busy = [](Priority with) { return queue().is_busy[static_cast<size_t>(with)].load(); };
  return queue().threads == 0 && !is_busy(priority) && !is_busy(Priority::urgent);
}

bool compile_in_background(Priority priority, std::function<void()> job) {
  std::atomic<bool>& is_busy = queue().is_busy[static_cast<size_t>(priority)];
  if (is_busy.exchange(true)) return false;
  try {
    scheduler::start_thread("weft-tuner", [priority, &is_busy, job = std::move(job)] {
      // This concerns one thread, and those that it starts. Unlike with `nice`, a waking worker takes its core for
      // free.
      if (const sched_param none{}; priority == Priority::idle) sched_setscheduler(0, SCHED_IDLE, &none);
      job();
      is_busy = false;
    });
    return true;
  } catch (const std::exception&) {
    is_busy = false;
    return false;
  }
}

}  // namespace weft::launch
