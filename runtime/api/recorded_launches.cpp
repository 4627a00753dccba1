// Recording launches in a command buffer, and updating them.
#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/kernel_settings.h"
#include "runtime/api/recorder.h"
#include "runtime/launch/ranges.h"

using namespace weft;
using namespace weft::api;
using core::LaunchRequest;

namespace {

core::RecordingProperties read_launch_properties(const cl_properties* list) {
  core::RecordingProperties properties{.flags = khr::kAllFields};
  properties.list = read_properties(list, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
    if (name == khr::kUpdatableFieldsProperty) {
      properties.flags = checked_bits(name, value, khr::kAllFields);
    } else {
      require(name == khr::kLaunchAssertsProperty, CL_INVALID_VALUE, name, " is not a launch's property");
      properties.asserts = checked_bits(name, value, khr::kNoAdditionalGroups);
    }
  });
  return properties;
}

// Null leaves a size as it is.
void set_sizes(LaunchRequest& request, const size_t* offset, const size_t* global_size, const size_t* local_size) {
  launch::Range& range = request.range;
  if (offset != nullptr) std::copy_n(offset, range.dimensions, range.offset.begin());
  if (global_size != nullptr) std::copy_n(global_size, range.dimensions, range.global_size.begin());
  if (local_size != nullptr) std::copy_n(local_size, range.dimensions, range.local_size.begin());
  request.has_local_size |= local_size != nullptr;
}

void apply_config(const khr::DispatchConfig& config, cl_bitfield updatable, LaunchRequest& request) {
  const auto allow = [&](bool is_changed, cl_bitfield field, const char* name) {
    require(!is_changed || (updatable & field) != 0, CL_INVALID_OPERATION, "the launch's updatable fields lack ", name);
  };
  allow(config.offset != nullptr, khr::kOffsetField, "the global offset");
  allow(config.global_size != nullptr, khr::kGlobalSizeField, "the global size");
  allow(config.local_size != nullptr, khr::kLocalSizeField, "the local size");
  allow(config.argument_count != 0 || config.pointer_count != 0, khr::kArgumentsField, "the arguments");
  allow(config.exec_info_count != 0, khr::kExecInfoField, "the execution information");
  require(config.dimensions == 0 || config.dimensions == request.range.dimensions, CL_INVALID_OPERATION, "work_dim is ",
          config.dimensions, ", but the launch was recorded with ", request.range.dimensions);

  set_sizes(request, config.offset, config.global_size, config.local_size);
  for (const auto& [index, size, value] : optional_list(config.arguments, config.argument_count, "arg_list"))
    set_argument(*request.kernel, index, size, value);
  for (const auto& [index, size, value] : optional_list(config.pointers, config.pointer_count, "arg_svm_list"))
    set_pointer(*request.kernel, index, value);
  for (const auto& [name, size, value] : optional_list(config.exec_infos, config.exec_info_count, "exec_info_list"))
    set_exec_info(*request.kernel, name, size, value);
}

core::CommandBuffer::Change read_change(const core::CommandBuffer& buffer, cl_uint type, const void* given) {
  require(type == khr::kDispatchConfigType, CL_INVALID_VALUE, type, " is not a type of update");
  require(given != nullptr, CL_INVALID_VALUE, "an element of configs is null");
  const auto& config = *static_cast<const khr::DispatchConfig*>(given);
  auto& command = object<core::MutableCommand>(config.command);
  require(&command.buffer() == &buffer, khr::kInvalidMutableCommand, "the command belongs to another command buffer");
  return {&command,
          [&config, &command](LaunchRequest& request) { apply_config(config, command.properties().flags, request); }};
}

void answer_command(const core::MutableCommand& command, cl_uint name, const Answer& answer) {
  const launch::Range range = command.range();
  const auto sizes = [&](const abi::Extent& all) {
    answer.list(std::vector<size_t>(all.begin(), all.begin() + range.dimensions));
  };
  switch (name) {
    case khr::kQueueQuery:
      return answer.value<cl_command_queue>(command.buffer().queue().handle());
    case khr::kBufferQuery:
      return answer.value<khr::CommandBuffer>(command.buffer().handle());
    case khr::kCommandTypeQuery:
      return answer.value<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case khr::kCommandPropertiesQuery:
      return answer.list(command.properties().list);
    case khr::kKernelQuery:
      return answer.value<cl_kernel>(command.kernel().handle());
    case khr::kDimensionsQuery:
      return answer.value<cl_uint>(range.dimensions);
    case khr::kOffsetQuery:
      return sizes(range.offset);
    case khr::kGlobalSizeQuery:
      return sizes(range.global_size);
    case khr::kLocalSizeQuery:
      return sizes(range.local_size);
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_int khr::clCommandNDRangeKernelKHR(CommandBuffer buffer, cl_command_queue queue, const cl_properties* properties,
                                      cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                      const size_t* global_size, const size_t* local_size, cl_uint wait_count,
                                      const SyncPoint* waits, SyncPoint* point, MutableCommand* command) {
  return guarded(buffer, [&] {
    Recorder recorder(buffer, queue, nullptr, wait_count, waits, point, nullptr);
    LaunchRequest request{object_in<core::Kernel>(recorder.context(), kernel).shared_from_this(),
                          launch::read_global_range(dimensions, offset, global_size)};
    set_sizes(request, nullptr, nullptr, local_size);
    store(command, recorder.record_launch(std::move(request), read_launch_properties(properties)).handle());
  });
}

cl_int khr::clUpdateMutableCommandsKHR(CommandBuffer buffer, cl_uint count, const cl_uint* types,
                                       const void** configs) {
  return guarded(buffer, [&] {
    auto& target = object<core::CommandBuffer>(buffer);
    require(target.is_mutable(), CL_INVALID_OPERATION, "the command buffer lacks CL_COMMAND_BUFFER_MUTABLE_KHR");
    optional_list(types, count, "config_types");
    optional_list(configs, count, "configs");
    std::vector<core::CommandBuffer::Change> changes;
    changes.reserve(count);
    for (cl_uint index = 0; index < count; ++index)
      changes.push_back(read_change(target, types[index], configs[index]));
    target.update(changes);
  });
}

cl_int khr::clGetMutableCommandInfoKHR(MutableCommand command, cl_uint name, size_t room, void* place, size_t* size) {
  return guarded(command, [&] { answer_command(object<core::MutableCommand>(command), name, {room, place, size}); });
}
