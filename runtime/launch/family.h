// Runs a kernel that uses device-side enqueue, and then all that descend from it.
//
// Children run in rounds, each of those that were ready when it began. So none starts before its parent's groups have
// ended, which every flag allows, and what a parent's variant holds back until then has been written.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/base/report.h"
#include "runtime/launch/child_calls.h"
#include "runtime/launch/kernel_launch.h"

namespace weft::launch {

class Family {
 public:
  // What it is given by reference must outlive it. Throws as KernelLaunch does.
  Family(Processor& processor, Executable& executable, CodeStore& parent, DeviceQueues queues, Arguments&& arguments,
         const Range& range, const ErrorListener& context);

  KernelLaunch& parent() { return parent_; }
  void run();
  uint64_t parent_end_nanoseconds() const { return parent_end_; }

 private:
  using Children = std::span<std::unique_ptr<Child>>;

  void run_round(Children children);
  void run_in_turn(Children children);

  const ErrorListener& context_;
  Heritage heritage_;
  KernelLaunch parent_;
  scheduler::Rate rate_;  // In children.
  uint64_t parent_end_ = 0;
  // Why a child could not run. Those that follow are not tried, since each might take a whole compile to fail.
  std::atomic<cl_int> fault_ = CL_SUCCESS;
};

}  // namespace weft::launch
