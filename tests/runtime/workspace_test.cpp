// Plain functions stand in for kernels here.
#include "runtime/launch/workspace.h"

#include <gtest/gtest.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "runtime/base/error.h"

namespace weft::launch {
namespace {

void run_one_group(const KernelCall& call) {
  abi::Chunks group{.end = 1};
  run_groups(call, group);
}

TEST(Workspace, LargeScratchMemoryIsMappedOnceForAllOfAThreadsChunks) {
  const abi::Launch launch{};
  const auto entry = [](const abi::Launch*, std::byte*, std::byte* scratch, abi::Chunks* groups) {
    EXPECT_EQ(std::exchange(*scratch, static_cast<std::byte>(groups->end)), static_cast<std::byte>(groups->first));
  };
  abi::Chunks groups{.end = 1, .advance = [](abi::Chunks* chunks) noexcept {
                       chunks->first = chunks->end++;
                       return chunks->first < 5;
                     }};
  run_groups({.entry = entry, .launch = &launch, .scratch_bytes = size_t{100} << 20}, groups);
  EXPECT_EQ(groups.first, 5);
}

TEST(Workspace, LocalArgumentsAndScratchHaveSeparateMargins) {
  constexpr size_t kBytes = 5000;
  abi::Launch launch{};
  launch.local_argument_bytes = kBytes;
  const auto entry = [](const abi::Launch*, std::byte* local, std::byte* scratch, abi::Chunks*) {
    std::memset(local - abi::kScratchMargin, 1, kBytes + 2 * abi::kScratchMargin);
    std::memset(scratch - abi::kScratchMargin, 2, kBytes + 2 * abi::kScratchMargin);
    EXPECT_EQ(local[kBytes - 1], std::byte{1});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(local) % 4096 + reinterpret_cast<uintptr_t>(scratch) % 4096, 0);
  };
  run_one_group({.entry = entry, .launch = &launch, .scratch_bytes = kBytes});
}

TEST(Workspace, AKernelMayNeedMoreStackThanAnyThreadHas) {
  static constexpr size_t kBytes = size_t{20} << 20;
  static uint64_t pages_touched = 0;
  const abi::Launch launch{};
  const auto entry = [](const abi::Launch*, std::byte*, std::byte*, abi::Chunks*) {
    std::array<volatile char, kBytes> frame;
    for (size_t index = 0; index < kBytes; index += 4096) frame[index] = 1;
    for (size_t index = 0; index < kBytes; index += 4096) pages_touched += frame[index];
  };
  run_one_group({.entry = entry, .launch = &launch, .stack_bytes = kBytes});
  EXPECT_EQ(pages_touched, kBytes / 4096);
}

constexpr size_t kSmallStackBytes = 32 << 10;

// Runs a kernel whose frame fills a small stack, and returns where that frame was.
void* run_with_large_frame(void* /*unused*/) {
  static void* place = nullptr;
  const abi::Launch launch{};
  const auto entry = [](const abi::Launch*, std::byte*, std::byte*, abi::Chunks*) {
    std::array<volatile char, kSmallStackBytes> frame;
    for (volatile char& byte : frame) byte = 1;
    place = __builtin_frame_address(0);
  };
  run_one_group({.entry = entry, .launch = &launch, .stack_bytes = 2 * kSmallStackBytes});
  return place;
}

TEST(Workspace, AKernelDoesNotOverflowASmallThread) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStackBytes);
  pthread_attr_setguardsize(&attributes, kSmallStackBytes);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run_with_large_frame, nullptr), 0);
  void* place = nullptr;
  pthread_join(thread, &place);
  pthread_attr_destroy(&attributes);
  EXPECT_NE(place, nullptr);
}

TEST(Workspace, AKernelTakesNothingFromAFibersStack) {
  std::vector<char> stack(8 * kSmallStackBytes);
  static void* place = nullptr;
  ucontext_t thread;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack.data();
  fiber.uc_stack.ss_size = stack.size();
  fiber.uc_link = &thread;
  makecontext(&fiber, [] { place = run_with_large_frame(nullptr); }, 0);
  swapcontext(&thread, &fiber);
  EXPECT_GT(reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(stack.data()), stack.size());
}

TEST(Workspace, MemoryThatCannotBeHadIsAnError) {
  const abi::Launch launch{};
  EXPECT_THROW(run_one_group({.launch = &launch, .scratch_bytes = size_t{1} << 60}), Error);
}

}  // namespace
}  // namespace weft::launch
