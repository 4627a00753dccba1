// Sub-devices, and a context on any devices, for tests.
#pragma once

#include <CL/cl_ext.h>

#include <vector>

#include "tests/harness/session.h"

namespace weft::test {

using SubDevice = Handle<cl_device_id, clReleaseDevice>;
using Partition = std::vector<cl_device_partition_property>;

inline std::vector<SubDevice> partition(cl_device_id parent, const Partition& way) {
  cl_uint count = 0;
  check(clCreateSubDevices(parent, way.data(), 0, nullptr, &count));
  std::vector<cl_device_id> handles(count);
  check(clCreateSubDevices(parent, way.data(), count, handles.data(), nullptr));
  return {handles.begin(), handles.end()};
}

inline cl_uint units_of(cl_device_id target) {
  return info<cl_uint>(clGetDeviceInfo, target, CL_DEVICE_MAX_COMPUTE_UNITS);
}

// One for each compute unit. Partitioning equally would fail on a device of one.
inline std::vector<SubDevice> singles_of(cl_device_id parent) {
  Partition way{CL_DEVICE_PARTITION_BY_COUNTS};
  way.insert(way.end(), units_of(parent), 1);
  way.insert(way.end(), 2, 0);
  return partition(parent, way);
}

// A context, and a queue on each of its devices.
struct Devices {
  explicit Devices(const std::vector<cl_device_id>& all)
      : context(create<Context>(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr)) {
    for (cl_device_id one : all)
      queues.push_back(create<Queue>(clCreateCommandQueueWithProperties, context, one, nullptr));
  }

  Program program(const char* source) const {
    return create<Program>(clCreateProgramWithSource, context, 1, &source, nullptr);
  }

  // Large enough to be shared.
  void fill_a_buffer() const {
    constexpr size_t kBytes = 16 << 20;
    const auto buffer = create<Memory>(clCreateBuffer, context, 0, kBytes, nullptr);
    check(clEnqueueFillBuffer(queues[0], buffer, "", 1, 0, kBytes, 0, nullptr, nullptr));
    check(clFinish(queues[0]));
  }

  Context context;
  std::vector<Queue> queues;
};

}  // namespace weft::test
