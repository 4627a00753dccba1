// Queries on kernels, their arguments, work-groups and sub-groups.
#include <CL/cl_ext.h>

#include <algorithm>
#include <cstring>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/base/arithmetic.h"
#include "runtime/core/features.h"
#include "runtime/core/kernel.h"
#include "runtime/launch/plan.h"

using namespace weft;
using namespace weft::api;
using compiler::ArgumentInfo;
using compiler::ArgumentKind;
using compiler::KernelInfo;
using core::Kernel;

namespace {

// Null stands for the only device.
const core::Device& device_of(const Kernel& kernel, cl_device_id handle) {
  const core::DeviceList& devices = kernel.program().devices();
  return handle == nullptr && devices.size() == 1 ? *devices.front() : device_among(devices, handle);
}

void answer_kernel(const Kernel& kernel, cl_kernel_info name, const Answer& answer) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return answer.text(kernel.info().name);
    case CL_KERNEL_NUM_ARGS:
      return answer.value<cl_uint>(kernel.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return answer.value<cl_uint>(kernel.reference_count());
    case CL_KERNEL_CONTEXT:
      return answer.value<cl_context>(kernel.context().handle());
    case CL_KERNEL_PROGRAM:
      return answer.value<cl_program>(kernel.program().handle());
    case CL_KERNEL_ATTRIBUTES:
      return answer.text(kernel.info().attributes);
    default:
      Answer::unknown(name);
  }
}

cl_kernel_arg_address_qualifier address_qualifier(ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::global_pointer:
    case ArgumentKind::image:
    case ArgumentKind::pipe:
      return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentKind::constant_pointer:
      return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentKind::local_pointer:
      return CL_KERNEL_ARG_ADDRESS_LOCAL;
    case ArgumentKind::value:
    case ArgumentKind::sampler:
    case ArgumentKind::queue:
      break;
  }
  return CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_access_qualifier access_qualifier(compiler::ImageAccess access) {
  switch (access) {
    case compiler::ImageAccess::read_only:
      return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case compiler::ImageAccess::write_only:
      return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case compiler::ImageAccess::read_write:
      return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    case compiler::ImageAccess::none:
      break;
  }
  return CL_KERNEL_ARG_ACCESS_NONE;
}

void answer_argument(const ArgumentInfo& argument, cl_kernel_arg_info name, const Answer& answer) {
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return answer.value<cl_kernel_arg_address_qualifier>(address_qualifier(argument.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return answer.value<cl_kernel_arg_access_qualifier>(access_qualifier(argument.access));
    case CL_KERNEL_ARG_TYPE_NAME:
      return answer.text(argument.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return answer.value<cl_kernel_arg_type_qualifier>(
          (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
          (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
          (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
          (argument.kind == ArgumentKind::pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0));
    case CL_KERNEL_ARG_NAME:
      return answer.text(argument.name);
    default:
      Answer::unknown(name);
  }
}

void answer_work_group(const Kernel& kernel, const core::Device& device, cl_kernel_work_group_info name,
                       const Answer& answer) {
  const KernelInfo& info = kernel.info(device);
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return answer.value<size_t>(launch::max_group_size(info));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return answer.value<abi::Extent>(info.required_local_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return answer.value<cl_ulong>(kernel.local_bytes(device));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return answer.value<size_t>(info.sub_group_size != 0 ? info.sub_group_size : device.preferred_group_multiple());
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return answer.value<cl_ulong>(info.private_bytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:  // Spills go to the stack; nothing is set aside for them.
      if (!core::offers("cl_intel_required_subgroup_size")) Answer::unknown(name);
      return answer.value<cl_ulong>(0);
    default:
      Answer::unknown(name);
  }
}

// The sizes that a sub-group query is given: a local size, or one count.
std::vector<size_t> input_sizes(size_t bytes, const void* input, size_t most) {
  require(input != nullptr && bytes % sizeof(size_t) == 0 && bytes != 0 && bytes <= most * sizeof(size_t),
          CL_INVALID_VALUE, "input_value must be from 1 to ", most, " values of size_t");
  std::vector<size_t> sizes(bytes / sizeof(size_t));
  std::memcpy(sizes.data(), input, bytes);
  return sizes;
}

// Zeros if no local size gives that many.
abi::Extent local_size_for(const KernelInfo& info, size_t sub_group_size, size_t count, size_t dimensions) {
  const abi::Extent& required = info.required_local_size;
  if (required[0] != 0) {
    const bool fits =
        std::all_of(required.begin() + dimensions, required.end(), [](uint64_t size) { return size == 1; });
    return fits && divide_up(abi::volume(required), sub_group_size) == count ? required : abi::Extent{};
  }
  const size_t largest = launch::max_group_size(info);
  if (count == 0 || count > divide_up(largest, sub_group_size)) return {};
  return {std::min(count * sub_group_size, largest), 1, 1};
}

}  // namespace

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void* place, size_t* size) {
  return guarded(kernel, [&] { answer_kernel(object<Kernel>(kernel), name, {room, place, size}); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void* place,
                          size_t* size) {
  return guarded(kernel, [&] {
    const auto& target = object<Kernel>(kernel);
    const std::vector<ArgumentInfo>& arguments = target.info().arguments;
    require(index < arguments.size(), CL_INVALID_ARG_INDEX, "arg_index is ", index, ", but the kernel has ",
            arguments.size(), " arguments");
    require(target.program().tells_argument_info(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    answer_argument(arguments[index], name, {room, place, size});
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                                void* place, size_t* size) {
  return guarded(kernel, [&] {
    const auto& target = object<Kernel>(kernel);
    answer_work_group(target, device_of(target, device), name, {room, place, size});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t input_bytes,
                               const void* input, size_t room, void* place, size_t* size) {
  return guarded(kernel, [&] {
    const auto& target = object<Kernel>(kernel);
    const KernelInfo& info = target.info(device_of(target, device));
    require(core::kHasSubGroups, CL_INVALID_OPERATION, "the device has no sub-groups");
    const size_t sub_group_size = info.sub_group_size != 0 ? info.sub_group_size : target::kDefaultSubGroupSize;
    const Answer answer(room, place, size);
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        input_sizes(input_bytes, input, 3);
        return answer.value<size_t>(sub_group_size);
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: {
        size_t items = 1;
        for (const size_t length : input_sizes(input_bytes, input, 3)) items = saturating_multiply(items, length);
        return answer.value<size_t>(divide_up(items, sub_group_size));
      }
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const size_t dimensions = place == nullptr ? 3 : std::clamp<size_t>(room / sizeof(size_t), 1, 3);
        const abi::Extent local =
            local_size_for(info, sub_group_size, input_sizes(input_bytes, input, 1)[0], dimensions);
        return answer.list(std::vector<size_t>(local.begin(), local.begin() + dimensions));
      }
      case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return answer.value<size_t>(divide_up(launch::max_group_size(info), sub_group_size));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return answer.value<size_t>(0);
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return answer.value<size_t>(
            info.attributes.find("intel_reqd_sub_group_size") != std::string::npos ? sub_group_size : 0);
      default:
        Answer::unknown(name);
    }
  });
}
