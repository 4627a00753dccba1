// The fixture for device-side enqueue: a context that has a default queue on the device.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/harness/device_test.h"

namespace weft::test {

inline constexpr cl_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

class DeviceQueueTest : public DeviceTest {
 protected:
  Queue device_queue(cl_queue_properties more = 0) const {
    const std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, kOnDevice | more, 0};
    return create<Queue>(clCreateCommandQueueWithProperties, context(), device(), list.data());
  }

  // The kernel `k` of a source in which ENQUEUE(range, ...) is enqueue_kernel on the default queue.
  Kernel parent(const std::string& source, const std::string& options = "") const {
    return kernel(build(kMacros + source, "-cl-std=CL2.0 " + options), "k");
  }

  // Runs one work-item of `k(global int*)` on `count` zeros.
  std::vector<int> results(const std::string& source, size_t count, const std::string& options = "") const {
    const Memory values = zeros<int>(count);
    run(parent(source, options), {.global = {1}}, values);
    return read<int>(values);
  }

  static constexpr const char* kMacros = R"(
    #define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, __VA_ARGS__)
    #define ONE ndrange_1D(1)
  )";

  Queue default_queue_ = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
};

}  // namespace weft::test
