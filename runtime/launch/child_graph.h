// The children that descend from one launch by the host, the events between them, and which of them are ready.
//
// A child is complete when all that descend from it are. Only an event can show that, so only events keep count, and a
// child without one is gone once it has run. The newest children are the first to be ready. Recursion therefore takes
// memory only for the branches that it has yet to visit.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "abi/device_calls.h"
#include "runtime/launch/child.h"

namespace weft::launch {

struct DeviceEvent {
  // Its place, from 1, in the low half. The high half counts the uses of that place, which tells a stale handle.
  uint64_t handle = 0;
  uint64_t references = 0;  // Those of kernels.
  uint64_t holds = 0;       // Its command's, and those of the children that wait for it.
  uint64_t unfinished = 0;  // Its command and the children in its scope.
  bool is_user = false;
  bool has_ended = false;
  cl_int status = CL_COMPLETE;
  DeviceEvent* next = nullptr;  // The scope of its command, or the next free event.
  ChildStack waiters;
  uint64_t start_nanoseconds = 0;
  uint64_t own_nanoseconds = 0;
  uint64_t whole_nanoseconds = 0;
  uint64_t* captured_times = nullptr;
};

class ChildGraph {
 public:
  // For running kernels, on any thread. A handle that is not valid does nothing.

  // Finds room for a child, and gives it its events. Throws std::bad_alloc.
  abi::EnqueueResult admit(Child& child, std::span<const uint64_t> waits, uint64_t* event);
  // 0 if there is no room.
  uint64_t create_user_event();
  bool is_valid(uint64_t handle);
  void retain(uint64_t handle);
  void release(uint64_t handle);
  void set_status(uint64_t handle, cl_int status);
  void capture_times(uint64_t handle, uint64_t* times);

  // For one thread, while no kernel runs.

  // Takes on the children of the host's launch.
  void start(ChildStack& children) { adopt(children, nullptr); }
  std::vector<std::unique_ptr<Child>> take_ready(size_t most);
  // For a child that has run or failed.
  void finish(std::unique_ptr<Child> child);
  // The status of the first child that failed.
  cl_int status() const { return status_; }
  uint64_t unfinished() const { return unfinished_; }

 private:
  abi::EnqueueResult attach_events(Child& child, std::span<const uint64_t> waits, uint64_t* event);
  DeviceEvent* find(uint64_t handle);
  DeviceEvent* make_event();
  void free_if_unused(DeviceEvent& event);
  void drop_hold(DeviceEvent& event);
  void end(DeviceEvent& event);
  void adopt(ChildStack& children, DeviceEvent* scope);
  void advance(std::unique_ptr<Child> child);

  std::atomic<size_t> bytes_ = 0;
  std::mutex mutex_;
  std::deque<DeviceEvent> events_;
  DeviceEvent* first_free_ = nullptr;
  ChildStack ready_;
  uint64_t unfinished_ = 0;
  cl_int status_ = CL_COMPLETE;
};

}  // namespace weft::launch
