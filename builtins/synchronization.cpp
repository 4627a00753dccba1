// Barriers, fences, and the functions that ask where a generic pointer points.
#include "builtins/primitives.h"

namespace weft::builtins {
namespace {

using primitive::Space;

constexpr uint kLocalFence = 1;
constexpr uint kGlobalFence = 2;

// Whether other threads share the scope. A group runs on one.
bool spans_threads(int scope) {
  return scope == __OPENCL_MEMORY_SCOPE_DEVICE || scope == __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES;
}

}  // namespace

void barrier(uint /*flags*/) { primitive::barrier(); }
void work_group_barrier(uint /*flags*/) { primitive::barrier(); }
void work_group_barrier(uint flags, int scope) {
  const bool is_fence = flags > kLocalFence && spans_threads(scope);
  if (is_fence) __atomic_thread_fence(__ATOMIC_RELEASE);
  primitive::barrier();
  if (is_fence) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

// Lanes already run in step. It remains to keep memory accesses on their side, and the call among the lanes.
void sub_group_barrier(uint /*flags*/) {
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
  primitive::from_first_lane(0);
}
void sub_group_barrier(uint flags, int /*scope*/) { sub_group_barrier(flags); }

// In OpenCL 1.x this also orders a store before a later load, which only a full fence does.
void mem_fence(uint flags) {
  if ((flags & kGlobalFence) != 0) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  } else {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
}
void read_mem_fence(uint /*flags*/) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
void write_mem_fence(uint /*flags*/) { __atomic_thread_fence(__ATOMIC_RELEASE); }

void atomic_work_item_fence(uint flags, int order, int scope) {
  if (order == __ATOMIC_SEQ_CST && flags != kLocalFence && spans_threads(scope)) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  } else if (order != __ATOMIC_RELAXED) {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
}

uint get_fence(const WEFT_GENERIC void* pointer) {
  return primitive::space_of(pointer) == Space::local ? kLocalFence : kGlobalFence;
}

// Clang calls these by their unmangled names.
WEFT_GLOBAL void* to_global(WEFT_GENERIC void* pointer) asm("__to_global");
WEFT_LOCAL void* to_local(WEFT_GENERIC void* pointer) asm("__to_local");
void* to_private(WEFT_GENERIC void* pointer) asm("__to_private");

WEFT_GLOBAL void* to_global(WEFT_GENERIC void* pointer) {
  return primitive::space_of(pointer) == Space::global ? (WEFT_GLOBAL void*)pointer : nullptr;
}
WEFT_LOCAL void* to_local(WEFT_GENERIC void* pointer) {
  return primitive::space_of(pointer) == Space::local ? (WEFT_LOCAL void*)pointer : nullptr;
}
void* to_private(WEFT_GENERIC void* pointer) {
  return primitive::space_of(pointer) == Space::private_memory ? (void*)pointer : nullptr;
}

}  // namespace weft::builtins
