// Stand-ins for two functions that would tie the libraries to glibc 2.36 and to GCC 12's libstdc++. The linker sends
// their callers here, so that the packages also run on RHEL 9 and Ubuntu 22.04.

#include <pthread.h>
#include <sys/random.h>

#include <cerrno>
#include <condition_variable>
#include <cstdint>
#include <mutex>

// LLVM names temporary files with it.
extern "C" uint32_t random_word() asm("__wrap_arc4random");
extern "C" uint32_t random_word() {
  uint32_t word = 0;
  while (getrandom(&word, sizeof(word), 0) < 0 && errno == EINTR) continue;
  return word;
}

// std::condition_variable::wait
extern "C" void wait_for_signal(std::condition_variable* condition, std::unique_lock<std::mutex>& lock) asm(
    "__wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");
extern "C" void wait_for_signal(std::condition_variable* condition, std::unique_lock<std::mutex>& lock) {
  pthread_cond_wait(condition->native_handle(), lock.mutex()->native_handle());
}
