#include "scheduler/thread.h"

#include <cfenv>
#include <csignal>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "abi/thread_stack.h"

namespace weft::scheduler {
namespace {

constexpr size_t kStackBytes = size_t{8} << 20;

bool lost_in_fork = false;

struct Start {
  const char* name;
  std::function<void()> body;
};

void* run_thread(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  try {
    start->body();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): only threads that merely save time need memory.
  }
  return nullptr;
}

// Faults and profiling ticks belong to the thread that caused them, so the host's handlers must see those.
sigset_t blocked_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&signals, own);
  return signals;
}

}  // namespace

pthread_t start_thread(const char* name, std::function<void()> body) {
  [[maybe_unused]] static const int kWatchingForks = pthread_atfork(nullptr, nullptr, [] { lost_in_fork = true; });

  auto* start = new Start{.name = name, .body = std::move(body)};
  const sigset_t blocked = blocked_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, abi::with_thread_locals(kStackBytes));
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_thread, start);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    delete start;
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  return thread;
}

bool threads_lost_in_fork() { return lost_in_fork; }

void require_threads() {
  if (lost_in_fork) {
    throw std::runtime_error("this process was forked after its parent's first command, so it cannot run commands");
  }
}

}  // namespace weft::scheduler
