// Giving a kernel pointers: as arguments, or by saying which others it may follow.
#include <CL/cl_ext.h>

#include <cstring>
#include <vector>

#include "runtime/api/device_address.h"
#include "runtime/api/entry.h"
#include "runtime/api/kernel_settings.h"
#include "runtime/core/kernel.h"

using namespace weft;
using namespace weft::api;
using compiler::ArgumentKind;
using core::Kernel;

namespace {

std::vector<const void*> read_pointers(size_t size, const void* value) {
  require(size % sizeof(void*) == 0 && (value != nullptr || size == 0), CL_INVALID_VALUE,
          "param_value is not a list of pointers");
  std::vector<const void*> pointers(size / sizeof(void*));
  if (size != 0) std::memcpy(static_cast<void*>(pointers.data()), value, size);
  return pointers;
}

bool read_flag(size_t size, const void* value) {
  require(size == sizeof(cl_bool) && value != nullptr, CL_INVALID_VALUE, "param_value is not a cl_bool");
  return *static_cast<const cl_bool*>(value) != CL_FALSE;
}

}  // namespace

void api::set_pointer(Kernel& kernel, cl_uint index, const void* pointer) {
  const compiler::ArgumentInfo& argument = argument_at(kernel, index);
  require(argument.kind == ArgumentKind::global_pointer || argument.kind == ArgumentKind::constant_pointer,
          CL_INVALID_ARG_VALUE, "argument ", index, " (", argument.name, ") of kernel ", kernel.info().name,
          " is not a pointer to global or constant memory");
  kernel.set_pointer(index, pointer);
}

// A kernel can follow any pointer without being told. Only the calls that free memory need to know that it might.
void api::set_exec_info(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      read_pointers(size, value);
      return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      read_flag(size, value);
      return;
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
      return kernel.set_indirect_pointers(read_pointers(size, value));
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return kernel.set_indirect_access(name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, read_flag(size, value));
    case ext::kDevicePointersInfo:
      return kernel.set_indirect_addresses(read_pointers(size, value));
    default:
      fail(CL_INVALID_VALUE, "param_name ", name, " is not supported");
  }
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return guarded(kernel, [&] { set_pointer(object<Kernel>(kernel), index, pointer); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  return guarded(kernel, [&] { set_pointer(object<Kernel>(kernel), index, pointer); });
}

cl_int ext::clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address) {
  return guarded(kernel, [&] {
    auto& target = object<Kernel>(kernel);
    const compiler::ArgumentInfo& argument = argument_at(target, index);
    require(argument.kind == ArgumentKind::global_pointer, CL_INVALID_ARG_INDEX, "argument ", index, " (",
            argument.name, ") of kernel ", target.info().name, " is not a pointer to global memory");
    target.set_pointer(index, reinterpret_cast<const void*>(address));
  });
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return guarded(kernel, [&] { set_exec_info(object<Kernel>(kernel), name, size, value); });
}
