// Kernel arguments, queries and launches.
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <set>
#include <sstream>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::HasSubstr;
using KernelTest = DeviceTest;

constexpr const char* kSetAt = "kernel void k(global int* v, int at, int value) { v[at] = value; }";

TEST_F(KernelTest, ArgumentsOfEveryKindArriveWhole) {
  struct Mixed {
    cl_char tag;
    cl_long big;
  };
  const Kernel gather = kernel(R"(
      typedef struct { char tag; long big; } Mixed;
      kernel void k(char c, float3 f, Mixed m, long16 wide, constant int* table, global int* none, local char* a,
                    local long16* b, global long* out) {
        a[2] = c;
        b[0] = wide;
        vstore8((long8)(a[2], (long)f.z, m.tag, m.big, b[0].sf, table[1], none == 0, (size_t)b % 128), 0, out);
      })");
  cl_long16 wide{};
  wide.s[15] = 15;
  const Memory out = zeros<cl_long>(8);
  run(gather, {.global = {1}}, cl_char{-3}, cl_float3{{1, 2, 3}}, Mixed{.tag = 4, .big = 1L << 40}, wide,
      buffer<int>({7, 8}), Memory(), Local{3}, Local{128}, out);
  EXPECT_EQ(read<cl_long>(out), (std::vector<cl_long>{-3, 3, 4, 1L << 40, 15, 8, 1, 0}));
}

TEST_F(KernelTest, ALaunchAndACloneKeepTheArgumentsOfTheirMoment) {
  const Kernel original = kernel(kSetAt);
  const Memory values = zeros<int>(3);
  const auto gate = create<Event>(clCreateUserEvent, context());
  set_arguments(original, values, 0, 10);
  check(enqueue(queue(), original, {.global = {1}}, {gate}));
  set_arguments(original, values, 1, 11);
  const auto clone = create<Kernel>(clCloneKernel, original);
  set_arguments(original, values, 2, 12);
  check(clEnqueueTask(queue(), clone, 0, nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(values), (std::vector{10, 11, 0}));
}

TEST_F(KernelTest, BadArgumentsGetTheirCodesAndAreNamed) {
  const Kernel set_at = kernel(kSetAt);
  const cl_long wide = 0;
  EXPECT_EQ(clSetKernelArg(set_at, 3, 4, &wide), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(set_at, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(set_at, 1, 8, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(last_message(), "clSetKernelArg: argument 1 (int at) of kernel k: arg_size is 8, and must be 4");
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {1}}), CL_INVALID_KERNEL_ARGS);
  set_arguments(set_at, zeros<int>(1), 0, 0);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_THAT(last_message(), HasSubstr("released"));
}

TEST_F(KernelTest, QueriesDescribeTheArgumentsAndTheGroup) {
  const Kernel described = kernel(R"(
      kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global const float4* restrict in, local int* more) {
        volatile local int own[10];
        own[get_local_id(0)] = in->x;
      })",
                                  "-cl-kernel-arg-info");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_NAME), "in");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, described, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_LOCAL);
  EXPECT_EQ(info<std::vector<size_t>>(clGetKernelWorkGroupInfo, described, device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            (std::vector<size_t>{4, 2, 1}));
  set_argument(described, 1, Local{100});
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, described, nullptr, CL_KERNEL_LOCAL_MEM_SIZE), 140);
}

