// Buffers and their commands.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <future>
#include <random>
#include <set>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using BufferTest = DeviceTest;
using Bytes = std::vector<uint8_t>;
using Triple = std::array<size_t, 3>;

Bytes random_bytes(size_t count) {
  std::mt19937 random(count);
  Bytes bytes(count);
  std::ranges::generate(bytes, std::ref(random));
  return bytes;
}

Memory sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
  const cl_buffer_region region{origin, size};
  return create<Memory>(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

// The offsets of a rectangle's bytes.
std::vector<size_t> offsets(const Triple& origin, const Triple& region, size_t row_pitch, size_t slice_pitch) {
  std::vector<size_t> result;
  for (size_t z = origin[2]; z < origin[2] + region[2]; ++z) {
    for (size_t y = origin[1]; y < origin[1] + region[1]; ++y) {
      for (size_t x = origin[0]; x < origin[0] + region[0]; ++x) result.push_back(z * slice_pitch + y * row_pitch + x);
    }
  }
  return result;
}

TEST_F(BufferTest, WritesCopiesAndReadsMoveExactlyTheirBytes) {
  for (const size_t size : {100, 40'000, 5'000'011}) {
    const Bytes data = random_bytes(size);
    const Memory first = zeros<uint8_t>(size + 10);
    const Memory second = zeros<uint8_t>(size + 10);
    check(clEnqueueWriteBuffer(queue(), first, CL_FALSE, 3, size, data.data(), 0, nullptr, nullptr));
    check(clEnqueueCopyBuffer(queue(), first, second, 3, 7, size, 0, nullptr, nullptr));
    Bytes expected(size + 10);
    std::ranges::copy(data, expected.begin() + 7);
    EXPECT_TRUE(read<uint8_t>(second) == expected) << size;
  }
}

TEST_F(BufferTest, AFillRepeatsPatternsOfEverySize) {
  for (size_t length = 1; length <= 128; length *= 2) {
    const size_t size = length * (length == 8 ? 300'001 : 131);
    const Bytes pattern = random_bytes(length);
    const Memory target = zeros<uint8_t>(size + 2 * length);
    check(clEnqueueFillBuffer(queue(), target, pattern.data(), length, length, size, 0, nullptr, nullptr));
    Bytes expected(size + 2 * length);
    for (size_t index = 0; index < size; ++index) expected[length + index] = pattern[index % length];
    EXPECT_TRUE(read<uint8_t>(target) == expected) << length;
  }
}

TEST_F(BufferTest, RectanglesGoBetweenDifferentPitches) {
  const Bytes host = random_bytes(2000);
  const Memory target = zeros<uint8_t>(3000);
  const Triple in_buffer{3, 1, 2};
  const Triple in_host{1, 2, 1};
  const Triple region{7, 4, 3};
  check(clEnqueueWriteBufferRect(queue(), target, CL_FALSE, in_buffer.data(), in_host.data(), region.data(), 20, 200, 9,
                                 90, host.data(), 0, nullptr, nullptr));
  Bytes packed(7 * 4 * 3);
  check(clEnqueueReadBufferRect(queue(), target, CL_TRUE, in_buffer.data(), Triple{}.data(), region.data(), 20, 200, 0,
                                0, packed.data(), 0, nullptr, nullptr));
  const std::vector<size_t> from = offsets(in_host, region, 9, 90);
  const std::vector<size_t> to = offsets(in_buffer, region, 20, 200);
  Bytes expected(3000);
  for (size_t index = 0; index < from.size(); ++index) {
    expected[to[index]] = host[from[index]];
    EXPECT_EQ(packed[index], host[from[index]]);
  }
  EXPECT_EQ(read<uint8_t>(target), expected);
}

TEST_F(BufferTest, RectanglesOfOneBufferAreRefusedExactlyWhenTheyShareAByte) {
  Bytes model = random_bytes(1000);
  const Memory memory = buffer(model);
  std::mt19937 random(1);
  const auto triple = [&](size_t least) {
    return Triple{least + random() % 8, least + random() % 4, least + random() % 3};
  };
  for (int round = 0; round < 500; ++round) {
    const Triple source = triple(0);
    const Triple target = triple(0);
    const Triple region = triple(1);
    const std::vector<size_t> from = offsets(source, region, 10, 50);
    const std::vector<size_t> to = offsets(target, region, 10, 50);
    const bool shared = std::ranges::find_first_of(from, to) != from.end();
    ASSERT_EQ(clEnqueueCopyBufferRect(queue(), memory, memory, source.data(), target.data(), region.data(), 10, 50, 10,
                                      50, 0, nullptr, nullptr),
              shared ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    for (size_t index = 0; !shared && index < from.size(); ++index) model[to[index]] = model[from[index]];
  }
  EXPECT_EQ(read<uint8_t>(memory), model);
}

TEST_F(BufferTest, HostMemoryIsUsedAndMappedInPlace) {
  std::vector<int> host(64, 5);
  const auto memory = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 63 * sizeof(int), &host[1]);
  run(kernel("kernel void k(global int* v) { v[get_global_id(0)] += 2; }"), {.global = {63}}, memory);
  void* mapped = create<void*>(clEnqueueMapBuffer, queue(), memory, CL_TRUE, CL_MAP_READ, 8, 4, 0, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[3]);
  EXPECT_EQ(std::ranges::count(host, 7), 63);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), memory, mapped, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), memory, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(BufferTest, LargeBuffersAreAlignedAndStartAtDifferentPlacesInAPage) {
  std::set<uintptr_t> starts;
  for (int count = 0; count < 8; ++count) {
    const auto memory = create<Memory>(clCreateBuffer, context(), 0, 4 << 20, nullptr);
    const auto address = reinterpret_cast<uintptr_t>(
        create<void*>(clEnqueueMapBuffer, queue(), memory, CL_TRUE, CL_MAP_READ, 0, 1, 0, nullptr, nullptr));
    EXPECT_EQ(address % 128, 0);
    starts.insert(address % 4096);
  }
  EXPECT_EQ(starts.size(), 8);
}

TEST_F(BufferTest, ASubBufferSharesItsParentsBytesAndOutlivesItsHandle) {
  const Bytes data = random_bytes(512);
  Memory parent = buffer(data);
  const Memory low = sub_buffer(parent, 0, 128, 256);
  const Memory high = sub_buffer(parent, 0, 256, 256);
  parent.reset();
  EXPECT_EQ(read<uint8_t>(low), Bytes(&data[128], &data[384]));
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), low, high, 128, 0, 1, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), low, high, 0, 0, 128, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(read<uint8_t>(low)[128], data[128]);
}

