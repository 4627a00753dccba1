// Queues on the device, blocks and child kernels.
#include "tests/runtime/device_queue_test.h"

#include <array>
#include <string>
#include <vector>

#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

TEST_F(DeviceQueueTest, TheDeviceListsAllOfOpenClC2) {
  EXPECT_THAT(info<std::vector<cl_name_version>>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_ALL_VERSIONS),
              Contains(Field(&cl_name_version::version, CL_MAKE_VERSION(2, 0, 0))));
  EXPECT_THAT(results(R"(kernel void k(global int* v) {
    #if __opencl_c_pipes && __opencl_c_device_enqueue
      ENQUEUE(ONE, ^{ *v = __OPENCL_C_VERSION__; });
    #endif
    })",
                      1, "-cl-std=CL3.0"),
              ElementsAre(300));
}

TEST_F(DeviceQueueTest, ThereIsOneDefaultQueueAndItCanBeReplaced) {
  const auto current = [&] { return info<cl_command_queue>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE_DEFAULT); };
  EXPECT_EQ(current(), default_queue_);
  EXPECT_EQ(device_queue(CL_QUEUE_ON_DEVICE_DEFAULT), default_queue_.get());
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, default_queue_, CL_QUEUE_REFERENCE_COUNT), 1);

  const Kernel k = parent(R"(kernel void k(global int* v, queue_t q) {
    queue_t none = q;
    none = CLK_NULL_QUEUE;
    v[0] = (get_default_queue() == q) + 2 * (get_default_queue() == CLK_NULL_QUEUE) + 4 * (0 != none);
    enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{ v[1] = 10 + (get_default_queue() == q); });
  })");
  const auto seen = [&](const Queue& given) {
    const Memory values = zeros<int>(2);
    run(k, {.global = {1}}, values, given);
    return read<int>(values);
  };
  Queue other = device_queue();
  EXPECT_THAT(seen(other), ElementsAre(0, 10));
  check(clSetDefaultDeviceCommandQueue(context(), device(), other));
  EXPECT_EQ(current(), other);
  EXPECT_THAT(seen(other), ElementsAre(1, 11));
  other.reset();
  EXPECT_EQ(current(), nullptr);
  EXPECT_THAT(seen(default_queue_), ElementsAre(2, 10));
}

TEST_F(DeviceQueueTest, AQueueKeepsItsSizeAndBadPropertiesAreRefused) {
  using List = std::vector<cl_queue_properties>;
  const auto most = info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
  const List good{CL_QUEUE_SIZE, 16384, CL_QUEUE_PROPERTIES, kOnDevice, 0};
  const auto made = create<Queue>(clCreateCommandQueueWithProperties, context(), device(), good.data());
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, made, CL_QUEUE_SIZE), 16384);
  EXPECT_EQ(info<List>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES_ARRAY), good);
  for (const List& bad : {List{CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0},
                          {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT, 0},
                          {CL_QUEUE_PROPERTIES, kOnDevice | 1 << 20, 0},
                          {CL_QUEUE_PROPERTIES, kOnDevice, CL_QUEUE_SIZE, most + 1, 0}}) {
    EXPECT_EQ(error_code(clCreateCommandQueueWithProperties, context(), device(), bad.data()), CL_INVALID_VALUE);
  }
}

TEST_F(DeviceQueueTest, HostAndDeviceQueuesDoNotStandInForEachOther) {
  const Kernel k = parent("kernel void k(queue_t q) {}");
  cl_command_queue host = queue();
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(cl_command_queue), &host), CL_INVALID_DEVICE_QUEUE);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(cl_command_queue), nullptr), CL_INVALID_DEVICE_QUEUE);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(int), default_queue_.address()), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), host), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(Session().context(), device(), default_queue_), CL_INVALID_COMMAND_QUEUE);
  set_arguments(k, default_queue_);
  EXPECT_EQ(enqueue(default_queue_, k, {.global = {1}}), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clFinish(default_queue_), CL_INVALID_COMMAND_QUEUE);
}

