// Making, finalizing and enqueueing command buffers. A copy or a fill is recorded in the file that enqueues it.
#include "runtime/core/command_buffer.h"

#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/recorder.h"
#include "runtime/api/submission.h"

using namespace weft;
using namespace weft::api;

namespace {

core::RecordingProperties read_buffer_properties(const cl_properties* list) {
  core::RecordingProperties properties;
  properties.list = read_properties(list, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
    if (name == khr::kFlagsProperty) {
      properties.flags = checked_bits(name, value, khr::kSimultaneousUse | khr::kMutable);
    } else {
      require(name == khr::kBufferAssertsProperty, CL_INVALID_VALUE, name, " is not a command buffer's property");
      properties.asserts = checked_bits(name, value, khr::kNoAdditionalGroups);
    }
  });
  return properties;
}

core::Queue& queue_for_replay(const core::CommandBuffer& buffer, cl_uint count, const cl_command_queue* queues) {
  if (optional_list(queues, count, "queues").empty()) return buffer.queue();
  require(count == 1, CL_INVALID_VALUE, "num_queues is ", count, ", but the command buffer has one queue");
  auto& queue = object_in<core::Queue>(buffer.context(), queues[0]);
  require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
          "the command buffer was recorded for another device");
  return queue;
}

void answer_buffer(const core::CommandBuffer& buffer, cl_uint name, const Answer& answer) {
  switch (name) {
    case khr::kQueuesQuery:
      return answer.value<cl_command_queue>(buffer.queue().handle());
    case khr::kQueueCountQuery:
      return answer.value<cl_uint>(1);
    case khr::kReferenceCountQuery:
      return answer.value<cl_uint>(buffer.reference_count());
    case khr::kStateQuery:
      return answer.value<khr::State>(buffer.state());
    case khr::kBufferPropertiesQuery:
      return answer.list(buffer.properties().list);
    case khr::kContextQuery:
      return answer.value<cl_context>(buffer.context().handle());
    default:
      Answer::unknown(name);
  }
}

}  // namespace

khr::CommandBuffer khr::clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue* queues,
                                                 const cl_properties* properties, cl_int* error) {
  return guarded(queue_count == 0 || queues == nullptr ? nullptr : queues[0], error, [&] {
    required_list(queues, queue_count, "queues");
    require(queue_count == 1, CL_INVALID_VALUE, "num_queues is ", queue_count, ", and must be 1");
    auto& queue = object<core::Queue>(queues[0]);
    return create<core::CommandBuffer>(queue, read_buffer_properties(properties));
  });
}

cl_int khr::clRetainCommandBufferKHR(CommandBuffer buffer) { return retain<core::CommandBuffer>(buffer); }

cl_int khr::clReleaseCommandBufferKHR(CommandBuffer buffer) { return release<core::CommandBuffer>(buffer); }

cl_int khr::clFinalizeCommandBufferKHR(CommandBuffer buffer) {
  return guarded(buffer, [&] { object<core::CommandBuffer>(buffer).finalize(); });
}

cl_int khr::clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue* queues, CommandBuffer buffer,
                                      cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(buffer, [&] {
    auto& recorded = object<core::CommandBuffer>(buffer);
    std::shared_ptr<const core::Recording> recording = recorded.recording();
    Submission(queue_for_replay(recorded, queue_count, queues).handle(), wait_count, waits, event)
        .enqueue_replay(std::move(recording));
  });
}

cl_int khr::clGetCommandBufferInfoKHR(CommandBuffer buffer, cl_uint name, size_t room, void* place, size_t* size) {
  return guarded(buffer, [&] { answer_buffer(object<core::CommandBuffer>(buffer), name, {room, place, size}); });
}

cl_int khr::clCommandBarrierWithWaitListKHR(CommandBuffer buffer, cl_command_queue queue,
                                            const cl_properties* properties, cl_uint wait_count, const SyncPoint* waits,
                                            SyncPoint* point, MutableCommand* command) {
  return guarded(buffer, [&] {
    Recorder(buffer, queue, properties, wait_count, waits, point, command).enqueue(CL_COMMAND_BARRIER);
  });
}
