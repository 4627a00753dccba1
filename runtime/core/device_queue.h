// A queue on the device. It is only a name that kernels may enqueue to: it has no order, and its commands belong to the
// launch that they descend from (see launch/family.h).
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/context.h"
#include "runtime/core/object.h"

namespace weft::core {

class DeviceQueue : public ContextObject<DeviceQueue, _cl_command_queue, Kind::device_queue> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_COMMAND_QUEUE;
  static constexpr std::string_view kNoun = "queue on the device";
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  DeviceQueue(Context& context, Device& device, cl_command_queue_properties properties, cl_uint size,
              std::vector<cl_queue_properties> property_list)
      : ContextObject(context.shared_from_this()),
        device_(device.shared_from_this()),
        properties_(properties),
        size_(size),
        property_list_(std::move(property_list)) {}

  Device& device() const { return *device_; }
  cl_command_queue_properties properties() const { return properties_; }
  cl_uint size() const { return size_; }
  const std::vector<cl_queue_properties>& property_list() const { return property_list_; }

 private:
  const std::shared_ptr<Device> device_;
  const cl_command_queue_properties properties_;
  const cl_uint size_;
  const std::vector<cl_queue_properties> property_list_;
};

}  // namespace weft::core
