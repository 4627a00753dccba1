// The declarations of cl_khr_command_buffer 0.9.8 and cl_khr_command_buffer_mutable_dispatch 0.9.5. Debian's headers
// have an earlier revision, with other parameters under the same names, so these have a namespace of their own.
#pragma once

#include <CL/cl.h>

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): the OpenCL headers name these.
struct _cl_command_buffer_khr;
struct _cl_mutable_command_khr;
// NOLINTEND(bugprone-reserved-identifier)

namespace weft::khr {

using CommandBuffer = _cl_command_buffer_khr*;
using MutableCommand = _cl_mutable_command_khr*;
using SyncPoint = cl_uint;

inline constexpr cl_int kInvalidCommandBuffer = -1138;
inline constexpr cl_int kInvalidSyncPointWaitList = -1139;
inline constexpr cl_int kInvalidMutableCommand = -1141;

inline constexpr cl_command_type kCommandBufferCommand = 0x12A8;

enum DeviceQuery : cl_device_info {
  kSupportedQueuePropertiesQuery = 0x129A,
  kCapabilitiesQuery = 0x12A9,
  kRequiredQueuePropertiesQuery = 0x12AA,
  kUpdatableFieldsQuery = 0x12B0,
};

enum BufferQuery : cl_uint {
  kQueuesQuery = 0x1294,
  kQueueCountQuery = 0x1295,
  kReferenceCountQuery = 0x1296,
  kStateQuery = 0x1297,
  kBufferPropertiesQuery = 0x1298,
  kContextQuery = 0x1299,
};

enum CommandQuery : cl_uint {
  kQueueQuery = 0x12A0,
  kBufferQuery = 0x12A1,
  kCommandPropertiesQuery = 0x12A2,
  kKernelQuery = 0x12A3,
  kDimensionsQuery = 0x12A4,
  kOffsetQuery = 0x12A5,
  kGlobalSizeQuery = 0x12A6,
  kLocalSizeQuery = 0x12A7,
  kCommandTypeQuery = 0x12AD,
};

// A finalized buffer still lacks an argument.
enum class State : cl_uint { recording, executable, finalized };

// The device's capabilities.
inline constexpr cl_bitfield kCanPrint = 1;
inline constexpr cl_bitfield kCanEnqueue = 2;
inline constexpr cl_bitfield kCanRunSimultaneously = 4;

// The properties of a buffer and of a launch, each followed by its bits.
inline constexpr cl_properties kFlagsProperty = 0x1293;
inline constexpr cl_bitfield kSimultaneousUse = 1;
inline constexpr cl_bitfield kMutable = 2;

inline constexpr cl_properties kBufferAssertsProperty = 0x12B7;
inline constexpr cl_properties kLaunchAssertsProperty = 0x12B8;
inline constexpr cl_bitfield kNoAdditionalGroups = 1;

inline constexpr cl_properties kUpdatableFieldsProperty = 0x12B1;
inline constexpr cl_bitfield kOffsetField = 1;
inline constexpr cl_bitfield kGlobalSizeField = 2;
inline constexpr cl_bitfield kLocalSizeField = 4;
inline constexpr cl_bitfield kArgumentsField = 8;
inline constexpr cl_bitfield kExecInfoField = 16;
inline constexpr cl_bitfield kAllFields = 31;

// An argument by its index, or execution information by its name.
struct KernelSetting {
  cl_uint key;
  size_t size;
  const void* value;
};

inline constexpr cl_uint kDispatchConfigType = 0;

struct DispatchConfig {
  MutableCommand command = nullptr;
  cl_uint argument_count = 0;
  cl_uint pointer_count = 0;
  cl_uint exec_info_count = 0;
  cl_uint dimensions = 0;
  const KernelSetting* arguments = nullptr;
  const KernelSetting* pointers = nullptr;
  const KernelSetting* exec_infos = nullptr;
  const size_t* offset = nullptr;
  const size_t* global_size = nullptr;
  const size_t* local_size = nullptr;
};

CommandBuffer clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue* queues,
                                       const cl_properties* properties, cl_int* error);
cl_int clRetainCommandBufferKHR(CommandBuffer buffer);
cl_int clReleaseCommandBufferKHR(CommandBuffer buffer);
cl_int clFinalizeCommandBufferKHR(CommandBuffer buffer);
cl_int clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue* queues, CommandBuffer buffer,
                                 cl_uint wait_count, const cl_event* waits, cl_event* event);
cl_int clGetCommandBufferInfoKHR(CommandBuffer buffer, cl_uint name, size_t room, void* place, size_t* size);
cl_int clUpdateMutableCommandsKHR(CommandBuffer buffer, cl_uint count, const cl_uint* types, const void** configs);
cl_int clGetMutableCommandInfoKHR(MutableCommand command, cl_uint name, size_t room, void* place, size_t* size);

// A call that records has these parameters around those of the clEnqueue* call that it stands for.
template <class... Own>
using Record = cl_int(CommandBuffer buffer, cl_command_queue queue, const cl_properties* properties, Own...,
                      cl_uint wait_count, const SyncPoint* waits, SyncPoint* point, MutableCommand* command);
using Sizes = const size_t*;

Record<> clCommandBarrierWithWaitListKHR;
Record<cl_mem, cl_mem, size_t, size_t, size_t> clCommandCopyBufferKHR;
Record<cl_mem, cl_mem, Sizes, Sizes, Sizes, size_t, size_t, size_t, size_t> clCommandCopyBufferRectKHR;
Record<cl_mem, const void*, size_t, size_t, size_t> clCommandFillBufferKHR;
Record<cl_mem, cl_mem, Sizes, Sizes, Sizes> clCommandCopyImageKHR;
Record<cl_mem, cl_mem, Sizes, Sizes, size_t> clCommandCopyImageToBufferKHR;
Record<cl_mem, cl_mem, size_t, Sizes, Sizes> clCommandCopyBufferToImageKHR;
Record<cl_mem, const void*, Sizes, Sizes> clCommandFillImageKHR;
Record<void*, const void*, size_t> clCommandSVMMemcpyKHR;
Record<void*, const void*, size_t, size_t> clCommandSVMMemFillKHR;
Record<cl_kernel, cl_uint, Sizes, Sizes, Sizes> clCommandNDRangeKernelKHR;

}  // namespace weft::khr
