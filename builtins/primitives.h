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

inline constexpr int kMaxLanes = 16;
template <class T>
using Lanes = Vector<T, kMaxLanes>;

#define WEFT_ALL_LANES(T) Lanes<T> all_lanes(T value, T fill) asm("__weft_all_lanes_" #T)
WEFT_INTEGERS(WEFT_ALL_LANES);
WEFT_FLOAT_AND_DOUBLE(WEFT_ALL_LANES);

inline uint group_size() { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

}  // namespace weft::builtins::primitive
