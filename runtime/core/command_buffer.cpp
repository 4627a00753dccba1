#include "runtime/core/command_buffer.h"

#include <limits>
#include <map>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/core/kernel_command.h"
#include "runtime/launch/ranges.h"

namespace weft::core {
namespace {

bool has_uniform_groups(const LaunchRequest& request) {
  const launch::Range& range = request.range;
  for (uint32_t axis = 0; axis < range.dimensions; ++axis) {
    if (range.local_size[axis] != 0 && range.global_size[axis] % range.local_size[axis] != 0) return false;
  }
  return true;
}

}  // namespace

MutableCommand::MutableCommand(CommandBuffer& buffer, RecordingProperties properties, LaunchRequest request)
    : buffer_(buffer), properties_(std::move(properties)), kernel_(request.kernel), request_(std::move(request)) {
  error_context = &buffer.context();
  if (buffer.is_mutable()) request_.kernel = kernel_->clone();
}

launch::Range MutableCommand::range() const {
  const std::scoped_lock lock(buffer_.mutex_);
  return request_.range;
}

CommandBuffer::CommandBuffer(Queue& queue, RecordingProperties properties)
    : ContextObject(queue.context().shared_from_this()),
      queue_(queue.shared_from_this()),
      properties_(std::move(properties)),
      is_in_order_((queue.properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {}

khr::State CommandBuffer::state() const {
  const std::scoped_lock lock(mutex_);
  if (!is_finalized_) return khr::State::recording;
  return incomplete_launches_ == 0 ? khr::State::executable : khr::State::finalized;
}

void CommandBuffer::check_recording(std::span<const khr::SyncPoint> waits) const {
  const std::scoped_lock lock(mutex_);
  check_recording_under_lock(waits);
}

// A sync point is its command's index plus one, so that 0 is none.
void CommandBuffer::check_recording_under_lock(std::span<const khr::SyncPoint> waits) const {
  require(!is_finalized_, CL_INVALID_OPERATION, "the command buffer is finalized");
  for (const khr::SyncPoint wait : waits) {
    require(wait != 0 && wait <= commands_.size(), khr::kInvalidSyncPointWaitList, wait,
            " is not a sync point of this command buffer");
  }
  require(commands_.size() < std::numeric_limits<khr::SyncPoint>::max(), CL_OUT_OF_RESOURCES,
          "the command buffer has no sync point left");
}

khr::SyncPoint CommandBuffer::append(RecordedCommand command, std::span<const khr::SyncPoint> waits) {
  check_recording_under_lock(waits);
  const size_t index = commands_.size();
  const bool is_barrier = command.type == CL_COMMAND_BARRIER;
  const bool follows_all = is_in_order_ || (is_barrier && waits.empty());
  if (follows_all) {
    for (size_t earlier = last_to_follow_all_; earlier < index; ++earlier) command.waits.push_back(earlier);
  } else {
    for (const khr::SyncPoint wait : waits) command.waits.push_back(wait - 1);
    if (fence_) command.waits.push_back(*fence_);
  }
  commands_.push_back(std::make_shared<const RecordedCommand>(std::move(command)));
  if (follows_all) last_to_follow_all_ = index;
  if (is_barrier) fence_ = index;
  return index + 1;
}

khr::SyncPoint CommandBuffer::record(RecordedCommand command, std::span<const khr::SyncPoint> waits) {
  const std::scoped_lock lock(mutex_);
  return append(std::move(command), waits);
}

RecordedCommand CommandBuffer::plan(const LaunchRequest& request, bool may_lack_arguments) const {
  const Kernel& kernel = *request.kernel;
  const Device& device = queue_->device();
  RecordedCommand command;
  command.held.add(kernel.executable(device));
  const launch::Range& given = request.range;
  launch::Range range = launch::read_global_range(given.dimensions, given.offset.data(), given.global_size.data());
  const bool is_empty = abi::volume(range.global_size) == 0;
  if (!is_empty) {
    range.local_size =
        launch::read_local_size(kernel.info(device), range, request.has_local_size ? given.local_size.data() : nullptr);
  }
  if (may_lack_arguments && !kernel.has_all_arguments()) return command;
  Kernel::Binding binding = kernel.bind();
  command.user_lists = std::move(binding.user_lists);
  for (std::shared_ptr<const Memory>& buffer : binding.indirect_buffers) command.held.add(std::move(buffer));
  if (is_empty) {
    command.held.add(std::make_shared<Arguments>(std::move(binding.arguments)));
  } else {
    command.action = record_kernel_command(device, kernel, std::move(binding.arguments), range);
  }
  return command;
}

CommandBuffer::RecordedLaunch CommandBuffer::record_launch(LaunchRequest request, RecordingProperties properties,
                                                           std::span<const khr::SyncPoint> waits) {
  const bool may_lack_arguments = is_mutable() && (properties.flags & khr::kArgumentsField) != 0;
  auto launch = std::make_unique<MutableCommand>(*this, std::move(properties), std::move(request));
  RecordedCommand command = plan(launch->request_, may_lack_arguments);
  const std::scoped_lock lock(mutex_);
  // Nothing may fail once the command is in.
  if (launches_.size() == launches_.capacity()) launches_.reserve(2 * launches_.size() + 1);
  launch->index_ = commands_.size();
  const khr::SyncPoint point = append(std::move(command), waits);
  if (!launch->request_.kernel->has_all_arguments()) ++incomplete_launches_;
  return {point, *launches_.emplace_back(std::move(launch))};
}

void CommandBuffer::finalize() {
  const std::scoped_lock lock(mutex_);
  require(!is_finalized_, CL_INVALID_OPERATION, "the command buffer is already finalized");
  for (const std::shared_ptr<const RecordedCommand>& command : commands_) {
    if (command->action) command->action->get_ready();
  }
  is_finalized_ = true;
}

void CommandBuffer::update(std::span<const Change> changes) {
  struct Draft {
    LaunchRequest request;
    std::shared_ptr<const RecordedCommand> command;
  };
  // What is replaced ends up in these. It may hold the last reference to a memory object, whose destructor callback
  // must not run under the lock.
  std::map<MutableCommand*, Draft> drafts;
  std::shared_ptr<const Recording> outdated;

  const std::scoped_lock lock(mutex_);
  require(is_finalized_, CL_INVALID_OPERATION, "the command buffer is not finalized");
  for (const auto& [launch, apply] : changes) {
    LaunchRequest& request = drafts[launch].request;
    if (!request.kernel) {
      request = launch->request_;
      request.kernel = request.kernel->clone();
    }
    apply(request);
  }
  for (auto& [launch, draft] : drafts) {
    require(has_uniform_groups(draft.request) == has_uniform_groups(launch->request_), CL_INVALID_OPERATION,
            "the update changes whether the local size divides the global size");
    RecordedCommand command = plan(draft.request, true);
    command.waits = commands_[launch->index_]->waits;
    draft.command = std::make_shared<const RecordedCommand>(std::move(command));
  }
  for (const auto& [launch, draft] : drafts) {
    if (draft.command->action) draft.command->action->get_ready();
  }
  for (auto& [launch, draft] : drafts) {
    if (draft.request.kernel->has_all_arguments() && !launch->request_.kernel->has_all_arguments())
      --incomplete_launches_;
    std::swap(launch->request_, draft.request);
    commands_[launch->index_].swap(draft.command);
  }
  outdated = std::exchange(recording_, nullptr);
}

std::shared_ptr<const Recording> CommandBuffer::recording() {
  const std::scoped_lock lock(mutex_);
  require(is_finalized_, CL_INVALID_OPERATION, "the command buffer is not finalized");
  require(incomplete_launches_ == 0, CL_INVALID_OPERATION, incomplete_launches_,
          " of the command buffer's launches still lack an argument");
  if (!recording_) recording_ = std::make_shared<const Recording>(commands_);
  return recording_;
}

}  // namespace weft::core
