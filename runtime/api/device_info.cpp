// clGetDeviceInfo. Each function answers one family of queries and passes the others to the next.
#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <string>

#include "compiler/opencl_version.h"
#include "runtime/api/answer.h"
#include "runtime/api/capability_lists.h"
#include "runtime/api/entry.h"
#include "runtime/api/spirv.h"
#include "runtime/api/start.h"
#include "runtime/api/sub_devices.h"
#include "runtime/base/command_buffer_api.h"
#include "runtime/base/host.h"
#include "runtime/base/limits.h"
#include "runtime/core/device_queue.h"
#include "runtime/core/features.h"
#include "runtime/core/platform.h"
#include "runtime/core/queue.h"
#include "runtime/core/uuid.h"

namespace weft::api {
namespace {

using compiler::opencl_minor_version;
using core::Device;
using core::offers;

constexpr auto kLanguageVersions = std::to_array<target::Capability>({
    {"OpenCL C", target::version(1, 0, 0)},
    {"OpenCL C", target::version(1, 1, 0)},
    {"OpenCL C", target::version(1, 2, 0)},
    {"OpenCL C", target::version(2, 0, 0)},
    {"OpenCL C", target::version(3, 0, 0)},
    {"OpenCL C", target::version(3, 1, 0)},
});

// Of cl_khr_kernel_clock and cl_ext_float_atomics, which Debian's headers lack.
constexpr cl_device_info kKernelClockQuery = 0x1076;
constexpr cl_bitfield kAllClockScopes = 0x7;
constexpr cl_device_info kFloatAtomicsQuery = 0x4231;
constexpr cl_device_info kDoubleAtomicsQuery = 0x4232;
constexpr cl_device_info kHalfAtomicsQuery = 0x4233;
constexpr cl_bitfield kAllAtomicsInGlobalAndLocalMemory = 0x70007;

constexpr uint64_t only_if(bool offered, uint64_t answer) { return offered ? answer : 0; }

void answer_absent_features(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_BUILT_IN_KERNELS:
      return answer.text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
      answer.reserve(0);
      return;
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
      return answer.flag(false);
    default:
      return answer_partitioning(device, name, answer);
  }
}

void answer_pipes_and_queues(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_PIPE_SUPPORT:
      return answer.flag(true);
    case CL_DEVICE_MAX_PIPE_ARGS:
      return answer.value<cl_uint>(kArgumentsOfOneKind);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
      return answer.value<cl_uint>(kMaxPipePacketBytes);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
      return answer.value<cl_uint>(kReservationsAndQueues);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return answer.value<cl_bitfield>(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
      return answer.value<cl_command_queue_properties>(core::DeviceQueue::kSupportedProperties);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
      return answer.value<cl_uint>(kDeviceQueueBytes);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
      return answer.value<cl_uint>(kMaxDeviceEvents);
    default:
      return answer_absent_features(device, name, answer);
  }
}

void answer_images(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT:
      return answer.flag(core::kHasImages);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
      return answer.value<cl_uint>(only_if(core::kHasImages, kArgumentsOfOneKind));
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
      return answer.value<cl_uint>(only_if(core::kHasReadWriteImages, kArgumentsOfOneKind));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
      return answer.value<size_t>(only_if(core::kHasImages, kMaxImage2dSize));
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
      return answer.value<size_t>(only_if(core::kHasImages, kMaxImage3dSize));
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return answer.value<size_t>(only_if(core::kHasImages, kMaxImageBufferPixels));
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
      return answer.value<size_t>(only_if(core::kHasImages, kMaxImageLayers));
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
      return answer.value<cl_uint>(only_if(core::kHasImage2dFromBuffer, 1));
    default:
      return answer_pipes_and_queues(device, name, answer);
  }
}

