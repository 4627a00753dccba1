// Answers one running kernel's calls for device-side enqueue: checks each, and passes it on to the graph.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "abi/device_calls.h"
#include "runtime/base/error.h"
#include "runtime/launch/child.h"
#include "runtime/launch/child_graph.h"
#include "runtime/launch/code_store.h"

namespace weft::launch {

// The handles of the device queues that a launch's kernels can name.
struct DeviceQueues {
  uint64_t preferred = 0;
  std::vector<uint64_t> all;
};

// What a launch by the host shares with all that descend from it.
struct Heritage {
  Processor& processor;
  Executable& executable;
  DeviceQueues queues;
  // Children reach the same memory, through the pointers that they capture.
  size_t largest_memory_bytes = 0;

  ChildGraph graph{};
  // Why the first enqueue that failed did, since most kernels ignore the result.
  std::atomic<bool> has_refused = false;
  std::unique_ptr<Error> first_refusal{};
};

class ChildCalls final : public abi::DeviceCalls {
 public:
  ChildCalls(Heritage& heritage, ChildStack& enqueued) : heritage_(heritage), enqueued_(enqueued) {}

  uint64_t default_queue() noexcept override { return heritage_.queues.preferred; }
  abi::EnqueueResult enqueue(const abi::EnqueueRequest* request) noexcept override;
  unsigned query(abi::BlockQuery query, uint64_t block, const abi::NdRange* range) noexcept override;

  uint64_t create_user_event() noexcept override { return heritage_.graph.create_user_event(); }
  bool is_valid_event(uint64_t event) noexcept override { return heritage_.graph.is_valid(event); }
  void retain_event(uint64_t event) noexcept override { heritage_.graph.retain(event); }
  void release_event(uint64_t event) noexcept override { heritage_.graph.release(event); }
  void set_event_status(uint64_t event, int status) noexcept override { heritage_.graph.set_status(event, status); }
  void capture_times(uint64_t event, uint64_t* times) noexcept override { heritage_.graph.capture_times(event, times); }

 private:
  abi::EnqueueResult try_to_enqueue(const abi::EnqueueRequest& request);
  abi::EnqueueResult read_block(const abi::EnqueueRequest& request, Child& child);
  template <class... Parts>
  abi::EnqueueResult refuse(abi::EnqueueResult result, const Parts&... parts);

  Heritage& heritage_;
  ChildStack& enqueued_;
};

}  // namespace weft::launch
