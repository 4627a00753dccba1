// The platform, finding its device, and the three symbols that the ICD loader looks up.
#include "runtime/core/platform.h"

#include <CL/cl_ext.h>

#include <array>
#include <string_view>
#include <utility>

#include "compiler/opencl_version.h"
#include "runtime/api/answer.h"
#include "runtime/api/capability_lists.h"
#include "runtime/api/device_address.h"
#include "runtime/api/entry.h"
#include "runtime/api/spirv.h"
#include "runtime/api/start.h"
#include "runtime/api/variables.h"
#include "runtime/base/command_buffer_api.h"
#include "scheduler/clock.h"

using namespace weft;
using namespace weft::api;
using core::Platform;

namespace {

// The loader lets applications pass null for the only platform.
Platform& platform_or_default(cl_platform_id handle) {
  return handle == nullptr ? the_platform() : object<Platform>(handle);
}

void require_place_for_results(const void* list, cl_uint room, const cl_uint* count) {
  require(list == nullptr || room != 0, CL_INVALID_VALUE, "num_entries is 0, but a list is given");
  require(list != nullptr || count != nullptr, CL_INVALID_VALUE, "neither a list nor a count is asked for");
}

void answer_platform(const Platform& platform, cl_platform_info name, const Answer& answer) {
  switch (name) {
    case CL_PLATFORM_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: {
      const std::string version = join("OpenCL 3.", compiler::opencl_minor_version(), " Weft ", core::kRelease);
      return answer.text(platform.device() != nullptr ? version : join(version, " (", core::kNoDeviceReason, ")"));
    }
    case CL_PLATFORM_NUMERIC_VERSION:
      return answer.value<cl_version>(CL_MAKE_VERSION(3, compiler::opencl_minor_version(), 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return answer.text(core::kVendor);
    case CL_PLATFORM_EXTENSIONS:
      return answer.text(names_of(all_extensions()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return answer.list(versions_of(all_extensions()));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return answer.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return answer.text("WEFT");
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return guarded(nullptr, [&] {
    require_place_for_results(platforms, room, count);
    store(platforms, the_platform().handle());
    store(count, 1);
  });
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(room, platforms, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room,
                                                        void* place, size_t* size) {
  return guarded(nullptr, [&] { answer_platform(platform_or_default(platform), name, {room, place, size}); });
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  const auto entry = [](std::string_view called, auto* function) {
    return std::pair(called, reinterpret_cast<void*>(function));
  };
  const std::array functions = {
      entry("clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR),
      entry("clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo),
      entry("clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties),
      entry("clCreateProgramWithILKHR", clCreateProgramWithIL),
      entry("clGetKernelSuggestedLocalWorkSizeKHR", clGetKernelSuggestedLocalWorkSizeKHR),
      entry("clCreateCommandBufferKHR", khr::clCreateCommandBufferKHR),
      entry("clRetainCommandBufferKHR", khr::clRetainCommandBufferKHR),
      entry("clReleaseCommandBufferKHR", khr::clReleaseCommandBufferKHR),
      entry("clFinalizeCommandBufferKHR", khr::clFinalizeCommandBufferKHR),
      entry("clEnqueueCommandBufferKHR", khr::clEnqueueCommandBufferKHR),
      entry("clGetCommandBufferInfoKHR", khr::clGetCommandBufferInfoKHR),
      entry("clUpdateMutableCommandsKHR", khr::clUpdateMutableCommandsKHR),
      entry("clGetMutableCommandInfoKHR", khr::clGetMutableCommandInfoKHR),
      entry("clCommandBarrierWithWaitListKHR", khr::clCommandBarrierWithWaitListKHR),
      entry("clCommandCopyBufferKHR", khr::clCommandCopyBufferKHR),
      entry("clCommandCopyBufferRectKHR", khr::clCommandCopyBufferRectKHR),
      entry("clCommandFillBufferKHR", khr::clCommandFillBufferKHR),
      entry("clCommandCopyImageKHR", khr::clCommandCopyImageKHR),
      entry("clCommandCopyImageToBufferKHR", khr::clCommandCopyImageToBufferKHR),
      entry("clCommandCopyBufferToImageKHR", khr::clCommandCopyBufferToImageKHR),
      entry("clCommandFillImageKHR", khr::clCommandFillImageKHR),
      entry("clCommandSVMMemcpyKHR", khr::clCommandSVMMemcpyKHR),
      entry("clCommandSVMMemFillKHR", khr::clCommandSVMMemFillKHR),
      entry("clCommandNDRangeKernelKHR", khr::clCommandNDRangeKernelKHR),
      entry("clSetKernelArgDevicePointerEXT", ext::clSetKernelArgDevicePointerEXT),
      entry("clHostMemAllocINTEL", clHostMemAllocINTEL),
      entry("clDeviceMemAllocINTEL", clDeviceMemAllocINTEL),
      entry("clSharedMemAllocINTEL", clSharedMemAllocINTEL),
      entry("clMemFreeINTEL", clMemFreeINTEL),
      entry("clMemBlockingFreeINTEL", clMemBlockingFreeINTEL),
      entry("clGetMemAllocInfoINTEL", clGetMemAllocInfoINTEL),
      entry("clSetKernelArgMemPointerINTEL", clSetKernelArgMemPointerINTEL),
      entry("clEnqueueMemFillINTEL", clEnqueueMemFillINTEL),
      entry("clEnqueueMemsetINTEL", clEnqueueMemsetINTEL),
      entry("clEnqueueMemcpyINTEL", clEnqueueMemcpyINTEL),
      entry("clEnqueueMigrateMemINTEL", clEnqueueMigrateMemINTEL),
      entry("clEnqueueMemAdviseINTEL", clEnqueueMemAdviseINTEL),
      entry("clEnqueueReadGlobalVariableINTEL", enqueue_read_variable),
      entry("clEnqueueWriteGlobalVariableINTEL", enqueue_write_variable),
  };
  for (const auto& [called, function] : functions) {
    if (name != nullptr && called == name) return function;
  }
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return kind_of(platform) == Platform::kKind ? clGetExtensionFunctionAddress(name) : nullptr;
}

// Both are hints. Kernels are compiled at their first launch, so the compiler stays.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guarded(nullptr, [&] { object<Platform>(platform); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return guarded(nullptr, [&] {
    const Platform& owner = platform_or_default(platform);
    require_place_for_results(devices, room, count);
    store(count, 0);
    store(devices, owner.device_of_type(type).handle());
    store(count, 1);
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  return guarded(nullptr, [&] {
    object<core::Device>(device);
    require(device_time != nullptr && host_time != nullptr, CL_INVALID_VALUE, "a place for a timestamp is null");
    *device_time = *host_time = scheduler::now_nanoseconds();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host_time) {
  return guarded(nullptr, [&] {
    object<core::Device>(device);
    require(host_time != nullptr, CL_INVALID_VALUE, "host_timestamp is null");
    *host_time = scheduler::now_nanoseconds();
  });
}
