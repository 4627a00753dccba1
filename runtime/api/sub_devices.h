// What clGetDeviceInfo says about a device's place in the machine and among other devices.
#pragma once

#include <CL/cl.h>

#include "runtime/api/answer.h"
#include "runtime/core/platform.h"

namespace weft::api {

// Throws CL_INVALID_VALUE for any other query.
void answer_partitioning(const core::Device& device, cl_device_info name, const Answer& answer);

}  // namespace weft::api
