#include "runtime/launch/kernel_launch.h"

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/check/footprint.h"
#include "runtime/check/launch_check.h"
#include "runtime/core/arithmetic.h"
#include "runtime/core/error.h"
#include "runtime/core/limits.h"
#include "runtime/core/settings.h"
#include "runtime/launch/printf_buffer.h"
#include "runtime/trace/span.h"
#include "runtime/trace/summary.h"
#include "scheduler/clock.h"

namespace weft::launch {
namespace {

constexpr uint64_t kStopgapChecks = 16;

uint64_t private_bytes(const Code& code, const abi::Extent& local_size) {
  return code.kernel->layout.scratch_bytes(local_size) + code.kernel->layout.stack_bytes;
}

std::string describe_range(const compiler::KernelInfo& kernel, const Range& range, const Code& code) {
  const auto text = [&](const abi::Extent& size) {
    std::string all = std::to_string(size[0]);
    for (uint32_t axis = 1; axis < range.dimensions; ++axis) all += core::join("x", size[axis]);
    return all;
  };
  return core::join(text(range.global_size), " work-items in groups of ",
                    text(local_size_for(kernel, range, code.variant, code.kernel->freedoms)));
}

}  // namespace

KernelLaunch::KernelLaunch(const core::Device& device, CodeStore& store, Arguments arguments, const Range& range)
    : team_(device.team()), kernel_(store.info()), arguments_(std::move(arguments)), range_(range) {
  const auto require_private = [&](uint64_t bytes) {
    core::require(bytes <= core::kMaxPrivateBytesPerThread, CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " needs ",
                  bytes, " bytes of private memory on a thread, and the limit is ", core::kMaxPrivateBytesPerThread);
  };
  const uint64_t local_bytes = core::saturating_add(kernel_.local_bytes, arguments_.local_bytes);
  core::require(local_bytes <= core::kLocalMemoryBytes, CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " needs ",
                local_bytes, " bytes of local memory, and the device has ", core::kLocalMemoryBytes);
  require_private(kernel_.private_bytes);

  range_.local_size = choose_local_size(kernel_, range, team_.size());
  const uint64_t reachable_bytes = std::max(arguments_.largest_memory_bytes, store.program().global_variable_bytes());
  compiler::Variant variant = choose_variant(kernel_, range, range_.local_size, device.isa(), reachable_bytes);
  variant.known_arguments = std::move(arguments_.known);
  variant.checks = core::settings().checks;
  // What the kernel only reads needs no shadow, unless it is also passed as something else.
  variant.disjoint_buffers = variant.checks.races && buffers_are_disjoint(arguments_);
  tuner_ = store.tuner_for(variant);
  general_ = tuner_->general_code(variant);
  require_private(private_bytes(*general_, range_.local_size));
}

// The code is chosen only now, so that launches which were enqueued long ago gain from what has been learnt since.
void KernelLaunch::run_now(abi::DeviceCalls* calls) {
  device_calls_ = calls;
  const LaunchView view{kernel_, arguments_, range_.global_size, range_.local_size};
  const auto [chosen, wants_time] = tuner_->choose(view, general_);
  Code& code = private_bytes(*chosen, range_.local_size) <= core::kMaxPrivateBytesPerThread ? *chosen : *general_;
  const core::Settings& settings = core::settings();
  if (settings.log_vectorizer && !code.is_announced.exchange(true))
    log_variant(kernel_, code, "runs a launch of " + describe_range(kernel_, range_, code));
  const trace::Span span("kernel", kernel_.name.c_str());
  if (span) {
    span.note("range", describe_range(kernel_, range_, code));
    span.note("variant", describe_variant(kernel_, code));
  }
  const bool is_timed = wants_time || settings.log_summary;
  const uint64_t start = is_timed ? scheduler::now_nanoseconds() : 0;
  run_with(code);
  const uint64_t nanoseconds = is_timed ? scheduler::now_nanoseconds() - start : 0;
  if (wants_time) tuner_->record(view, *chosen, nanoseconds);
  if (settings.log_summary) trace::count_launch(kernel_.name, nanoseconds);
}

void KernelLaunch::run_again(std::span<const std::byte> values, abi::DeviceCalls* calls) {
  device_calls_ = calls;
  arguments_.assign(values);
  run_with(*general_);
}

void KernelLaunch::describe(check::Footprint& footprint) const {
  footprint.add_kernel(kernel_, *general_->kernel->check_table, arguments_);
}

void KernelLaunch::run_range(const KernelCall& call, uint64_t first, uint64_t end) {
  if (check_ != nullptr) return check_->run_groups(call, first, end);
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
void KernelLaunch::run_stopgap(const abi::Launch& launch, uint64_t first, uint64_t end) {
  const uint64_t step = core::divide_up(volume(launch.group_count), kStopgapChecks);
  for (; first < end && !general_->is_outgrown(); first += step) {
    const uint64_t start = scheduler::now_nanoseconds();
    run_range(call_of(*general_, launch), first, std::min(first + step, end));
    general_->run_nanoseconds.fetch_add(scheduler::now_nanoseconds() - start, std::memory_order_relaxed);
  }
  if (first >= end) return;
  compiler::Variant variant = general_->variant;
  variant.row_multiple = row_multiple(launch.global_size, launch.local_size, variant.lane_axis);
  const std::shared_ptr<const Code> proper = tuner_->general_code(variant);
  const bool fits = private_bytes(*proper, launch.local_size) <= core::kMaxPrivateBytesPerThread;
  run_range(call_of(fits ? *proper : *general_, launch), first, end);
}

void KernelLaunch::run_with(Code& code) {
  PrintfBuffer printed;
  abi::Launch launch = {.global_offset = range_.offset,
                        .global_size = range_.global_size,
                        .local_size = local_size_for(kernel_, range_, code.variant, code.kernel->freedoms),
                        .group_count = {},
                        .dimensions = range_.dimensions,
                        .arguments = arguments_.block(),
                        .printf_sink = &printed,
                        .local_argument_bytes = arguments_.local_span,
                        .device_calls = device_calls_};
  std::ranges::transform(launch.global_size, launch.local_size, launch.group_count.begin(), core::divide_up);
  const KernelCall call = call_of(code, launch);
  std::unique_ptr<check::LaunchCheck> check;
  if (const auto& table = code.kernel->check_table) {
    check = std::make_unique<check::LaunchCheck>(kernel_, *table, arguments_, launch, team_.size());
  }
  check_ = check.get();
  team_.run(volume(launch.group_count), volume(launch.local_size), code.pace, [&](uint64_t first, uint64_t end) {
    const trace::Span span("worker", kernel_.name.c_str());
    if (span) span.note("groups", core::join(first, " to ", end - 1));
    if (code.is_stopgap()) {
      run_stopgap(launch, first, end);
    } else {
      run_range(call, first, end);
    }
  });
  printed.flush();
  if (check) check->finish(tuner_->program());
}

}  // namespace weft::launch
