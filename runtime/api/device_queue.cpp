#include "runtime/api/device_queue.h"

#include <memory>
#include <utility>

#include "runtime/api/entry.h"
#include "runtime/base/limits.h"

namespace weft::api {

using core::DeviceQueue;

cl_command_queue create_device_queue(core::Context& context, core::Device& device,
                                     cl_command_queue_properties properties, std::optional<cl_queue_properties> size,
                                     std::vector<cl_queue_properties> property_list) {
  constexpr cl_command_queue_properties kKnown =
      DeviceQueue::kSupportedProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  require((properties & ~kKnown) == 0, CL_INVALID_VALUE, "the queue properties ", properties, " have an unknown bit");
  require((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, CL_INVALID_VALUE,
          "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  const cl_queue_properties bytes = size.value_or(kDeviceQueueBytes);
  require(bytes <= kDeviceQueueBytes, CL_INVALID_VALUE, "CL_QUEUE_SIZE is ", bytes, ", and the limit is ",
          kDeviceQueueBytes);
  auto queue = std::make_shared<DeviceQueue>(context, device, properties, bytes, std::move(property_list));
  if ((properties & CL_QUEUE_ON_DEVICE_DEFAULT) != 0) queue = context.default_queues().offer(device, queue);
  return queue->retain();
}

cl_command_queue default_device_queue(core::Context& context, const core::Device& device) {
  const std::shared_ptr<DeviceQueue> queue = context.default_queues().of(device);
  return queue ? queue->handle() : nullptr;
}

}  // namespace weft::api

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue) {
  using namespace weft::api;
  return guarded(context, [&] {
    auto& owner = object<weft::core::Context>(context);
    const weft::core::Device& target = device_among(owner.devices(), device);
    auto& chosen = object<DeviceQueue>(queue);
    weft::require(&chosen.context() == &owner && &chosen.device() == &target, CL_INVALID_COMMAND_QUEUE,
                  "the queue belongs to another context or device");
    owner.default_queues().replace(target, chosen.shared_from_this());
  });
}
