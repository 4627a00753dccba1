// The command for a kernel that uses device-side enqueue. It runs the kernel, and then all that descend from it.
//
// Children run in rounds, each of those that were ready when it began. So none starts before its parent's groups have
// ended, which every flag allows, and what a parent's variant holds back until then has been written.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/core/kernel.h"
#include "runtime/core/queue.h"
#include "runtime/launch/child_calls.h"
#include "runtime/launch/kernel_launch.h"

namespace weft::launch {

class Family final : public core::Action {
 public:
  // Throws as KernelLaunch does.
  Family(const core::Device& device, const core::Kernel& kernel, Arguments arguments, const Range& range);

 private:
  using Children = std::span<std::unique_ptr<Child>>;

  void perform() override;
  // Why a child could not run. Those that follow are not tried, since each might take a whole compile to fail.
  std::atomic<cl_int> fault_ = CL_SUCCESS;
  uint64_t own_end_nanoseconds() const override { return own_end_; }
  void run_round(Children children);
  void run_in_turn(Children children);

  const core::Context& context_;
  Heritage heritage_;
  KernelLaunch parent_;
  scheduler::Pace pace_;  // In children.
  uint64_t own_end_ = 0;
};

}  // namespace weft::launch
