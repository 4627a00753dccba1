// What the kernel pipeline implements; see compiler/ir_contract.h.
#pragma once

#include "builtins/types.h"

// Outside any namespace, these have the same mangled names as in OpenCL C.
[[gnu::const]] unsigned long get_local_size(unsigned dimension);
[[gnu::const]] unsigned long get_enqueued_local_size(unsigned dimension);
[[gnu::const]] unsigned long get_local_linear_id();

namespace weft::builtins::primitive {

enum class Space : uint { private_memory, global, constant, local };

void barrier() asm("__weft_barrier");
[[gnu::const]] void* launch() asm("__weft_launch");
[[gnu::const]] WEFT_LOCAL ulong* group_scratch() asm("__weft_group_scratch");
[[gnu::const]] Space space_of(const WEFT_GENERIC void* pointer) asm("__weft_space_of");
[[gnu::const]] uint image_format(const void* image) asm("__weft_image_format");
[[gnu::const]] uint sub_group_size() asm("__weft_sub_group_size");
[[gnu::const]] uint lane() asm("__weft_lane");

// The first kCount lanes.
template <int kCount>
struct Gather;

#define WEFT_ALL_LANES(count, T) \
  static Vector<T, count> all_lanes(T value, T fill) asm("__weft_all_lanes_" #T "_" #count)
#define WEFT_GATHER(count)                        \
  template <>                                     \
  struct Gather<count> {                          \
    WEFT_INTEGERS(WEFT_ALL_LANES, count);         \
    WEFT_FLOAT_AND_DOUBLE(WEFT_ALL_LANES, count); \
  }
WEFT_GATHER(16);
WEFT_GATHER(32);
WEFT_GATHER(64);

// The lanes of a sub-group meet here.
template <class T>
T from_first_lane(T value) {
  return Gather<16>::all_lanes(value, T(0))[0];
}

inline uint group_size() { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

}  // namespace weft::builtins::primitive
