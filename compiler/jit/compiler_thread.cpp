#include "compiler/jit/compiler_thread.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "compiler/frontend/limits.h"
#include "compiler/jit/held_locks.h"
#include "process/thread.h"

namespace weft::compiler {
namespace {

// Counts the running jobs. Each has a large stack, so there are no more of them than can make progress.
struct Gate {
  std::mutex mutex;
  std::condition_variable changed;
  unsigned running = 0;
  unsigned to_finish = 0;  // Those of them that `fork` waits for.
  unsigned waiting_forks = 0;
  // A few more, since some run in the background.
  const unsigned limit = std::thread::hardware_concurrency() + 4;
};

Gate* gate = nullptr;

struct Job {
  llvm::function_ref<llvm::Error()> body;
  bool must_finish;
  llvm::Error result = llvm::Error::success();
  bool is_over = false;
  bool is_abandoned = false;
  std::array<char, 512> abandon_reason{};  // Written when there may be no memory left.
};

thread_local Job* current_job = nullptr;

void end_job(Job& job) {
  stop_counting_locks();
  const std::scoped_lock lock(gate->mutex);
  job.is_over = true;
  --gate->running;
  if (job.must_finish) --gate->to_finish;
  gate->changed.notify_all();
}

void before_fork() {
  std::unique_lock lock(gate->mutex);
  ++gate->waiting_forks;
  gate->changed.wait(lock, [] { return gate->to_finish == 0; });
  lock.release();
  hold_off_locks();
}

void after_fork_in_parent() {
  allow_locks(/*is_child=*/false);
  --gate->waiting_forks;
  gate->changed.notify_all();
  gate->mutex.unlock();
}

// The threads that were waiting at the old gate do not exist here.
void after_fork_in_child() {
  allow_locks(/*is_child=*/true);
  new (gate) Gate;
}

void prepare_process() {
  gate = new Gate;
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { abandon_compile(reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) {
    abandon_compile(kOutOfMemory);
    throw std::bad_alloc();
  });
  // Otherwise reading bitcode runs the verifier, and prints what it finds.
  llvm::cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info")->addOccurrence(0, "", "true");
}

void run_job(Job& job) {
  current_job = &job;
  if (!job.must_finish) start_counting_locks();
  uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
  try {
    job.result = job.body();
  } catch (const std::exception& exception) {
    abandon_compile(exception.what());
  }
  current_job = nullptr;
  end_job(job);
}

std::unique_lock<std::mutex> lock_gate() {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_process);
  return std::unique_lock(gate->mutex);
}

}  // namespace

llvm::Error run_on_compiler_thread(llvm::function_ref<llvm::Error()> job, AtFork at_fork) {
  Job state{job, at_fork == AtFork::finish};
  auto lock = lock_gate();
  gate->changed.wait(lock, [] { return gate->running < gate->limit && gate->waiting_forks == 0; });
  try {
    process::start_thread("weft-compiler", kCompilerStackBytes, [&state] { run_job(state); });
  } catch (const std::system_error& error) {
    return llvm::createStringError("cannot start a compiler thread: " + error.code().message());
  }
  ++gate->running;
  if (state.must_finish) ++gate->to_finish;
  gate->changed.wait(lock, [&] { return state.is_over; });

  if (state.is_abandoned)
    return llvm::createStringError(llvm::Twine("the compiler stopped: ") + state.abandon_reason.data());
  return std::move(state.result);
}

void start_on_compiler_thread(std::function<void()> job) {
  const auto lock = lock_gate();
  if (gate->running >= gate->limit || gate->waiting_forks != 0) return;
  try {
    process::start_thread("weft-compiler", kCompilerStackBytes, [job = std::move(job)]() mutable {
      // What the job holds is let go of before a fork can go on.
      const auto body = [&] { return std::exchange(job, nullptr)(), llvm::Error::success(); };
      Job state{body, true};
      run_job(state);
    });
    ++gate->running;
    ++gate->to_finish;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it was optional.
  }
}

void run_between_forks(llvm::function_ref<void()> step) {
  const auto lock = lock_gate();
  step();
}

void abandon_compile(const char* reason) {
  Job* job = current_job;
  if (!job) return;
  std::snprintf(job->abandon_reason.data(), job->abandon_reason.size(), "%s", reason);
  job->is_abandoned = true;
  end_job(*job);
  while (true) pause();
}

}  // namespace weft::compiler
