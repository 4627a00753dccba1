// The command that runs a kernel over an NDRange.
#pragma once

#include <memory>
#include <span>

#include "runtime/core/platform.h"
#include "runtime/core/queue.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/code_store.h"
#include "runtime/launch/plan.h"
#include "runtime/launch/workspace.h"

namespace weft::check {
class LaunchCheck;
}  // namespace weft::check

namespace weft::launch {

class KernelLaunch final : public core::Action {
 public:
  // Plans the launch and compiles its variant if need be, so that whatever can be refused is refused at the enqueue.
  KernelLaunch(const core::Device& device, CodeStore& store, Arguments arguments, const Range& range);

  // Runs a launch that is in no queue, and waits for it. `calls` is for a kernel that uses device-side enqueue.
  void run_now(abi::DeviceCalls* calls = nullptr);
  // The same range with another argument block, and none of the tuner's locks. For a kernel without memory arguments.
  void run_again(std::span<const std::byte> values, abi::DeviceCalls* calls);

  void describe(check::Footprint& footprint) const override;

 private:
  void perform() override { run_now(); }
  void run_with(Code& code);
  void run_stopgap(const abi::Launch& launch, uint64_t first, uint64_t end);
  void run_range(const KernelCall& call, uint64_t first, uint64_t end);
  KernelCall call_of(const Code& code, const abi::Launch& launch) const;

  scheduler::Team& team_;
  const compiler::KernelInfo& kernel_;  // The tuner keeps it alive.
  Arguments arguments_;
  Range range_;
  abi::DeviceCalls* device_calls_ = nullptr;
  std::shared_ptr<Tuner> tuner_;
  std::shared_ptr<Code> general_;
  check::LaunchCheck* check_ = nullptr;  // While code with checks runs.
};

}  // namespace weft::launch
