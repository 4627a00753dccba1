// Pipes and device-side enqueue, from SPIR-V.
#include <array>

#include "tests/compiler/spirv/spirv_test.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

class SpirvEnqueue : public SpirvTest, public ::testing::WithParamInterface<Producer> {};

INSTANTIATE_TEST_SUITE_P(, SpirvEnqueue, ::testing::Values(Producer::translator, Producer::unoptimised_translator));

TEST_P(SpirvEnqueue, PacketsPassThroughAPipe) {
  const Program made = build_spirv(compile_to_spirv(R"(
    kernel void produce(write_only pipe int packets) {
      const int value = 10 + get_local_id(0);
      reserve_id_t places = work_group_reserve_write_pipe(packets, 3);
      if (!is_valid_reserve_id(places)) return;
      write_pipe(packets, places, get_local_id(0), &value);
      work_group_commit_write_pipe(packets, places);
    }
    kernel void consume(global int* out, read_only pipe int packets) {
      out[0] = get_pipe_num_packets(packets) + get_pipe_max_packets(packets);
      for (int i = 1; read_pipe(packets, out + i) == 0;) ++i;
    })",
                                                    GetParam()));
  const auto pipe = create<Memory>(clCreatePipe, context(), 0, sizeof(int), 20, nullptr);
  const Memory out = zeros<int>(4);
  run(kernel(made, "produce"), {.global = {3}, .local = {3}}, pipe);
  run(kernel(made, "consume"), {.global = {1}}, out, pipe);
  EXPECT_THAT(read<int>(out), ElementsAre(23, 10, 11, 12));
}

TEST_P(SpirvEnqueue, ChildrenRunWithCapturesLocalMemoryAndEvents) {
  const std::array<cl_queue_properties, 3> properties = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  const auto on_device = create<Queue>(clCreateCommandQueueWithProperties, context(), device(), properties.data());
  const Program made = build_spirv(compile_to_spirv(R"(
    kernel void k(global uint* out) {
      const uint base = out[0] + 5;
      const size_t offsets[] = {1, 0}, sizes[] = {2, 1};
      clk_event_t first, marked;
      void (^fill)(void) = ^{ out[get_global_id(0)] = base + get_global_id(0); };
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3), 0, NULL, &first, fill);
      enqueue_marker(get_default_queue(), 1, &first, &marked);
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(offsets, sizes, sizes), 1, &marked, NULL,
                     ^(local void* a, local void* b) {
                       ((local uint*)b)[get_local_id(0)] = out[get_global_id(0)];
                       barrier(CLK_LOCAL_MEM_FENCE);
                       out[get_global_id(0)] = ((local uint*)b)[1 - get_local_id(0)];
                     },
                     4u, 8u);
      out[3] = is_valid_event(first) && get_kernel_work_group_size(fill) > 0;
      release_event(first);
      release_event(marked);
    })",
                                                    GetParam()));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, made, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_THAT(output(made, 4), ElementsAre(5, 7, 6, 1));
}

}  // namespace
}  // namespace weft::test
