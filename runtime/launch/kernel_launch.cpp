#include "runtime/launch/kernel_launch.h"

#include <algorithm>
#include <utility>

#include "runtime/core/arithmetic.h"
#include "runtime/core/error.h"
#include "runtime/core/limits.h"

namespace weft::launch {

KernelLaunch::KernelLaunch(const core::Device& device, CodeStore& store, Arguments arguments, const Range& range)
    : team_(device.team()), arguments_(std::move(arguments)) {
  const compiler::KernelInfo& kernel = store.info();
  const auto require_private = [&](uint64_t bytes) {
    core::require(bytes <= core::kMaxPrivateBytesPerThread, CL_OUT_OF_RESOURCES, "kernel ", kernel.name, " needs ",
                  bytes, " bytes of private memory on a thread, and the limit is ", core::kMaxPrivateBytesPerThread);
  };
  const uint64_t local_bytes = core::saturating_add(kernel.local_bytes, arguments_.local_bytes);
  core::require(local_bytes <= core::kLocalMemoryBytes, CL_OUT_OF_RESOURCES, "kernel ", kernel.name, " needs ",
                local_bytes, " bytes of local memory, and the device has ", core::kLocalMemoryBytes);
  require_private(kernel.private_bytes);

  const abi::Extent local_size = choose_local_size(kernel, range, team_.size());
  const uint64_t reachable_bytes =
      std::max(arguments_.largest_memory_bytes, store.executable().program().global_variable_bytes());
  compiler::Variant variant = choose_variant(kernel, range, local_size, device.isa(), reachable_bytes);
  variant.known_arguments = std::move(arguments_.known);
  code_ = store.code_for(variant);

  launch_ = {.global_offset = range.offset,
             .global_size = range.global_size,
             .local_size = local_size,
             .group_count = {},
             .dimensions = range.dimensions,
             .arguments = arguments_.block(),
             .printf_sink = &printed_,
             .local_argument_bytes = arguments_.local_span};
  std::ranges::transform(range.global_size, local_size, launch_.group_count.begin(), core::divide_up);
  const compiler::KernelLayout& layout = code_->kernel->layout;
  call_ = {.entry = code_->kernel->entry,
           .launch = &launch_,
           .scratch_bytes = layout.scratch_bytes(local_size),
           .stack_bytes = layout.stack_bytes,
           .flushes_denormals = kernel.flushes_denormals};
  require_private(call_.scratch_bytes + call_.stack_bytes);
}

void KernelLaunch::perform() {
  team_.run(volume(launch_.group_count), volume(launch_.local_size), code_->pace,
            [this](uint64_t first, uint64_t end) { run_groups(call_, first, end); });
  printed_.flush();
}

}  // namespace weft::launch