TEST_F(DeviceQueueTest, BlocksOfEveryScopeCanBeCalledAndEnqueued) {
  const std::string source = R"(
    global int* global target;
    int (^const twice)(int) = ^(int x) { return 2 * x + (int)get_global_id(0); };
    static int (^const thrice)(int) = ^(int x) { return 3 * x; };
    static void (^const mark)(void) = ^{ target[2] = twice(4); };
    typedef struct { char tag; double4 value; } Wide;
    kernel void k(global int* v) {
      target = v;
      int n = 5;
      const Wide wide = {3, (double4)(1, 2, 3, 4)};
      int (^add)(int) = ^(int x) { return ^{ return x + n + (int)get_local_id(0); }(); };
      void (^store)(void) = ^{ v[3] += wide.tag * wide.value.w + n; };
      n = 100;
      v[0] = add(1);
      v[1] = thrice(twice(1));
      ENQUEUE(ONE, mark);
      store();
      ENQUEUE(ONE, store);
    })";
  for (const char* options : {"", "-g", "-g -cl-opt-disable"}) {
    EXPECT_THAT(results(source, 4, options), ElementsAre(6, 6, 8, 34)) << options;
  }
}

TEST_F(DeviceQueueTest, ABlocksKernelIsHiddenAndItsNeedsAreItsOwn) {
  const Program program = build(std::string(kMacros) + R"(
    kernel void tiled(global int* v) { local int tile[64]; tile[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); *v = tile[0]; }
    kernel void k(global int* v) { ENQUEUE(ONE, ^{ tiled(v); }); })",
                                "-cl-std=CL2.0");
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "tiled;k");
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2);
  const Kernel k = kernel(program, "k");
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, k, device(), CL_KERNEL_LOCAL_MEM_SIZE), 0);
  const Memory value = zeros<int>(1);
  run(k, {.global = {1}}, value);
  EXPECT_THAT(read<int>(value), ElementsAre(1));
}

TEST_F(DeviceQueueTest, AChildHasTheRangeThatItWasGiven) {
  EXPECT_THAT(results(R"(
    void note(global int* v) {
      atomic_inc(v);
      atomic_max(v + 1, get_work_dim() * 1000 + get_global_id(2) * 100 + get_global_id(1) * 10 + get_global_id(0));
      atomic_max(v + 2, get_num_groups(2) * 100 + get_num_groups(1) * 10 + get_num_groups(0));
    }
    kernel void k(global int* v) {
      const size_t offset[] = {1, 2, 3}, size[] = {7, 4, 2}, group[] = {3, 2, 1};
      ENQUEUE(ndrange_1D(2, 7, 2), ^{ note(v); });
      ENQUEUE(ndrange_2D(size, group), ^{ note(v + 3); });
      ENQUEUE(ndrange_3D(offset, size, group), ^{ note(v + 6); });
      v[9] = ENQUEUE(ndrange_1D(0), ^{ note(v); });
    })",
                      10),
              ElementsAre(7, 1008, 114, 28, 2036, 123, 56, 3457, 223, 0));
}

TEST_F(DeviceQueueTest, AChildGetsItsLocalMemoryAndBarriers) {
  const std::vector<int> found = results(R"(kernel void k(global int* v) {
    for (int size = 4; size <= 64; size *= 16) {
      global int* part = v + (size == 4 ? 0 : 128);
      ENQUEUE(ndrange_1D(128, size), ^(local void* bytes, local void* numbers) {
        const int own = get_local_id(0), other = size - 1 - own;
        ((local char*)bytes)[own] = own;
        ((local int4*)numbers)[own] = 1000;
        barrier(CLK_LOCAL_MEM_FENCE);
        part[get_global_id(0)] = ((local char*)bytes)[other] + ((local int4*)numbers)[other].w;
      }, size, size * sizeof(int4));
    }
  })",
                                         256);
  for (int i = 0; i < 256; ++i) EXPECT_EQ(found[i], 1000 + (i < 128 ? 3 - i % 4 : 63 - i % 64)) << i;
}

