// Command buffers, for tests.
#pragma once

#include <vector>

#include "runtime/base/command_buffer_api.h"
#include "tests/harness/session.h"

#define WEFT_KHR(name) \
  reinterpret_cast<decltype(&weft::khr::name)>(clGetExtensionFunctionAddressForPlatform(weft::test::platform(), #name))

namespace weft::test {

inline cl_int release_command_buffer(khr::CommandBuffer buffer) { return WEFT_KHR(clReleaseCommandBufferKHR)(buffer); }

class CommandBuffer : public Handle<khr::CommandBuffer, release_command_buffer> {
 public:
  using Points = std::vector<khr::SyncPoint>;

  explicit CommandBuffer(cl_command_queue queue, cl_bitfield flags = 0)
      : Handle(create<Handle>(WEFT_KHR(clCreateCommandBufferKHR), 1, &queue,
                              std::vector<cl_properties>{khr::kFlagsProperty, flags, 0}.data())) {}

  // Calls a clCommand* function with these arguments of its own.
  template <class Function, class... Own>
  khr::SyncPoint record(Function function, const Points& waits, const Own&... own) const {
    khr::SyncPoint point = 0;
    check(function(get(), nullptr, nullptr, own..., waits.size(), or_null(waits), &point, nullptr));
    return point;
  }

  khr::SyncPoint launch(cl_kernel kernel, const Range& range, const Points& waits = {}) const {
    return record(WEFT_KHR(clCommandNDRangeKernelKHR), waits, kernel, range.global.size(), or_null(range.offset),
                  range.global.data(), or_null(range.local));
  }

  khr::MutableCommand mutable_launch(cl_kernel kernel, const Range& range, cl_bitfield fields = khr::kAllFields) const {
    const std::vector<cl_properties> properties{khr::kUpdatableFieldsProperty, fields, 0};
    khr::MutableCommand command = nullptr;
    check(WEFT_KHR(clCommandNDRangeKernelKHR)(get(), nullptr, properties.data(), kernel, range.global.size(),
                                              or_null(range.offset), range.global.data(), or_null(range.local), 0,
                                              nullptr, nullptr, &command));
    return command;
  }

  khr::SyncPoint barrier(const Points& waits = {}) const {
    return record(WEFT_KHR(clCommandBarrierWithWaitListKHR), waits);
  }

  void finalize() const { check(WEFT_KHR(clFinalizeCommandBufferKHR)(get())); }

  // On the buffer's own queue, unless another is given.
  Event replay(const std::vector<cl_event>& waits = {}, cl_command_queue queue = nullptr) const {
    Event event;
    check(WEFT_KHR(clEnqueueCommandBufferKHR)(queue == nullptr ? 0 : 1, queue == nullptr ? nullptr : &queue, get(),
                                              waits.size(), or_null(waits), event.out()));
    return event;
  }

  cl_int update(const std::vector<khr::DispatchConfig>& configs) const {
    const std::vector<cl_uint> types(configs.size(), khr::kDispatchConfigType);
    std::vector<const void*> addresses;
    addresses.reserve(configs.size());
    for (const khr::DispatchConfig& config : configs) addresses.push_back(&config);
    return WEFT_KHR(clUpdateMutableCommandsKHR)(get(), configs.size(), types.data(), addresses.data());
  }

  khr::State state() const { return info<khr::State>(WEFT_KHR(clGetCommandBufferInfoKHR), get(), khr::kStateQuery); }

 private:
  template <class T>
  static const T* or_null(const std::vector<T>& list) {
    return list.empty() ? nullptr : list.data();
  }
};

}  // namespace weft::test
