// The command that runs a kernel over an NDRange.
#pragma once

#include <memory>

#include "abi/launch.h"
#include "runtime/core/platform.h"
#include "runtime/core/queue.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/code_store.h"
#include "runtime/launch/plan.h"
#include "runtime/launch/printf_buffer.h"
#include "runtime/launch/workspace.h"

namespace weft::launch {

class KernelLaunch final : public core::Action {
 public:
  // Plans the launch and compiles its variant if need be, so that whatever can be refused is refused at the enqueue.
  KernelLaunch(const core::Device& device, CodeStore& store, Arguments arguments, const Range& range);

 private:
  void perform() override;

  scheduler::Team& team_;
  Arguments arguments_;
  std::shared_ptr<Code> code_;
  PrintfBuffer printed_;
  abi::Launch launch_{};
  KernelCall call_;
};

}  // namespace weft::launch
