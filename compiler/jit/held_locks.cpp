#include "compiler/jit/held_locks.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

namespace weft::compiler {
namespace {

constexpr useconds_t kPauseMicroseconds = 50;

// No lock of the library's can guard these.
std::atomic<unsigned> holders = 0;
std::atomic<bool> is_held_off = false;
thread_local bool counts = false;
thread_local unsigned depth = 0;

void enter() {
  if (!counts || depth++ != 0) return;
  for (++holders; is_held_off; ++holders) {
    --holders;
    while (is_held_off) usleep(kPauseMicroseconds);
  }
}

void leave() {
  if (counts && --depth == 0) --holders;
}

}  // namespace

void start_counting_locks() { counts = true; }

void stop_counting_locks() {
  if (counts && depth != 0) --holders;
  counts = false;
}

void hold_off_locks() {
  is_held_off = true;
  while (holders != 0) usleep(kPauseMicroseconds);
}

// In a child, a thread of the parent may have been about to step back.
void allow_locks(bool is_child) {
  if (is_child) holders = 0;
  is_held_off = false;
}

// `before` and `after` surround the real call, whose result `after` may read.
#define WEFT_WRAP(name, Argument, before, after)     \
  int real_##name(Argument) asm("__real_" #name);    \
  int wrapped_##name(Argument) asm("__wrap_" #name); \
  int wrapped_##name(Argument argument) {            \
    before;                                          \
    const int result = real_##name(argument);        \
    after;                                           \
    return result;                                   \
  }

WEFT_WRAP(pthread_mutex_lock, pthread_mutex_t*, enter(), )
WEFT_WRAP(pthread_mutex_trylock, pthread_mutex_t*, enter(), if (result != 0) leave())
WEFT_WRAP(pthread_mutex_unlock, pthread_mutex_t*, , leave())
WEFT_WRAP(pthread_rwlock_rdlock, pthread_rwlock_t*, enter(), if (result != 0) leave())
WEFT_WRAP(pthread_rwlock_wrlock, pthread_rwlock_t*, enter(), if (result != 0) leave())
WEFT_WRAP(pthread_rwlock_unlock, pthread_rwlock_t*, , leave())

int real_once(pthread_once_t*, void (*)()) asm("__real_pthread_once");
int wrapped_once(pthread_once_t*, void (*)()) asm("__wrap_pthread_once");
int wrapped_once(pthread_once_t* flag, void (*routine)()) {
  enter();
  const int result = real_once(flag, routine);
  leave();
  return result;
}

int real_begin_static(int64_t*) asm("__real___cxa_guard_acquire");
int wrapped_begin_static(int64_t*) asm("__wrap___cxa_guard_acquire");
int wrapped_begin_static(int64_t* guard) {
  enter();
  const int must_initialise = real_begin_static(guard);
  if (must_initialise == 0) leave();
  return must_initialise;
}

void real_end_static(int64_t*) asm("__real___cxa_guard_release");
void wrapped_end_static(int64_t*) asm("__wrap___cxa_guard_release");
void wrapped_end_static(int64_t* guard) {
  real_end_static(guard);
  leave();
}

}  // namespace weft::compiler
