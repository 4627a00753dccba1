#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<int> counting(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<int> sorted(std::vector<int> numbers) {
  std::ranges::sort(numbers);
  return numbers;
}

class PipeTest : public DeviceTest {
 protected:
  Memory make_pipe(cl_uint packet_bytes, cl_uint capacity) const {
    return create<Memory>(clCreatePipe, context(), 0, packet_bytes, capacity, nullptr);
  }

  Program build2(const std::string& source) const { return build(source, "-cl-std=CL2.0"); }
};

TEST_F(PipeTest, APipeAnswersItsQueries) {
  const Memory pipe = make_pipe(12, 7);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 7);
  EXPECT_THAT(info<std::vector<cl_pipe_properties>>(clGetPipeInfo, pipe, CL_PIPE_PROPERTIES), ElementsAre());
  EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, pipe, CL_MEM_TYPE), CL_MEM_OBJECT_PIPE);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, pipe, CL_MEM_FLAGS), CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
  EXPECT_EQ(clGetPipeInfo(pipe, CL_MEM_SIZE, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetPipeInfo(zeros<int>(99), CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(PipeTest, BadRequestsForAPipeAreRefused) {
  const auto most = info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  const cl_pipe_properties none = 0;
  EXPECT_EQ(error_code(clCreatePipe, nullptr, 0, 4, 4, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(error_code(clCreatePipe, context(), CL_MEM_READ_ONLY, 4, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error_code(clCreatePipe, context(), 0, 4, 4, &none), CL_INVALID_VALUE);
  EXPECT_EQ(error_code(clCreatePipe, context(), 0, 0, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(error_code(clCreatePipe, context(), 0, 4, 0, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(error_code(clCreatePipe, context(), 0, most + 1, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_THAT(last_message(), HasSubstr(std::to_string(most)));
  EXPECT_EQ(error_code(clCreatePipe, context(), 0, most, CL_UINT_MAX, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_F(PipeTest, APipeIsNeitherABufferNorAnImage) {
  const Kernel k = kernel("kernel void k(write_only pipe int p, global int* b, image2d_t i) {}",
                          "-cl-std=CL3.0 -cl-kernel-arg-info");
  const Memory pipe = make_pipe(4, 4);
  const Memory numbers = zeros<int>(4);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(cl_mem), numbers.address()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(int), pipe.address()), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(k, 1, sizeof(cl_mem), pipe.address()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(k, 2, sizeof(cl_mem), pipe.address()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), numbers, pipe, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clGetImageInfo(pipe, CL_IMAGE_WIDTH, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);

  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_PIPE);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_NAME), "int");
}

TEST_F(PipeTest, APipeTakesExactlyItsCapacityOnEveryLap) {
  const Program program = build2(R"(
    typedef struct { char tag; long3 value; } Packet;
    kernel void put(write_only pipe Packet p, global int* taken) {
      const Packet packet = {7, (long3)(1, 2, get_global_id(0))};
      taken[get_global_id(0)] = write_pipe(p, &packet) == 0 ? get_global_id(0) : -1;
    }
    kernel void get(pipe Packet p, global int* found) {
      Packet packet;
      found[get_global_id(0)] = read_pipe(p, &packet) == 0 && packet.tag == 7 ? packet.value.z : -1;
    })");
  constexpr int kCapacity = 30'011;
  const Memory pipe = make_pipe(64, kCapacity);
  for (const size_t items : {100, 40'000, 29'999, 40'000}) {
    const Memory taken = zeros<int>(items);
    const Memory found = zeros<int>(items);
    run(kernel(program, "put"), {.global = {items}}, pipe, taken);
    run(kernel(program, "get"), {.global = {items}}, pipe, found);
    EXPECT_EQ(std::ranges::count(read<int>(taken), -1), items - std::min<size_t>(items, kCapacity));
    EXPECT_EQ(sorted(read<int>(found)), sorted(read<int>(taken)));
  }
}

TEST_F(PipeTest, PacketsComeInTheOrderOfTheirReservationsOnceCommitted) {
  const Kernel k = kernel(R"(
    kernel void k(write_only pipe int out, read_only pipe int in, global int* seen) {
      const reserve_id_t first = reserve_write_pipe(out, 2), second = reserve_write_pipe(out, 3);
      *seen++ = is_valid_reserve_id(reserve_write_pipe(out, 1)) || is_valid_reserve_id(CLK_NULL_RESERVE_ID);
      for (int i = 4; i >= 0; --i) write_pipe(out, i < 2 ? first : second, i < 2 ? i : i - 2, &i);
      int packet = 9;
      *seen++ = write_pipe(out, first, 2, &packet) < 0;
      commit_write_pipe(out, second);
      *seen++ = read_pipe(in, &packet) < 0;
      commit_write_pipe(out, first);
      *seen++ = get_pipe_num_packets(in) * 10 + get_pipe_max_packets(out);
      *seen++ = is_valid_reserve_id(reserve_read_pipe(in, 6));
      const reserve_id_t all = reserve_read_pipe(in, 4);
      for (int i = 0; i < 4; ++i) read_pipe(in, all, i, seen++);
      *seen++ = write_pipe(out, &packet) < 0;
      commit_read_pipe(in, all);
      *seen++ = write_pipe(out, &packet);
      *seen++ = get_pipe_num_packets(out);
    })",
                          "-cl-std=CL2.0");
  const Memory pipe = make_pipe(4, 5);
  const Memory seen = zeros<int>(12);
  run(k, {.global = {1}}, pipe, pipe, seen);
  EXPECT_THAT(read<int>(seen), ElementsAre(0, 1, 1, 55, 0, 0, 1, 2, 3, 1, 0, 2));
}

TEST_F(PipeTest, ATypeLargerThanThePacketsIsNotWritten) {
  const Memory results = zeros<int>(2);
  run(kernel("kernel void k(write_only pipe long p, global int* r) {"
             "  long x = 1; r[0] = write_pipe(p, &x); r[1] = get_pipe_num_packets(p); }",
             "-cl-std=CL2.0"),
      {.global = {1}}, make_pipe(4, 4), results);
  EXPECT_THAT(read<int>(results), ElementsAre(-1, 0));
}

TEST_F(PipeTest, AGroupsOrSubGroupsPacketsStayTogether) {
  const std::string source = R"(
    kernel void put(write_only pipe int p) {
      const reserve_id_t id = SCOPE(reserve_write_pipe)(p, SIZE);
      const int packet = get_global_id(0);
      if (!is_valid_reserve_id(id)) return;
      write_pipe(p, id, PLACE, &packet);
      SCOPE(commit_write_pipe)(p, id);
    }
    kernel void get(read_only pipe int p, global int* found, global int* together) {
      const reserve_id_t id = SCOPE(reserve_read_pipe)(p, SIZE);
      int packet = -1;
      if (is_valid_reserve_id(id)) {
        read_pipe(p, id, PLACE, &packet);
        SCOPE(commit_read_pipe)(p, id);
      }
      found[get_global_id(0)] = packet;
      together[get_global_id(0)] = packet - PLACE == SCOPE(broadcast)(packet, 0);
    })";
  constexpr size_t kItems = 48 * 500;
  for (const std::string scope :
       {"-DSCOPE(f)=work_group_##f -DSIZE=get_local_size(0) -DPLACE=get_local_id(0)",
        "-DSCOPE(f)=sub_group_##f -DSIZE=get_sub_group_size() -DPLACE=get_sub_group_local_id()"}) {
    const Program program = build(source, "-cl-std=CL3.0 " + scope);
    const Memory pipe = make_pipe(4, kItems + 5);
    for (int lap = 0; lap < 2; ++lap) {
      const Memory found = zeros<int>(kItems);
      const Memory together = zeros<int>(kItems);
      run(kernel(program, "put"), {.global = {kItems}, .local = {48}}, pipe);
      run(kernel(program, "get"), {.global = {kItems}, .local = {48}}, pipe, found, together);
      EXPECT_EQ(sorted(read<int>(found)), counting(kItems)) << scope;
      EXPECT_THAT(read<int>(together), Each(1)) << scope;
    }
  }
}

// With fewer slots than lanes, lanes that waited in step while some held reservations would never end.
TEST_F(PipeTest, KernelsThatRunAtOnceCanWaitForEachOther) {
  const Program program = build2(R"(
    kernel void put(write_only pipe int p) {
      const int packet = get_global_id(0);
      reserve_id_t id;
      do id = reserve_write_pipe(p, 1); while (!is_valid_reserve_id(id));
      write_pipe(p, id, 0, &packet);
      commit_write_pipe(p, id);
    }
    kernel void get(read_only pipe int p, global int* found) {
      while (read_pipe(p, &found[get_global_id(0)]) != 0) {}
    })");
  constexpr size_t kItems = 96;
  const Memory pipe = make_pipe(4, 3);
  const Memory found = zeros<int>(kItems);
  const Kernel put = kernel(program, "put");
  const Queue other = make_queue();
  set_arguments(put, pipe);
  check(enqueue(other, put, {.global = {kItems}}));
  check(clFlush(other));
  run(kernel(program, "get"), {.global = {kItems}}, pipe, found);
  check(clFinish(other));
  EXPECT_EQ(sorted(read<int>(found)), counting(kItems));
}

TEST_F(PipeTest, NoPacketIsLostOrDoubledWhileThreadsWriteAndRead) {
  const Kernel k = kernel(R"(
    kernel void k(write_only pipe int2 out, read_only pipe int2 in, global int* balance) {
      int2 packet = (int2)(get_global_id(0), ~get_global_id(0));
      if (get_global_id(0) < 200000 && write_pipe(out, &packet) == 0) atomic_inc(&balance[packet.x]);
      if (read_pipe(in, &packet) == 0 && packet.y == ~packet.x) atomic_dec(&balance[packet.x]);
    })",
                          "-cl-std=CL2.0");
  const Memory pipe = make_pipe(8, 37);
  const Memory balance = zeros<int>(200'000);
  run(k, {.global = {200'000}}, pipe, pipe, balance);
  run(k, {.global = {37}, .offset = {200'000}}, pipe, pipe, balance);
  EXPECT_EQ(std::ranges::count(read<int>(balance), 0), 200'000);
}

}  // namespace
}  // namespace weft::test