TEST_F(KernelTest, ArgumentInfoIsToldOnlyOnRequest) {
  EXPECT_EQ(clGetKernelArgInfo(kernel(kSetAt), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_F(KernelTest, EveryWorkItemRunsOnceWhateverTheShape) {
  const Program counters = build(R"(
      size_t place(void) {
        size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
        return ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + y) * get_global_size(0) + x;
      }
      kernel void blind(global uint* v) { v[place()] += place() + 1; }
      kernel void seeing(global uint* v) { v[place()] += place() + (get_local_id(0) < get_local_size(0)); })");
  const std::vector<Range> ranges{{.global = {1}},
                                  {.global = {100'003}},
                                  {.global = {96}, .local = {3}, .offset = {size_t{1} << 33}},
                                  {.global = {1, 700}},
                                  {.global = {12, 8}, .local = {4, 4}, .offset = {5, 6}},
                                  {.global = {1, 1, 90}},
                                  {.global = {67, 5, 3}, .offset = {1, 2, 3}}};
  for (const char* name : {"blind", "seeing"}) {
    for (const Range& range : ranges) {
      std::vector<cl_uint> expected(
          std::accumulate(range.global.begin(), range.global.end(), size_t{1}, std::multiplies()));
      std::iota(expected.begin(), expected.end(), 1);
      const Memory values = zeros<cl_uint>(expected.size());
      run(kernel(counters, name), range, values);
      EXPECT_TRUE(read<cl_uint>(values) == expected) << name << " on " << expected.size();
    }
  }
}

TEST_F(KernelTest, ALastGroupMayBeSmallerFromOpenClC3On) {
  const char* source = "kernel void k(global int* v) { v[get_global_id(0)] = get_local_size(0); }";
  const Memory sizes = zeros<int>(5);
  const Kernel old = kernel(source);
  set_arguments(old, sizes);
  EXPECT_EQ(enqueue(queue(), old, {.global = {5}, .local = {3}}), CL_INVALID_WORK_GROUP_SIZE);
  run(kernel(source, "-cl-std=CL3.0"), {.global = {5}, .local = {3}}, sizes);
  EXPECT_EQ(read<int>(sizes), (std::vector{3, 3, 3, 2, 2}));
}

TEST_F(KernelTest, ARequiredLocalSizeIsTheDefaultAndTheOnlyChoice) {
  const Kernel fixed =
      kernel("kernel __attribute__((reqd_work_group_size(3, 1, 1))) void k(global int* v) { *v = get_num_groups(0); }");
  const Memory groups = zeros<int>(1);
  run(fixed, {.global = {12}}, groups);
  EXPECT_EQ(read<int>(groups)[0], 4);
  EXPECT_EQ(enqueue(queue(), fixed, {.global = {12}, .local = {4}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(KernelTest, AnEmptyRangeRunsNothingAndBadRangesGetTheirCodes) {
  const Kernel set_at = kernel(kSetAt);
  const Memory values = zeros<int>(1);
  run(set_at, {.global = {4, 0}}, values, 0, 1);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {2}, .offset = {SIZE_MAX}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {SIZE_MAX / 2, 4}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {8192}, .local = {8192}}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(enqueue(queue(), set_at, {.global = {128, 128}, .local = {128, 128}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(read<int>(values)[0], 0);
}

TEST_F(KernelTest, LocalMemoryWorksUpToTheLimitAndIsRefusedBeyond) {
  const Kernel ends = kernel(
      "kernel void k(local char* a, local char* b, int n, global int* v) { a[n - 1] = 1; b[n - 1] = 2; *v = a[n - 1]; "
      "}");
  const auto half = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE) / 2;
  const Memory value = zeros<int>(1);
  run(ends, {.global = {1}}, Local{half}, Local{half}, static_cast<int>(half), value);
  EXPECT_EQ(read<int>(value)[0], 1);
  for (const size_t bytes : {half + 1, SIZE_MAX / 2 + 1}) {
    set_arguments(ends, Local{bytes}, Local{bytes});
    EXPECT_EQ(enqueue(queue(), ends, {.global = {1}}), CL_OUT_OF_RESOURCES);
  }
}

TEST_F(KernelTest, SubGroupQueriesAgreeWithTheKernel) {
  const Kernel counting =
      kernel("kernel void k(global int* v) { v[0] = get_max_sub_group_size(); v[1] = get_num_sub_groups(); }",
             "-cl-std=CL3.0");
  const std::array<size_t, 2> local{7, 3};
  const Memory seen = zeros<int>(2);
  run(counting, {.global = {7, 3}, .local = {7, 3}}, seen);
  const auto ask = [&](cl_kernel_sub_group_info name, size_t bytes, const size_t* input) {
    return info<size_t>(clGetKernelSubGroupInfo, counting, device(), name, bytes, input);
  };
  const size_t size = ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, local.data());
  const size_t count = ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof local, local.data());
  EXPECT_THAT(read<int>(seen), ::testing::ElementsAre(size, count));
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count, &count), size * count);
  const size_t too_many = ask(CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, nullptr) + 1;
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof too_many, &too_many), 0);
}

TEST_F(KernelTest, PrintedLinesAreWholeAndOutWhenTheCommandEnds) {
  const Kernel print = kernel(R"(kernel void k(void) { int i = get_global_id(0); printf("%d %d\n", i, -i); })");
  ::testing::internal::CaptureStdout();
  run(print, {.global = {20'000}});
  std::istringstream printed(::testing::internal::GetCapturedStdout());
  std::set<int> ids;
  for (int id = 0, negated = 0; printed >> id >> negated && id == -negated;) ids.insert(id);
  EXPECT_EQ(ids.size(), 20'000);
}

TEST_F(KernelTest, OutputAppearsWhileTheKernelStillRuns) {
  const Kernel stuck = kernel(R"(kernel void k(volatile global int* go, int lines) {
    for (int i = 0; i < lines; ++i) printf("\n");
    printf("no newline");
    while (!*go) {}
  })");
  for (const int lines : {1, 10'000}) {
    alignas(128) std::atomic<int> go = 0;
    const auto flag = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof go, &go);
    set_arguments(stuck, flag, lines);
    const std::string expected = std::string(lines, '\n') + "no newline";
    const auto has_all = [&] { return lseek(STDOUT_FILENO, 0, SEEK_CUR) == std::ssize(expected); };
    ::testing::internal::CaptureStdout();
    check(enqueue(queue(), stuck, {.global = {1}}));
    for (int tries = 0; tries < 60'000 && !has_all(); ++tries) usleep(1000);
    const bool came_in_time = has_all();
    go = 1;
    check(clFinish(queue()));
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), expected);
    EXPECT_TRUE(came_in_time);
  }
}

TEST_F(KernelTest, OutputBeyondThePrintfBufferIsDroppedAndReported) {
  const size_t fitting = info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_PRINTF_BUFFER_SIZE) / 1000;
  const Kernel flood =
      kernel(R"(kernel void k(global int* dropped) { if (printf("%999d\n", 1) != 0) atomic_inc(dropped); })");
  const Memory dropped = zeros<int>(1);
  ::testing::internal::CaptureStdout();
  run(flood, {.global = {fitting + 50}}, dropped);
  EXPECT_EQ(::testing::internal::GetCapturedStdout().size(), fitting * 1000);
  EXPECT_EQ(read<int>(dropped)[0], 50);
}

}  // namespace
}  // namespace weft::test
