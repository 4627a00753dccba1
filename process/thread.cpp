#include "process/thread.h"

#include <link.h>

#include <cfenv>
#include <csignal>
#include <memory>
#include <new>
#include <span>
#include <system_error>
#include <utility>

namespace weft::process {
namespace {

struct Start {
  const char* name;
  std::function<void()> body;
};

// Faults and profiling ticks belong to the thread that caused them, so the host's handlers must see those.
sigset_t blocked_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&signals, own);
  return signals;
}

void* run_thread(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  const sigset_t blocked = blocked_signals();
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  try {
    start->body();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): only threads that merely save time let it out.
  }
  return nullptr;
}

// The C library takes the host's thread-local variables out of each stack. Fortran programs have megabytes of them.
size_t thread_local_bytes() {
  static const size_t kBytes = [] {
    const auto add = [](dl_phdr_info* library, size_t, void* total) {
      for (const Elf64_Phdr& segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
        if (segment.p_type == PT_TLS) *static_cast<size_t*>(total) += segment.p_memsz;
      return 0;
    };
    size_t total = 0;
    dl_iterate_phdr(add, &total);
    return total;
  }();
  return kBytes;
}

}  // namespace

void start_thread(const char* name, size_t stack_bytes, std::function<void()> body) {
  pthread_detach(start_joinable_thread(name, stack_bytes, std::move(body)));
}

pthread_t start_joinable_thread(const char* name, size_t stack_bytes, std::function<void()> body) {
  auto* start = new Start{.name = name, .body = std::move(body)};
  const sigset_t blocked = blocked_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes + thread_local_bytes());
  // A thread starts with its creator's mask.
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_thread, start);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    delete start;
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  return thread;
}

}  // namespace weft::process
