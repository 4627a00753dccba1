// What the runtime hands to a compiled kernel. Generated code reads these fields by offset.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "abi/chunks.h"

namespace weft::abi {

using Extent = std::array<uint64_t, 3>;

constexpr uint64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// Receives the whole text of one printf call. Called from any number of threads at once.
struct PrintfSink {
  // False if the text was dropped.
  bool (*write)(PrintfSink* sink, const char* text, size_t size);
};

struct CheckFrame;
class DeviceCalls;

// One NDRange. Unused dimensions have offset 0 and size 1.
struct Launch {
  Extent global_offset;
  Extent global_size;
  Extent local_size;   // As enqueued. The last group of a dimension may be smaller.
  Extent group_count;  // global_size / local_size, rounded up.
  uint64_t dimensions;
  // Each argument at its ArgumentInfo::offset, in a block that is aligned for each of them:
  //   value: its bytes      global or constant pointer: the address      sampler: its bits, as 8 bytes
  //   image: the address of its Image      local pointer: its offset in `local_arguments`, as 8 bytes
  //   pipe: the address of its Pipe      queue: its handle
  const std::byte* arguments;
  PrintfSink* printf_sink;
  uint64_t local_argument_bytes;        // The size of `local_arguments`.
  DeviceCalls* device_calls = nullptr;  // For a kernel that uses device-side enqueue.
  CheckFrame* checks = nullptr;         // Only for a variant with checks: see abi/checks.h.
};

// The alignment of the largest type, long16.
inline constexpr size_t kMaxAlignment = 128;

// Kernels may load and store back this many bytes on either side of `local_arguments` and `scratch`, which lets
// them use whole vectors where only some lanes are active.
inline constexpr size_t kScratchMargin = 4096;

// Runs the current chunk of groups, which are numbered with dimension 0 fastest. A kernel that has work to do at each
// call's start and end goes on with the chunks that follow. `local_arguments` and `scratch` belong to the calling
// thread, are aligned to a page, and need no initial contents.
using KernelEntry = void (*)(const Launch* launch, std::byte* local_arguments, std::byte* scratch, Chunks* groups);

}  // namespace weft::abi
