// What the device says of SPIR-V, which it offers only where Khronos's programs are installed.
#pragma once

#include <CL/cl.h>

#include <vector>

#include "runtime/api/answer.h"
#include "target/capabilities.h"

namespace weft::api {

// target::kExtensions, and those that depend on SPIR-V.
std::vector<target::Capability> all_extensions();

// False if the query is not about SPIR-V.
bool answer_spirv(cl_device_info name, const Answer& answer);

}  // namespace weft::api
