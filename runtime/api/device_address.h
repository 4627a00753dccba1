// The declarations of cl_ext_buffer_device_address, which Debian's headers lack.
#pragma once

#include <CL/cl.h>

namespace weft::ext {

inline constexpr cl_mem_properties kDeviceAddressProperty = 0x5000;
inline constexpr cl_mem_info kDeviceAddressQuery = 0x5001;
inline constexpr cl_kernel_exec_info kDevicePointersInfo = 0x5002;

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address);

}  // namespace weft::ext