TEST_F(DeviceQueueTest, AChildSeesWhatItsFlagWaitsFor) {
  const Kernel k = parent(R"(kernel void k(global int* v, global int* count, global int* sums) {
    const int group = get_group_id(0), size = get_global_size(0);
    if (get_local_id(0) == 0) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(64),
                     ^{ atomic_add(sums, v[group * 64 + get_global_id(0)]); });
    }
    if (get_global_id(0) == 0) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(size),
                     ^{ atomic_add(sums + 1, v[get_global_id(0)] + *count / size); });
    }
    v[get_global_id(0)] = 2;
    atomic_inc(count);
  })");
  constexpr size_t kItems = 1 << 16;
  const Memory sums = zeros<int>(2);
  run(k, {.global = {kItems}, .local = {64}}, zeros<int>(kItems), zeros<int>(1), sums);
  EXPECT_THAT(read<int>(sums), ElementsAre(2 * kItems, 3 * kItems));
}

TEST_F(DeviceQueueTest, CapturedPointersMayAlias) {
  const Kernel k = parent(R"(kernel void k(global int* a, global int* b) {
    ENQUEUE(ndrange_1D(1000), ^{ const size_t i = get_global_id(0); a[i] = 1; b[i] = 2; a[i] += 10; });
  })");
  const Memory values = zeros<int>(1000);
  run(k, {.global = {1}}, values, zeros<int>(1000));
  EXPECT_THAT(read<int>(values), Each(11));
  run(k, {.global = {1}}, values, values);
  EXPECT_THAT(read<int>(values), Each(12));
}

TEST_F(DeviceQueueTest, AChildCanUseItsParentsImagesAndPipes) {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D;
  shape.image_width = 2;
  std::array pixels{5, 6};
  const auto image = create<Memory>(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
  const auto pipe = create<Memory>(clCreatePipe, context(), 0, 4, 4, nullptr);
  const Memory value = zeros<int>(1);
  run(parent(R"(kernel void k(global int* v, image1d_t image, write_only pipe int out, read_only pipe int in) {
        ENQUEUE(ONE, ^{
          const int pixel = read_imagei(image, 1).x;
          write_pipe(out, &pixel);
          ENQUEUE(ONE, ^{ read_pipe(in, v); });
        });
      })"),
      {.global = {1}}, value, image, pipe, pipe);
  EXPECT_THAT(read<int>(value), ElementsAre(6));
}

TEST_F(DeviceQueueTest, AKernelCanAskAboutABlock) {
  const auto most = info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_GROUP_SIZE);
  EXPECT_THAT(results(R"(kernel void k(global int* v) {
    void (^plain)(void) = ^{ atomic_max(v + 4, get_num_sub_groups() * 100 + get_max_sub_group_size()); };
    v[0] = get_kernel_work_group_size(plain);
    v[1] = get_kernel_preferred_work_group_size_multiple(plain);
    v[2] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(40, 20), plain);
    v[3] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(40, 20), plain);
    ENQUEUE(ndrange_1D(40, 20), plain);
    v[5] = get_kernel_work_group_size(^(local void* p) { int big[1 << 18]; big[*v] = 1; barrier(0); *v = big[v[1]]; });
  })",
                      6),
              ElementsAre(most, 8, 3, 8, 308, 256));
}

TEST_F(DeviceQueueTest, EveryWorkItemCanEnqueue) {
  constexpr size_t kItems = 100'000;
  const Memory values = zeros<int>(kItems);
  run(parent(R"(kernel void k(global int* v) {
        const int i = get_global_id(0);
        if (i % 7 != 0) ENQUEUE(ndrange_1D(i / 1000 % 3 + 1), ^{ atomic_add(v + i, i); });
      })"),
      {.global = {kItems}}, values);
  const std::vector<int> found = read<int>(values);
  for (int i = 0; i < static_cast<int>(kItems); ++i) ASSERT_EQ(found[i], i % 7 == 0 ? 0 : i * (i / 1000 % 3 + 1)) << i;
}

TEST_F(DeviceQueueTest, AKernelCanEnqueueItselfToAnyDepth) {
  EXPECT_THAT(results(R"(kernel void k(global int* v) {
    clk_event_t event;
    if (++*v < 300000 && ENQUEUE(ONE, 0, NULL, &event, ^{ k(v); }) == CLK_SUCCESS) release_event(event);
  })",
                      1),
              ElementsAre(300'000));
}

