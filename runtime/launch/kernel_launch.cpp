#include "runtime/launch/kernel_launch.h"

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/base/settings.h"
#include "runtime/launch/first_touch.h"
#include "runtime/launch/printf_buffer.h"
#include "runtime/launch/slices.h"
#include "runtime/launch/workspace.h"
#include "runtime/watch/noted_chunks.h"
#include "runtime/watch/span.h"
#include "scheduler/clock.h"
#include "target/capabilities.h"

namespace weft::launch {
namespace {

// A group with less private memory than this in its source is far from the limit, whatever the compiler adds.
constexpr uint64_t kHarmlessPrivateBytes = target::kMaxPrivateBytesPerThread / 64;

void require_private(const compiler::KernelInfo& kernel, uint64_t bytes) {
  require(bytes <= target::kMaxPrivateBytesPerThread, CL_OUT_OF_RESOURCES, "kernel ", kernel.name, " needs ", bytes,
          " bytes of private memory on a thread, and the limit is ", target::kMaxPrivateBytesPerThread);
}

std::string describe_range(const abi::Launch& launch) {
  const auto text = [&](const abi::Extent& size) {
    std::string all = std::to_string(size[0]);
    for (uint32_t axis = 1; axis < launch.dimensions; ++axis) all += join("x", size[axis]);
    return all;
  };
  return join(text(launch.global_size), " work-items in groups of ", text(launch.local_size));
}

void set_local_size(abi::Launch& launch, const abi::Extent& local_size) {
  launch.local_size = local_size;
  launch.group_count = {1, 1, 1};
  for (size_t axis = 0; axis < launch.dimensions; ++axis)
    launch.group_count[axis] = divide_up(launch.global_size[axis], local_size[axis]);
}

}  // namespace

KernelLaunch::KernelLaunch(Processor& processor, CodeStore& store, Arguments&& arguments, const Range& range)
    : team_(processor.team), kernel_(store.info()), arguments_(std::move(arguments)), range_(range) {
  const uint64_t local_bytes = saturating_add(kernel_.local_bytes, arguments_.local_bytes);
  require(local_bytes <= kLocalMemoryBytes, CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " needs ", local_bytes,
          " bytes of local memory, and the device has ", kLocalMemoryBytes);
  require_private(kernel_, kernel_.private_bytes);

  range_.local_size = choose_local_size(kernel_, range, team_.size());
  disjoint_buffers_ = buffers_are_disjoint(arguments_);
  const uint64_t reachable_bytes = std::max(arguments_.largest_memory_bytes, store.program().global_variable_bytes());
  compiler::Variant variant = choose_variant(kernel_, range, range_.local_size, processor.target, reachable_bytes);
  variant.facts.values = std::move(arguments_.samplers);
  variant.facts.image_formats = std::move(arguments_.image_formats);
  variant.checks = settings().checks;
  tuner_ = &store.tuner_for(variant, volume(range_.global_size));
  routine_ = tuner_->find_routine(view());
  had_code_at_once_ = routine_ != nullptr || tuner_->prepare(view());
  if (kernel_.private_bytes * volume(range_.local_size) > kHarmlessPrivateBytes)
    require_private(kernel_, private_bytes(wait_for_code(), range_.local_size));
}

const compiler::KernelCode& KernelLaunch::wait_for_code() { return *tuner_->choose(view()).code->kernel; }

// The code is chosen only now, so that launches which were enqueued long ago gain from what has been learnt since.
void KernelLaunch::run(abi::DeviceCalls* calls) { last_code_ = run_turns(tuner_->choose(view(), routine_), calls); }

void KernelLaunch::replay() {
  require(!tuner_->is_inherited(), CL_OUT_OF_RESOURCES, "the launch was recorded before this process was forked");
  const Routine* routine = replayed_routine_.load(std::memory_order_acquire);
  if (!tuner_->is_current(routine)) {
    routine = tuner_->find_routine(view());
    replayed_routine_.store(routine, std::memory_order_release);
    if (routine == nullptr) tuner_->prepare(view());
  }
  run_turns(tuner_->choose(view(), routine), nullptr);
}

void KernelLaunch::run_again(std::span<const std::byte> values, abi::DeviceCalls* calls) {
  arguments_.assign(values);
  routine_ = nullptr;
  if (!hold(last_code_->kernel->relies_on, view(), range_.local_size)) return run(calls);
  last_code_ = run_turns({.code = last_code_}, calls);
}

abi::Extent KernelLaunch::local_size_of(const Code& code) const {
  const compiler::KernelCode& made = *code.kernel;
  const abi::Extent preferred = local_size_for(kernel_, range_, made.layout, team_.size());
  // The facts of merged groups are about those that the kernel sees.
  const bool is_usable = preferred != range_.local_size && has_room(made, preferred) &&
                         (made.layout.merged_group_size != 0 || hold(made.relies_on, view(), preferred));
  return is_usable ? preferred : range_.local_size;
}

Code* KernelLaunch::run_turns(Tuner::Turn turn, abi::DeviceCalls* calls) {
  const auto printed = kernel_.uses_printf ? std::make_shared<PrintfBuffer>() : nullptr;
  abi::Launch launch = {.global_offset = range_.offset,
                        .global_size = range_.global_size,
                        .local_size = {},
                        .group_count = {},
                        .dimensions = range_.dimensions,
                        .arguments = arguments_.block(),
                        .printf_sink = printed.get(),
                        .local_argument_bytes = arguments_.local_span,
                        .device_calls = calls};
  set_local_size(launch, local_size_of(*turn.code));
  require_private(kernel_, private_bytes(*turn.code->kernel, launch.local_size));
  const watch::Span span(watch::Activity::kernel, kernel_.name.c_str());
  std::unique_ptr<watch::GroupRunner> runner;
  for (watch::Observer* observer : watch::observers()) {
    if (!runner)
      runner = observer->take_over({tuner_->program(), kernel_, *turn.code->kernel, arguments_, launch, team_.size()});
  }

  for (uint64_t first = 0;;) {
    const uint64_t groups = volume(launch.group_count);
    // An observer's runner is made for one code.
    const uint64_t end = turn.wants_time && !turn.is_whole && !runner
                             ? end_of_slice(launch, first, team_.size(), turn.item_picoseconds, turn.is_duel)
                             : groups;
    if (first == 0 && end != groups) place_new_pages(team_, view());
    const uint64_t start = turn.wants_time ? scheduler::now_nanoseconds() : 0;
    turn.code->rate.assume(turn.item_picoseconds);
    run_slice(*turn.code, launch, first, end, runner.get());
    if (turn.wants_time) {
      const uint64_t done = items_before(launch, end);
      tuner_->record(view(), turn,
                     {scheduler::now_nanoseconds() - start, done - items_before(launch, first),
                      volume(launch.global_size) - done});
    }
    if (end == groups) break;
    const Tuner::Turn next = tuner_->choose(view());
    const abi::Extent local_size = local_size_of(*next.code);
    const std::optional<uint64_t> place = regroup(launch, end, local_size);
    first = place.value_or(end);
    if (place) set_local_size(launch, local_size);
    turn = place
               ? next
               : Tuner::Turn{
                     .code = turn.code, .wants_time = true, .item_picoseconds = next.item_picoseconds, .key = next.key};
  }
  if (span) {
    span.note("range", describe_range(launch));
    span.note("variant", describe_variant(kernel_, *turn.code));
  }
  if (printed) printed->flush();
  if (runner) runner->finish();
  return turn.code;
}

void KernelLaunch::run_slice(Code& code, const abi::Launch& launch, uint64_t first, uint64_t end,
                             watch::GroupRunner* runner) {
  if (watch::is_on() && !code.is_announced.exchange(true))
    announce(kernel_, code, "runs a launch of " + describe_range(launch));
  const compiler::KernelLayout& layout = code.kernel->layout;
  const KernelCall call = {.entry = code.kernel->entry,
                           .launch = &launch,
                           .scratch_bytes = layout.scratch_bytes(launch.local_size),
                           .stack_bytes = layout.stack_bytes,
                           .flushes_denormals = kernel_.flushes_denormals};
  const auto run_here = [&](abi::Chunks& groups) {
    return runner != nullptr ? runner->run_groups(call, groups) : run_groups(call, groups);
  };
  const auto body = [&](abi::Chunks& groups) {
    const watch::Span span(watch::Activity::worker, kernel_.name.c_str());
    if (!span) return run_here(groups);
    watch::NotedChunks noted(groups);
    run_here(noted);
    span.note("groups", noted.text());
  };
  const uint64_t groups = volume(launch.group_count);
  const uint64_t bytes = arguments_.memory_bytes();
  const scheduler::Workload work{.first = first,
                                 .end = end,
                                 .weight = volume(launch.local_size),
                                 .bytes = end - first == groups ? bytes : bytes / divide_up(groups, end - first),
                                 .is_in_order = code.kernel->transformations.has(compiler::Transformation::spin_wait)};
  team_.run(work, code.rate, std::cref(body));
}

}  // namespace weft::launch
