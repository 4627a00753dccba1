// Plain functions stand in for kernels here.
#include "runtime/launch/workspace.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>

#include "runtime/core/error.h"

namespace weft::launch {
namespace {

TEST(Workspace, LocalArgumentsAndScratchHaveSeparateMargins) {
  constexpr size_t kBytes = 5000;
  abi::Launch launch{};
  launch.local_argument_bytes = kBytes;
  const auto entry = [](const abi::Launch*, std::byte* local, std::byte* scratch, uint64_t, uint64_t) {
    std::memset(local - abi::kScratchMargin, 1, kBytes + 2 * abi::kScratchMargin);
    std::memset(scratch - abi::kScratchMargin, 2, kBytes + 2 * abi::kScratchMargin);
    EXPECT_EQ(local[kBytes - 1], std::byte{1});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(local) % 4096 + reinterpret_cast<uintptr_t>(scratch) % 4096, 0);
  };
  run_groups({.entry = entry, .launch = &launch, .scratch_bytes = kBytes}, 0, 1);
}

TEST(Workspace, AKernelMayNeedMoreStackThanAnyThreadHas) {
  static constexpr size_t kBytes = size_t{20} << 20;
  static uint64_t pages_touched = 0;
  const abi::Launch launch{};
  const auto entry = [](const abi::Launch*, std::byte*, std::byte*, uint64_t, uint64_t) {
    std::array<volatile char, kBytes> frame;
    for (size_t index = 0; index < kBytes; index += 4096) frame[index] = 1;
    for (size_t index = 0; index < kBytes; index += 4096) pages_touched += frame[index];
  };
  run_groups({.entry = entry, .launch = &launch, .stack_bytes = kBytes}, 0, 1);
  EXPECT_EQ(pages_touched, kBytes / 4096);
}

TEST(Workspace, MemoryThatCannotBeHadIsAnError) {
  const abi::Launch launch{};
  EXPECT_THROW(run_groups({.launch = &launch, .scratch_bytes = size_t{1} << 60}, 0, 1), core::Error);
}

}  // namespace
}  // namespace weft::launch
