// What the entry points of api/queue.cpp do for a queue on the device.
#pragma once

#include <CL/cl.h>

#include <optional>
#include <vector>

#include "runtime/core/device_queue.h"

namespace weft::api {

cl_command_queue create_device_queue(core::Context& context, core::Device& device,
                                     cl_command_queue_properties properties, std::optional<cl_queue_properties> size,
                                     std::vector<cl_queue_properties> property_list);

// Null if there is none.
cl_command_queue default_device_queue(core::Context& context, const core::Device& device);

}  // namespace weft::api