TEST_F(BufferTest, ASubBufferInheritsAccessAndCannotWidenIt) {
  const auto parent =
      create<Memory>(clCreateBuffer, context(), CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 512, nullptr);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, sub_buffer(parent, CL_MEM_HOST_NO_ACCESS, 0, 8), CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  const auto code = [&](cl_mem_flags flags, cl_buffer_region region) {
    return error_code(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(code(CL_MEM_READ_WRITE, {0, 8}), CL_INVALID_VALUE);
  EXPECT_EQ(code(CL_MEM_HOST_READ_ONLY, {0, 8}), CL_INVALID_VALUE);
  EXPECT_EQ(code(0, {4, 8}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(code(0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(code(0, {SIZE_MAX - 127, 256}), CL_INVALID_VALUE);
  int word = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), parent, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(error_code(clEnqueueMapBuffer, queue(), parent, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(BufferTest, BadRequestsForBuffersGetTheirCodes) {
  int word = 0;
  EXPECT_EQ(error_code(clCreateBuffer, context(), 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error_code(clCreateBuffer, context(), 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error_code(clCreateBuffer, context(), 0, 4, &word), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error_code(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error_code(clCreateBuffer, context(), CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error_code(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word),
            CL_INVALID_VALUE);
}

TEST_F(BufferTest, RangesPastTheEndAreRefusedEvenIfTheyWrap) {
  const Memory memory = zeros<uint8_t>(64);
  Bytes host(64);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), memory, CL_TRUE, 60, 8, host.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(last_message(), "clEnqueueReadBuffer: 8 bytes at offset 60 do not fit in a buffer of 64");
  EXPECT_EQ(clEnqueueFillBuffer(queue(), memory, host.data(), 4, SIZE_MAX - 3, 8, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  const Triple far{0, SIZE_MAX / 8 + 1, 0};
  EXPECT_EQ(clEnqueueReadBufferRect(queue(), memory, CL_TRUE, far.data(), Triple{}.data(), Triple{8, 1, 1}.data(), 8, 0,
                                    0, 0, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(Session().queue(), memory, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
}

TEST_F(BufferTest, DestructorCallbacksComeInReverseAfterTheLastCommand) {
  struct Calls {
    std::string order;
    std::promise<void> done;
  } calls;
  Memory memory = buffer<int>({42});
  const auto first = [](cl_mem, void* state) { static_cast<Calls*>(state)->done.set_value(); };
  const auto second = [](cl_mem, void* state) { static_cast<Calls*>(state)->order += "second"; };
  check(clSetMemObjectDestructorCallback(memory, first, &calls));
  check(clSetMemObjectDestructorCallback(memory, second, &calls));
  const auto gate = create<Event>(clCreateUserEvent, context());
  int word = 0;
  check(clEnqueueReadBuffer(queue(), memory, CL_FALSE, 0, 4, &word, 1, gate.address(), nullptr));
  memory.reset();
  EXPECT_EQ(calls.order, "");
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  calls.done.get_future().wait();
  EXPECT_EQ(calls.order, "second");
  EXPECT_EQ(word, 42);
}

}  // namespace
}  // namespace weft::test
