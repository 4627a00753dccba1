// Runs a kernel over an NDRange.
#pragma once

#include <atomic>
#include <span>

#include "runtime/base/arguments.h"
#include "runtime/launch/code_store.h"
#include "runtime/launch/plan.h"
#include "runtime/launch/processor.h"
#include "runtime/watch/observer.h"

namespace weft::launch {

class KernelLaunch {
 public:
  // Plans the launch, refuses one that is past a limit, and has its code compiled meanwhile if there is none. The
  // processor and the store must outlive it.
  KernelLaunch(Processor& processor, CodeStore& store, Arguments&& arguments, const Range& range);

  bool had_code_at_once() const { return had_code_at_once_; }
  // Throws if the kernel cannot be compiled.
  const compiler::KernelCode& wait_for_code();

  // `calls` is for a kernel that uses device-side enqueue.
  void run(abi::DeviceCalls* calls = nullptr);
  // After `run`: the same range with another argument block, and without the tuner's lock. For a kernel whose only
  // arguments are a block's.
  void run_again(std::span<const std::byte> values, abi::DeviceCalls* calls);
  // In place of `run`, any number of times and on several threads at once. The tuner counts each as a launch.
  void replay();

  const compiler::KernelInfo& kernel() const { return kernel_; }
  const Arguments& arguments() const { return arguments_; }

 private:
  LaunchView view() const { return {kernel_, arguments_, range_, disjoint_buffers_, team_.size()}; }
  abi::Extent local_size_of(const Code& code) const;
  // Returns the code that ran last.
  Code* run_turns(Tuner::Turn turn, abi::DeviceCalls* calls);
  void run_slice(Code& code, const abi::Launch& launch, uint64_t first, uint64_t end, watch::GroupRunner* runner);

  scheduler::Team& team_;
  const compiler::KernelInfo& kernel_;
  Arguments arguments_;
  Range range_;
  bool disjoint_buffers_ = false;
  bool had_code_at_once_ = false;
  Tuner* tuner_ = nullptr;
  const Routine* routine_ = nullptr;
  std::atomic<const Routine*> replayed_routine_ = nullptr;
  Code* last_code_ = nullptr;
};

}  // namespace weft::launch
