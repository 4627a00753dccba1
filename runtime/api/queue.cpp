// Command queues, and the commands that only order others.
#include "runtime/core/queue.h"

#include <optional>
#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/device_queue.h"
#include "runtime/api/entry.h"
#include "runtime/api/submission.h"
#include "runtime/core/event.h"
#include "runtime/watch/observer.h"

using namespace weft;
using namespace weft::api;
using core::DeviceQueue;
using core::Queue;

namespace {

void check_properties(cl_command_queue_properties properties) {
  require((properties & ~Queue::kSupportedProperties) == 0, CL_INVALID_VALUE, "the queue properties ", properties,
          " have an unknown bit");
}

cl_uint size_of(const Queue&) { fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size"); }
cl_uint size_of(const DeviceQueue& queue) { return queue.size(); }

template <class AnyQueue>
void answer_queue(const AnyQueue& queue, cl_command_queue_info name, const Answer& answer) {
  switch (name) {
    case CL_QUEUE_CONTEXT:
      return answer.value<cl_context>(queue.context().handle());
    case CL_QUEUE_DEVICE:
      return answer.value<cl_device_id>(queue.device().handle());
    case CL_QUEUE_REFERENCE_COUNT:
      return answer.value<cl_uint>(queue.reference_count());
    case CL_QUEUE_PROPERTIES:
      return answer.value<cl_command_queue_properties>(queue.properties());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return answer.list(queue.property_list());
    case CL_QUEUE_DEVICE_DEFAULT:
      return answer.value<cl_command_queue>(default_device_queue(queue.context(), queue.device()));
    case CL_QUEUE_SIZE:
      return answer.value<cl_uint>(size_of(queue));
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    core::Device& target = device_among(owner.devices(), device);
    check_properties(properties);
    return create<Queue>(owner, target, properties, std::vector<cl_queue_properties>());
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    core::Device& target = device_among(owner.devices(), device);
    cl_command_queue_properties properties = 0;
    std::optional<cl_queue_properties> size;
    auto kept = read_properties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
      require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE, name, " is not a queue property");
      if (name == CL_QUEUE_PROPERTIES) properties = value;
      if (name == CL_QUEUE_SIZE) size = value;
    });
    if ((properties & CL_QUEUE_ON_DEVICE) != 0)
      return create_device_queue(owner, target, properties, size, std::move(kept));
    require(!size, CL_INVALID_VALUE, "only a queue on the device has a size");
    check_properties(properties);
    return create<Queue>(owner, target, properties, std::move(kept));
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return kind_of(queue) == DeviceQueue::kKind ? retain<DeviceQueue>(queue) : retain<Queue>(queue);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  if (kind_of(queue) == DeviceQueue::kKind) return release<DeviceQueue>(queue);
  if (kind_of(queue) == Queue::kKind) clFlush(queue);
  return release<Queue>(queue);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room, void* place,
                             size_t* size) {
  return guarded(queue, [&] {
    if (kind_of(queue) == DeviceQueue::kKind)
      return answer_queue(object<DeviceQueue>(queue), name, {room, place, size});
    answer_queue(object<Queue>(queue), name, {room, place, size});
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties* former) {
  return guarded(queue, [&] {
    auto& target = object<Queue>(queue);
    check_properties(properties);
    store(former, target.change_properties(properties, enable != CL_FALSE));
  });
}

cl_int clFlush(cl_command_queue queue) {
  return guarded(queue, [&] { object<Queue>(queue).stream().flush(); });
}

cl_int clFinish(cl_command_queue queue) {
  return guarded(queue, [&] {
    // A callback or another thread may release the queue once its last command has ended.
    const std::shared_ptr<Queue> target = object<Queue>(queue).shared_from_this();
    watch::finish(target->stream());
    target->require_no_late_failure(CL_OUT_OF_RESOURCES);
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] { Submission(queue, wait_count, waits, event).enqueue(CL_COMMAND_MARKER); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                                    cl_event* event) {
  return guarded(queue, [&] { Submission(queue, wait_count, waits, event).enqueue(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, 0, nullptr, event);
    require(event != nullptr, CL_INVALID_VALUE, "event is null");
    submission.enqueue(CL_COMMAND_MARKER);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return guarded(queue, [&] { Submission(queue, 0, nullptr, nullptr).enqueue(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint wait_count, const cl_event* waits) {
  return guarded(queue, [&] {
    object<Queue>(queue);
    for (cl_event wait : required_list(waits, wait_count, "event_list")) object<core::Event>(wait);
    Submission(queue, wait_count, waits, nullptr).enqueue(CL_COMMAND_BARRIER);
  });
}