// Level by level, the leaves alone would take twice the room that there is.
TEST_F(DeviceQueueTest, ATreeNeedsRoomOnlyForTheBranchesUnderWay) {
  EXPECT_THAT(results(R"(
    typedef struct { int levels; char ballast[2044]; } Node;
    void visit(global int* v, Node node) {
      if (node.levels-- == 0) atomic_inc(v);
      else for (int i = 0; i < 2; ++i) ENQUEUE(ONE, ^{ visit(v, node); });
    }
    kernel void k(global int* v) { visit(v, (Node){18}); })",
                      1),
              ElementsAre(1 << 18));
}

TEST_F(DeviceQueueTest, AChildPrints) {
  const Kernel k =
      parent(R"(kernel void k(int n) { printf("parent\n"); ENQUEUE(ONE, ^{ printf("child %d\n", n); }); })");
  ::testing::internal::CaptureStdout();
  run(k, {.global = {1}}, 7);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "parent\nchild 7\n");
}

TEST_F(DeviceQueueTest, BlocksSurviveLinkingAndBinaries) {
  // Both files have a block of the same name.
  const std::string shared =
      std::string(kMacros) + "static void f(global int* v) { ENQUEUE(ONE, ^{ v[N] = 10 + N; }); }";
  const Program library = program(shared + "void other(global int* v) { f(v); }");
  const Program main =
      program(shared + "void other(global int*); kernel void k(global int* v) { f(v); ENQUEUE(ONE, ^{ other(v); }); }");
  check(clCompileProgram(library, 0, nullptr, "-cl-std=CL2.0 -DN=0", 0, nullptr, nullptr, nullptr, nullptr));
  check(clCompileProgram(main, 0, nullptr, "-cl-std=CL3.0 -DN=1", 0, nullptr, nullptr, nullptr, nullptr));
  const auto archive =
      create<Program>(clLinkProgram, context(), 0, nullptr, "-create-library", 1, library.address(), nullptr, nullptr);
  const std::array inputs{main.get(), archive.get()};
  const auto linked = create<Program>(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);

  const auto size = info<size_t>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  cl_device_id only = device();
  cl_int code = CL_SUCCESS;
  const Program loaded(clCreateProgramWithBinary(context(), 1, &only, &size, &bytes, nullptr, &code));
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  const Memory values = zeros<int>(2);
  run(kernel(loaded, "k"), {.global = {1}}, values);
  EXPECT_THAT(read<int>(values), ElementsAre(10, 11));
}

TEST_F(DeviceQueueTest, CxxKernelsCanEnqueueButConstructorsOfVariablesCannot) {
  const std::string job = "struct Job { bool queued; Job() : queued(get_default_queue() != CLK_NULL_QUEUE) {} };";
  EXPECT_THAT(
      results(job + "kernel void k(global int* v) { const int n = Job().queued; ENQUEUE(ONE, ^{ *v = n + 1; }); }", 1,
              "-cl-std=CLC++2021"),
      ElementsAre(2));
  const Program made = program(job + "Job job; kernel void k(global int* v) { *v = job.queued; }");
  EXPECT_EQ(clBuildProgram(made, 0, nullptr, "-cl-std=CLC++2021", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(build_log(made), HasSubstr("cannot use device-side enqueue"));
}

TEST_F(DeviceQueueTest, WhatIsNotABlockOrAHandleFailsTheBuild) {
  const auto log = [&](const std::string& source) {
    const Program made = program(source);
    EXPECT_EQ(clBuildProgram(made, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return build_log(made);
  };
  EXPECT_THAT(log("kernel void k() { retain_event(__builtin_astype(-1L, clk_event_t)); }"), HasSubstr("no bits"));
  EXPECT_THAT(log("uint __get_kernel_work_group_size_impl(void*, void*);"
                  "kernel void k(global int* v) { *v = __get_kernel_work_group_size_impl(v, v); }"),
              HasSubstr("is not given a block"));
}

}  // namespace
}  // namespace weft::test
