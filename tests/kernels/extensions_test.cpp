// The smaller extensions of the language.
#include <gmock/gmock.h>

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Extensions = KernelTest;

TEST_F(Extensions, FloatAtomicsGiveWhatSomeOrderOfWorkItemsWould) {
  for (const cl_device_info type : {0x4231, 0x4232, 0x4233})
    EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), type), 0x70007);
  const Kernel counter = kernel(R"(
    kernel void k(global int* turns, global atomic_float* sums, global atomic_double* ends) {
      const int i = get_global_id(0);
      if (i % 3 != 0) turns[i] = 1 + atomic_fetch_add(&sums[0], 1.0f);
      atomic_fetch_sub_explicit(&sums[1 + i % 2], 0.5f, memory_order_relaxed, memory_scope_device);
      // Each is too small to count, though a few together would not be.
      atomic_fetch_add(&sums[3], 0.75f);
      if (i % 5 == 2) atomic_fetch_min(&ends[0], i == 7 ? NAN : (double)i), atomic_fetch_max(&ends[1], -(double)i);
    })",
                                "-cl-std=CL3.0");
  const Memory sums = buffer<float>({0, 0, 0, 0x1p24F});
  const Memory ends = buffer<double>({1e9, -1e9});
  std::vector<int> turns = output_of<int>(counter, {.global = {30000}}, sums, ends);
  EXPECT_THAT(read<float>(sums), ElementsAre(20000, -7500, -7500, 0x1p24F));
  EXPECT_THAT(read<double>(ends), ElementsAre(2, -2));
  std::ranges::sort(turns);
  EXPECT_EQ(turns, table(30000, [](int i) { return std::max(i - 9999, 0); }));
}

TEST_F(Extensions, HalfAtomicsWorkInLocalMemory) {
  expect_each(
      R"(
    local atomic_half sum, most;
    if (lid == 0) atomic_store(&sum, 1.0h), atomic_exchange(&most, -1.0h);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&sum, 2.0h);
    atomic_fetch_max(&most, (half)lid);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = (int)atomic_load(&sum) + 1000 * (int)atomic_load(&most);)",
      [](Item item) { return 1 + 2 * item.size + 1000 * (item.size - 1); },
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", "-cl-std=CL2.0");
}

TEST_F(Extensions, ExpectationsAndAssumptionsChangeNoResult) {
  expect_each("if (__builtin_expect(lid < 2, 0)) { __builtin_assume(lid < 2); out[i] = 5; } else out[i] = lid;",
              [](Item item) { return item.lid < 2 ? 5 : item.lid; });
}

TEST_F(Extensions, TheClockGoesForwardInEveryScope) {
  EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), 0x1076), 7);
  expect_each(
      R"(
    const ulong first = clock_read_device(), second = clock_read_work_group();
    uint2 third;
    int reads = 0;  // A tick may last for many.
    do third = clock_read_hilo_sub_group();
    while (upsample(third.y, third.x) == first && ++reads < 1000000);
    out[i] = first <= second && first < upsample(third.y, third.x);)",
      [](Item) { return 1; }, "", "-cl-std=CL3.0");
}

TEST_F(Extensions, AVectorLengthHintIsReportedOrRefused) {
  const auto hinted = [](const std::string& width) {
    return "__attribute__((intel_vec_len_hint(" + width +
           "))) kernel void k(global int* out) { out[get_global_id(0)] = 1; }";
  };
  for (const std::string width : {"0", "1", "4", "64"}) {
    const Kernel made = kernel(hinted(width), "-Werror");
    EXPECT_EQ(info<std::string>(clGetKernelInfo, made, CL_KERNEL_ATTRIBUTES), "intel_vec_len_hint(" + width + ")");
    EXPECT_EQ(output_of<int>(made, {.global = {77}}), std::vector(77, 1));
  }
  const Program odd = program(hinted("3"));
  EXPECT_EQ(clBuildProgram(odd, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(build_log(odd), HasSubstr("intel_vec_len_hint must be one of 0, 1, 4"));
}

TEST_F(Extensions, IntelsSubGroupFunctionsTakeCharsShortsAndLongs) {
  const Kernel blocks = kernel(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(global int* out, global uchar* bytes, read_only image2d_t image) {
      local ulong longs[16];
      const int i = get_global_id(0);
      const uchar16 b = intel_sub_group_block_read_uc16(bytes);
      intel_sub_group_block_write_ul2(longs, (ulong2)(b.s0, (ulong)b.sf << 32));
      barrier(CLK_LOCAL_MEM_FENCE);
      const short2 swapped = intel_sub_group_shuffle_xor((short2)(i, -i), 1);
      out[i] = (longs[8 + i] >> 32) + 1000 * swapped.y + intel_sub_group_reduce_max((char)-i) +
               intel_sub_group_block_read_us2(image, (int2)(2, 0)).y;
    })");
  std::vector<cl_uchar> bytes = table(128, [](int i) { return static_cast<cl_uchar>(i); });
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 64;
  shape.image_height = 2;
  const auto image = create<Memory>(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, bytes.data());
  EXPECT_EQ(output_of<int>(blocks, {.global = {8}, .local = {8}}, buffer(bytes), image),
            table(8, [](int i) { return 120 + i - 1000 * (i ^ 1) + (66 + 2 * i) + 256 * (67 + 2 * i); }));
}

}  // namespace
}  // namespace weft::test
