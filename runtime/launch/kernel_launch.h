// Runs a kernel over an NDRange.
#pragma once

#include <memory>
#include <span>

#include "runtime/base/arguments.h"
#include "runtime/launch/code_store.h"
#include "runtime/launch/plan.h"
#include "runtime/launch/processor.h"
#include "runtime/watch/observer.h"

namespace weft::launch {

class KernelLaunch {
 public:
  // Plans the launch and compiles its variant if need be, so that whatever can be refused is refused at the enqueue.
  KernelLaunch(Processor& processor, CodeStore& store, Arguments arguments, const Range& range);

  // `calls` is for a kernel that uses device-side enqueue.
  void run(abi::DeviceCalls* calls = nullptr);
  // The same range with another argument block, and none of the tuner's locks. For a kernel without memory arguments.
  void run_again(std::span<const std::byte> values, abi::DeviceCalls* calls);

  const compiler::KernelInfo& kernel() const { return kernel_; }
  const Arguments& arguments() const { return arguments_; }
  // Null unless the code has checks.
  const compiler::CheckTable* check_table() const { return general_->kernel->check_table.get(); }

 private:
  void run_with(Code& code);
  void run_baseline(const abi::Launch& launch, uint64_t first, uint64_t end);
  void run_range(const KernelCall& call, uint64_t first, uint64_t end);
  KernelCall call_of(const Code& code, const abi::Launch& launch) const;

  scheduler::Team& team_;
  const compiler::KernelInfo& kernel_;  // The tuner keeps it alive.
  Arguments arguments_;
  Range range_;
  abi::DeviceCalls* device_calls_ = nullptr;
  std::shared_ptr<Tuner> tuner_;
  std::shared_ptr<Code> general_;
  watch::GroupRunner* runner_ = nullptr;  // An observer's, while the launch runs.
};

}  // namespace weft::launch
