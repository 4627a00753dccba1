// Calls a platform through its own table of functions, so that it needs no loader.
#pragma once

#include <CL/cl_icd.h>

#include <string>

namespace weft::weftc {

inline const cl_icd_dispatch& functions_of(const void* handle) {
  return **static_cast<cl_icd_dispatch* const*>(handle);
}

std::string platform_text(cl_platform_id platform, cl_platform_info name);
std::string device_text(cl_device_id device, cl_device_info name);

// Builds a small kernel, runs it and checks its results. Throws what went wrong.
void run_trial_kernel(cl_device_id device);

}  // namespace weft::weftc
