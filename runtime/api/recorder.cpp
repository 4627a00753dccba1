#include "runtime/api/recorder.h"

#include <utility>

#include "runtime/api/entry.h"

namespace weft::api {

Recorder::Recorder(khr::CommandBuffer buffer, cl_command_queue queue, const cl_properties* properties,
                   cl_uint wait_count, const khr::SyncPoint* waits, khr::SyncPoint* point, khr::MutableCommand* command)
    : Submission(object<core::CommandBuffer>(buffer).queue().handle(), 0, nullptr, nullptr),
      buffer_(object<core::CommandBuffer>(buffer)),
      sync_points_(optional_list(waits, wait_count, "sync_point_wait_list", khr::kInvalidSyncPointWaitList)),
      point_(point) {
  require(queue == nullptr, CL_INVALID_COMMAND_QUEUE,
          "command_queue must be null, since a command buffer has only one");
  require(properties == nullptr || properties[0] == 0, CL_INVALID_VALUE, "only a launch has properties");
  require(command == nullptr, CL_INVALID_VALUE, "mutable_handle must be null, since only a launch can be updated");
  buffer_.check_recording(sync_points_);
}

core::MutableCommand& Recorder::record_launch(core::LaunchRequest request, core::RecordingProperties properties) {
  require(request.has_local_size || (buffer_.properties().asserts | properties.asserts) == 0, CL_INVALID_VALUE,
          "local_work_size is null, but the number of work-groups is asserted not to grow");
  const auto [point, command] = buffer_.record_launch(std::move(request), std::move(properties), sync_points_);
  store(point_, point);
  return command;
}

void Recorder::submit(cl_command_type type, std::unique_ptr<core::Action> action, cl_bool /*blocking*/) {
  store(point_, buffer_.record({type, std::move(held_), std::move(user_lists_), std::move(action)}, sync_points_));
}

cl_bitfield checked_bits(cl_properties name, cl_properties value, cl_bitfield known) {
  require((value & ~known) == 0, CL_INVALID_VALUE, "the value ", value, " of property ", name, " has an unknown bit");
  return value;
}

}  // namespace weft::api