void answer_memory(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_ADDRESS_BITS:
      return answer.value<cl_uint>(64);
    case CL_DEVICE_SVM_CAPABILITIES:
      return answer.value<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                                      CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                                      CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer.flag(true);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
      return answer.value<cl_bitfield>(
          CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
          CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return answer.value<cl_ulong>(device.memory_bytes());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return answer.value<cl_ulong>(device.max_allocation_bytes());
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return answer.value<cl_uint>(8 * kBufferAlignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
      return answer.value<cl_uint>(kBufferAlignment);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
      return answer.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
      return answer.value<cl_uint>(target::kCacheLineBytes);
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
      return answer.value<cl_uint>(0);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return answer.value<cl_ulong>(host::last_level_cache_bytes());
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return answer.value<cl_device_local_mem_type>(CL_GLOBAL);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return answer.value<cl_ulong>(kLocalMemoryBytes);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
      return answer.value<cl_ulong>(kConstantBufferBytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS:
      return answer.value<cl_uint>(kArgumentsOfOneKind);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return answer.value<size_t>(kArgumentBytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return answer.value<size_t>(kPrintfBufferBytes);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return answer.value<size_t>(
          only_if(offers("__opencl_c_program_scope_global_variables"), target::kMaxGlobalVariableBytes));
    default:
      return answer_images(device, name, answer);
  }
}

cl_device_atomic_capabilities optional_atomic_capabilities() {
  return only_if(offers("__opencl_c_atomic_order_acq_rel"), CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
         only_if(offers("__opencl_c_atomic_order_seq_cst"), CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
         only_if(offers("__opencl_c_atomic_scope_device"), CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
         only_if(offers("__opencl_c_atomic_scope_all_devices"), CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

void answer_language(const Device& device, cl_device_info name, const Answer& answer) {
  constexpr cl_device_atomic_capabilities kBaseAtomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  switch (name) {
    case CL_DEVICE_OPENCL_C_VERSION:
      return answer.text(join("OpenCL C 3.", opencl_minor_version(), " Weft"));
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
      return answer.value<cl_version>(CL_MAKE_VERSION(3, opencl_minor_version(), 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return answer.list(versions_of(kLanguageVersions));
    case CL_DEVICE_OPENCL_C_FEATURES:
      return answer.list(versions_of(target::kLanguageFeatures));
    case CL_DEVICE_EXTENSIONS:
      return answer.text(names_of(all_extensions()));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return answer.list(versions_of(all_extensions()));
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:  // Of -cl-std=CLC++. The number 2021 does not fit.
      return answer.value<cl_version>(target::version(1, 0, 0));
    case kKernelClockQuery:
      return answer.value<cl_bitfield>(kAllClockScopes);
    case kFloatAtomicsQuery:
    case kDoubleAtomicsQuery:
    case kHalfAtomicsQuery:
      return answer.value<cl_bitfield>(kAllAtomicsInGlobalAndLocalMemory);
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return answer.flag(offers("__opencl_c_generic_address_space"));
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return answer.flag(offers("__opencl_c_work_group_collective_functions"));
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return answer.value<cl_bitfield>(kBaseAtomics | optional_atomic_capabilities());
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return answer.value<cl_bitfield>(kBaseAtomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | optional_atomic_capabilities() |
                                       only_if(core::kHasReadWriteImages, CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      if (!offers("cl_khr_integer_dot_product")) Answer::unknown(name);
      return answer.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                       only_if(offers("__opencl_c_integer_dot_product_input_4x8bit"),
                                               CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      if (!offers("cl_khr_integer_dot_product")) Answer::unknown(name);
      return answer.value<cl_device_integer_dot_product_acceleration_properties_khr>(
          {device.target().has_dot_products, device.target().has_dot_products, CL_FALSE, CL_FALSE, CL_FALSE, CL_FALSE});
    default:
      if (!answer_spirv(name, answer)) answer_memory(device, name, answer);
  }
}

void answer_arithmetic(const Device& device, cl_device_info name, const Answer& answer) {
  constexpr cl_device_fp_config kBasic = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  const cl_uint vector_bytes = device.target().register_bytes;
  const cl_uint integer_bytes = device.target().integer_register_bytes;
  const auto native_width = [&](cl_uint lanes) { answer.value<cl_uint>(std::min(lanes, 16U)); };
  switch (name) {
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer.value<cl_device_fp_config>(kBasic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
                                               only_if(device.target().has_fma, CL_FP_FMA));
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return answer.value<cl_device_fp_config>(
          only_if(offers("cl_khr_fp64"), kBasic | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF));
    case CL_DEVICE_HALF_FP_CONFIG:
      return answer.value<cl_device_fp_config>(only_if(offers("cl_khr_fp16"), kBasic));
    // Work-items fill the lanes, so kernels are best written with scalars.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
      return answer.value<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
      return answer.value<cl_uint>(only_if(offers("cl_khr_fp64"), 1));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
      return answer.value<cl_uint>(only_if(offers("cl_khr_fp16"), 1));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
      return native_width(integer_bytes);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
      return native_width(integer_bytes / sizeof(cl_short));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
      return native_width(integer_bytes / sizeof(cl_int));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
      return native_width(integer_bytes / sizeof(cl_long));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
      return native_width(vector_bytes / sizeof(cl_float));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
      return native_width(only_if(offers("cl_khr_fp64"), vector_bytes / sizeof(cl_double)));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:  // Computed as float.
      return native_width(only_if(offers("cl_khr_fp16"), vector_bytes / sizeof(cl_float)));
    default:
      return answer_language(device, name, answer);
  }
}

void answer_execution(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return answer.value<cl_uint>(device.team().size());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return answer.value<cl_uint>(host::megahertz());
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
      return answer.value<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list(std::vector<size_t>(3, target::kMaxGroupSize));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer.value<size_t>(target::kMaxGroupSize);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return answer.value<size_t>(device.preferred_group_multiple());
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return answer.value<cl_uint>(
          only_if(core::kHasSubGroups, target::kMaxGroupSize / target::kSubGroupSizes.front()));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      if (!offers("cl_intel_required_subgroup_size")) Answer::unknown(name);
      return answer.list(std::vector<size_t>(target::kSubGroupSizes.begin(), target::kSubGroupSizes.end()));
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
      return answer.flag(true);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return answer.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    case khr::kSupportedQueuePropertiesQuery:
      return answer.value<cl_command_queue_properties>(core::Queue::kSupportedProperties);
    case khr::kRequiredQueuePropertiesQuery:
      return answer.value<cl_command_queue_properties>(0);
    case khr::kCapabilitiesQuery:
      return answer.value<cl_bitfield>(khr::kCanPrint | khr::kCanEnqueue | khr::kCanRunSimultaneously);
    case khr::kUpdatableFieldsQuery:
      return answer.value<cl_bitfield>(khr::kAllFields);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return answer.value<size_t>(1);
    default:
      return answer_arithmetic(device, name, answer);
  }
}

// The kind of CPU and, for a sub-device, which ones.
core::Uuid device_uuid(const Device& device) {
  std::string name = join(core::kVendor, " ", host::cpu_name());
  if (device.parent() != nullptr) {
    for (const unsigned cpu : device.team().cpus()) name += join(" ", cpu);
  }
  return core::uuid_of(name);
}

void answer_identity(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_TYPE:
      return answer.value<cl_device_type>(Device::type());
    case CL_DEVICE_NAME:
      return answer.text(host::cpu_name());
    // Never the CPU's maker: applications take that for the maker's own driver, and pick kernels for its GPUs.
    case CL_DEVICE_VENDOR:
      return answer.text(core::kVendor);
    case CL_DEVICE_VENDOR_ID:
      return answer.value<cl_uint>(0);
    case CL_DEVICE_PLATFORM:
      return answer.value<cl_platform_id>(the_platform().handle());
    case CL_DEVICE_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:
      return answer.text(join("OpenCL 3.", opencl_minor_version(), " Weft ", device.target().name));
    case CL_DEVICE_NUMERIC_VERSION:
      return answer.value<cl_version>(CL_MAKE_VERSION(3, opencl_minor_version(), 0));
    case CL_DRIVER_VERSION:
      return answer.text(core::kRelease);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:  // None, in the form that is specified.
      return answer.text("v0000-01-01-00");
    case CL_DEVICE_REFERENCE_COUNT:
      return answer.value<cl_uint>(device.parent() == nullptr ? 1 : device.reference_count());
    case CL_DEVICE_UUID_KHR:
      return answer.value<core::Uuid>(device_uuid(device));
    case CL_DRIVER_UUID_KHR:
      return answer.value<core::Uuid>(core::uuid_of(join(core::kVendor, " ", core::kRelease)));
    case CL_DEVICE_LUID_VALID_KHR:  // Only Windows has these.
      return answer.flag(false);
    case CL_DEVICE_LUID_KHR:
      return answer.value<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_NODE_MASK_KHR:
    case CL_DEVICE_IP_VERSION_INTEL:  // Any other value would name one of Intel's devices.
    case CL_DEVICE_ID_INTEL:
      return answer.value<cl_uint>(0);
    case CL_DEVICE_FEATURE_CAPABILITIES_INTEL:
      return answer.value<cl_device_feature_capabilities_intel>(0);
    default:
      return answer_execution(device, name, answer);
  }
}

}  // namespace
}  // namespace weft::api

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* place, size_t* size) {
  using namespace weft::api;
  return guarded(nullptr, [&] { answer_identity(object<weft::core::Device>(device), name, {room, place, size}); });
}
