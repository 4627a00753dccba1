// cl_khr_kernel_clock. Every scope reads the time-stamp counter, or Arm's system timer, which all cores share.
#include "builtins/types.h"

namespace weft::builtins {

#define WEFT_CLOCK(scope)                                             \
  ulong clock_read_##scope() { return __builtin_readcyclecounter(); } \
  Vector<uint, 2> clock_read_hilo_##scope() { return as<Vector<uint, 2>>(clock_read_##scope()); }

WEFT_CLOCK(device)
WEFT_CLOCK(work_group)
WEFT_CLOCK(sub_group)

}  // namespace weft::builtins
