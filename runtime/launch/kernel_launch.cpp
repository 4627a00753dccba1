#include "runtime/launch/kernel_launch.h"

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/base/settings.h"
#include "runtime/launch/printf_buffer.h"
#include "runtime/launch/workspace.h"
#include "runtime/watch/span.h"
#include "scheduler/clock.h"
#include "target/capabilities.h"

namespace weft::launch {
namespace {

constexpr uint64_t kBaselineChecks = 16;

uint64_t private_bytes(const Code& code, const abi::Extent& local_size) {
  return code.kernel->layout.scratch_bytes(local_size) + code.kernel->layout.stack_bytes;
}

std::string describe_range(const compiler::KernelInfo& kernel, const Range& range, const Code& code) {
  const auto text = [&](const abi::Extent& size) {
    std::string all = std::to_string(size[0]);
    for (uint32_t axis = 1; axis < range.dimensions; ++axis) all += join("x", size[axis]);
    return all;
  };
  return join(text(range.global_size), " work-items in groups of ",
              text(local_size_for(kernel, range, code.variant, code.kernel->alternatives)));
}

}  // namespace

KernelLaunch::KernelLaunch(Processor& processor, CodeStore& store, Arguments arguments, const Range& range)
    : team_(processor.team), kernel_(store.info()), arguments_(std::move(arguments)), range_(range) {
  const auto require_private = [&](uint64_t bytes) {
    require(bytes <= target::kMaxPrivateBytesPerThread, CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " needs ", bytes,
            " bytes of private memory on a thread, and the limit is ", target::kMaxPrivateBytesPerThread);
  };
  const uint64_t local_bytes = saturating_add(kernel_.local_bytes, arguments_.local_bytes);
  require(local_bytes <= kLocalMemoryBytes, CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " needs ", local_bytes,
          " bytes of local memory, and the device has ", kLocalMemoryBytes);
  require_private(kernel_.private_bytes);

  range_.local_size = choose_local_size(kernel_, range, team_.size());
  const uint64_t reachable_bytes = std::max(arguments_.largest_memory_bytes, store.program().global_variable_bytes());
  compiler::Variant variant = choose_variant(kernel_, range, range_.local_size, processor.target, reachable_bytes);
  variant.facts.values = std::move(arguments_.samplers);
  variant.facts.image_formats = std::move(arguments_.image_formats);
  variant.checks = settings().checks;
  // Looking for races gains so much from this fact that even the general variant has it.
  variant.facts.disjoint_buffers = variant.checks.races && buffers_are_disjoint(arguments_);
  tuner_ = store.tuner_for(variant);
  general_ = tuner_->general_code(variant, choose_goal(range));
  require_private(private_bytes(*general_, range_.local_size));
}

// The code is chosen only now, so that launches which were enqueued long ago gain from what has been learnt since.
void KernelLaunch::run(abi::DeviceCalls* calls) {
  device_calls_ = calls;
  const LaunchView view{kernel_, arguments_, range_.global_size, range_.local_size};
  const auto [chosen, wants_time] = tuner_->choose(view, general_);
  Code& code = private_bytes(*chosen, range_.local_size) <= target::kMaxPrivateBytesPerThread ? *chosen : *general_;
  const watch::Span span(watch::Activity::kernel, kernel_.name.c_str());
  if (span) {
    const std::string range = describe_range(kernel_, range_, code);
    if (!code.is_announced.exchange(true)) announce(kernel_, code, "runs a launch of " + range);
    span.note("range", range);
    span.note("variant", describe_variant(kernel_, code));
  }
  const uint64_t start = wants_time ? scheduler::now_nanoseconds() : 0;
  run_with(code);
  if (wants_time) tuner_->record(view, *chosen, scheduler::now_nanoseconds() - start);
}

void KernelLaunch::run_again(std::span<const std::byte> values, abi::DeviceCalls* calls) {
  device_calls_ = calls;
  arguments_.assign(values);
  run_with(*general_);
}

void KernelLaunch::run_range(const KernelCall& call, uint64_t first, uint64_t end) {
  if (runner_ != nullptr) return runner_->run_groups(call, first, end);
  run_groups(call, first, end);
}

KernelCall KernelLaunch::call_of(const Code& code, const abi::Launch& launch) const {
  const compiler::KernelLayout& layout = code.kernel->layout;
  return {.entry = code.kernel->entry,
          .launch = &launch,
          .scratch_bytes = layout.scratch_bytes(launch.local_size),
          .stack_bytes = layout.stack_bytes,
          .flushes_denormals = kernel_.flushes_denormals};
}

// A launch of few work-items may still be long, so this one changes to proper code part of the way through.
void KernelLaunch::run_baseline(const abi::Launch& launch, uint64_t first, uint64_t end) {
  const uint64_t step = divide_up(volume(launch.group_count), kBaselineChecks);
  for (; first < end && !general_->is_outgrown(); first += step) {
    const uint64_t start = scheduler::now_nanoseconds();
    run_range(call_of(*general_, launch), first, std::min(first + step, end));
    general_->run_nanoseconds.fetch_add(scheduler::now_nanoseconds() - start, std::memory_order_relaxed);
  }
  if (first >= end) return;
  compiler::Variant variant = general_->variant;
  variant.facts.size_multiple = size_multiple(launch.global_size, launch.local_size, variant.choices.lane_axis);
  const std::shared_ptr<const Code> proper = tuner_->general_code(variant, compiler::Goal::fast_code);
  const bool fits = private_bytes(*proper, launch.local_size) <= target::kMaxPrivateBytesPerThread;
  run_range(call_of(fits ? *proper : *general_, launch), first, end);
}

void KernelLaunch::run_with(Code& code) {
  PrintfBuffer printed;
  abi::Launch launch = {.global_offset = range_.offset,
                        .global_size = range_.global_size,
                        .local_size = local_size_for(kernel_, range_, code.variant, code.kernel->alternatives),
                        .group_count = {},
                        .dimensions = range_.dimensions,
                        .arguments = arguments_.block(),
                        .printf_sink = &printed,
                        .local_argument_bytes = arguments_.local_span,
                        .device_calls = device_calls_};
  std::ranges::transform(launch.global_size, launch.local_size, launch.group_count.begin(), divide_up);
  const KernelCall call = call_of(code, launch);
  std::unique_ptr<watch::GroupRunner> runner;
  for (watch::Observer* observer : watch::observers()) {
    if (!runner)
      runner = observer->take_over({tuner_->program(), kernel_, *code.kernel, arguments_, launch, team_.size()});
  }
  runner_ = runner.get();
  team_.run(volume(launch.group_count), volume(launch.local_size), code.rate, [&](uint64_t first, uint64_t end) {
    const watch::Span span(watch::Activity::worker, kernel_.name.c_str());
    if (span) span.note("groups", join(first, " to ", end - 1));
    if (code.is_baseline()) {
      run_baseline(launch, first, end);
    } else {
      run_range(call, first, end);
    }
  });
  printed.flush();
  if (runner) runner->finish();
}

}  // namespace weft::launch
