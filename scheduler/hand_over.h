// Shows ThreadSanitizer an order that oneTBB keeps, since it cannot see into that library. Other builds do nothing.
#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace weft::scheduler {

// What a thread does before give() happens before what another does after a later take().
class HandOver {
 public:
#ifdef __SANITIZE_THREAD__
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace weft::scheduler
