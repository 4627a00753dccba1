// What C++ calls around the constructor of a function's `static` variable, so that one work-item runs it and the others
// wait. The first byte of the guard says that it has run, and the second is a lock.
#include "builtins/types.h"

namespace weft::builtins {

int acquire_guard(uchar* guard) asm("__cxa_guard_acquire");
void release_guard(uchar* guard) asm("__cxa_guard_release");

// 1 if the caller is to run the constructor, and then release the guard. The lock is never given back.
int acquire_guard(uchar* guard) {
  while (__atomic_load_n(&guard[0], __ATOMIC_ACQUIRE) == 0) {
    if (__atomic_exchange_n(&guard[1], 1, __ATOMIC_ACQUIRE) == 0) return 1;
  }
  return 0;
}

void release_guard(uchar* guard) { __atomic_store_n(&guard[0], 1, __ATOMIC_RELEASE); }

}  // namespace weft::builtins
