// cl_ext_buffer_device_address.
#include "runtime/api/device_address.h"

#include <gmock/gmock.h>

#include <array>
#include <atomic>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

constexpr std::array<cl_mem_properties, 3> kWithAddress{ext::kDeviceAddressProperty, CL_TRUE, 0};

class DeviceAddressTest : public DeviceTest {
 protected:
  Memory addressed(std::vector<int> values) const {
    return create<Memory>(clCreateBufferWithProperties, context(), kWithAddress.data(), CL_MEM_COPY_HOST_PTR,
                          values.size() * sizeof(int), values.data());
  }

  static cl_ulong address_of(cl_mem buffer) {
    return info<cl_ulong>(clGetMemObjectInfo, buffer, ext::kDeviceAddressQuery);
  }

  using SetAddress = decltype(&ext::clSetKernelArgDevicePointerEXT);
  const SetAddress set_address_ = extension_function<SetAddress>("clSetKernelArgDevicePointerEXT");
};

TEST_F(DeviceAddressTest, AnAddressInsideABufferReachesAllOfIt) {
  const Memory values = addressed({1, 2, 3});
  const Kernel sum = kernel("kernel void k(global int* v) { *v = v[-1] + v[1]; }");
  check(set_address_(sum, 0, address_of(values) + 4));
  run(sum, {.global = {1}});
  EXPECT_THAT(read<int>(values), ElementsAre(1, 4, 3));
}

TEST_F(DeviceAddressTest, AnAddressAndAHandleOfOneBufferCountAsOverlapping) {
  const Memory values = addressed({0});
  const Kernel twice = kernel("kernel void k(global int* a, global int* b) { *a = 1; *b = 2; *a += 10; }");
  check(set_address_(twice, 1, address_of(values)));
  run(twice, {.global = {1}}, values);
  EXPECT_THAT(read<int>(values), ElementsAre(12));
}

TEST_F(DeviceAddressTest, ALaunchKeepsTheBuffersAliveThatItsAddressesName) {
  Memory direct = addressed({3});
  Memory indirect = addressed({4});
  static std::atomic<int> destroyed;
  destroyed = 0;
  for (cl_mem each : {direct.get(), indirect.get()})
    check(clSetMemObjectDestructorCallback(each, [](cl_mem, void*) { ++destroyed; }, nullptr));
  const Memory result = zeros<int>(1);
  const cl_ulong address = address_of(indirect);
  const Kernel sum = kernel("kernel void k(global int* r, ulong a, global int* b) { *r = *(global int*)a + *b; }");
  set_arguments(sum, result, address);
  check(set_address_(sum, 2, address_of(direct)));
  check(clSetKernelExecInfo(sum, ext::kDevicePointersInfo, sizeof address, &address));
  const auto gate = create<Event>(clCreateUserEvent, context());
  check(enqueue(queue(), sum, {.global = {1}}, {gate}));
  direct.reset();
  indirect.reset();
  EXPECT_EQ(destroyed, 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read<int>(result), ElementsAre(7));
}

TEST_F(DeviceAddressTest, ASubBufferAndABufferOnSvmHaveTheAddressOfTheirBytes) {
  const Memory whole = addressed(std::vector<int>(64));
  const cl_buffer_region region{128, 4};
  EXPECT_EQ(address_of(create<Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region)),
            address_of(whole) + 128);
  const auto shared = svm<int>(context(), 1);
  EXPECT_EQ(address_of(create<Memory>(clCreateBufferWithProperties, context(), kWithAddress.data(), CL_MEM_USE_HOST_PTR,
                                      4, shared.get())),
            reinterpret_cast<uintptr_t>(shared.get()));
}

TEST_F(DeviceAddressTest, OnlyABufferThatAskedHasOneAndOnlyAGlobalPointerTakesOne) {
  EXPECT_EQ(clGetMemObjectInfo(zeros<int>(1), ext::kDeviceAddressQuery, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  const std::array<cl_mem_properties, 3> no_bool{ext::kDeviceAddressProperty, 2, 0};
  EXPECT_EQ(error_code(clCreateBufferWithProperties, context(), no_bool.data(), 0, 4, nullptr), CL_INVALID_PROPERTY);
  const cl_image_format format{CL_R, CL_FLOAT};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D;
  shape.image_width = 1;
  EXPECT_EQ(error_code(clCreateImageWithProperties, context(), kWithAddress.data(), 0, &format, &shape, nullptr),
            CL_INVALID_PROPERTY);
  const Kernel others = kernel("kernel void k(local int* a, ulong b) {}");
  for (cl_uint index = 0; index < 3; ++index) EXPECT_EQ(set_address_(others, index, 0), CL_INVALID_ARG_INDEX);
}

}  // namespace
}  // namespace weft::test
