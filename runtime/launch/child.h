// A command that a kernel has enqueued: a block over a range, or a marker.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/launch/code_store.h"
#include "runtime/launch/plan.h"

namespace weft::launch {

struct Child;
struct DeviceEvent;

// Takes no memory of its own, so nothing can fail once a child exists. Only push may be called by several threads.
class ChildStack {
 public:
  ChildStack() = default;
  ChildStack(const ChildStack&) = delete;
  ChildStack& operator=(const ChildStack&) = delete;
  ~ChildStack();

  void push(std::unique_ptr<Child> child);
  // Null if there is none.
  std::unique_ptr<Child> pop();

 private:
  std::atomic<Child*> top_ = nullptr;
};

struct Child {
  CodeStore* block = nullptr;  // Null if there is nothing to run.
  Range range;
  std::vector<std::byte> values;  // The argument block.
  uint32_t local_bytes = 0;
  uint32_t local_span = 0;

  std::vector<DeviceEvent*> waits;
  DeviceEvent* event = nullptr;
  DeviceEvent* scope = nullptr;  // The event of its nearest ancestor that has one.
  cl_int status = CL_SUCCESS;    // An error keeps it from running.
  ChildStack enqueued;           // Its own children, until it has run.
  Child* below = nullptr;

  size_t footprint() const { return sizeof(Child) + values.capacity() + waits.capacity() * sizeof(void*); }
};

inline ChildStack::~ChildStack() {
  while (pop()) {
  }
}

inline void ChildStack::push(std::unique_ptr<Child> child) {
  Child* added = child.release();
  added->below = top_.load(std::memory_order_relaxed);
  while (!top_.compare_exchange_weak(added->below, added, std::memory_order_release, std::memory_order_relaxed)) {
  }
}

inline std::unique_ptr<Child> ChildStack::pop() {
  Child* taken = top_.load(std::memory_order_acquire);
  if (taken != nullptr) top_.store(taken->below, std::memory_order_relaxed);
  return std::unique_ptr<Child>(taken);
}

}  // namespace weft::launch
