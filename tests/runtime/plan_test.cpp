#include "runtime/launch/plan.h"

#include <gtest/gtest.h>

#include <random>

#include "target/capabilities.h"

namespace weft::launch {
namespace {

using abi::Extent;
using compiler::KernelInfo;
using compiler::LaneAxis;

KernelInfo observing_kernel() {
  KernelInfo kernel;
  kernel.observes_group = true;
  return kernel;
}

compiler::Variant variant_for(const KernelInfo& kernel, const Range& range, uint64_t reachable_bytes = 0) {
  return choose_variant(kernel, range, choose_local_size(kernel, range, 2), target::oldest(), reachable_bytes);
}

TEST(Plan, GroupsThatTheKernelCannotSeeBecomeLongRows) {
  const Range range{.dimensions = 2, .global_size = {1920, 1080, 1}, .local_size = {4, 4, 1}};
  EXPECT_EQ(choose_local_size({}, range, 2), (Extent{1920, 2, 1}));
  EXPECT_EQ(choose_local_size(observing_kernel(), range, 2), range.local_size);
}

TEST(Plan, AFewWorkItemsStillSpreadOverTheThreads) {
  EXPECT_EQ(choose_local_size({}, {.global_size = {16, 1, 1}}, 16), (Extent{1, 1, 1}));
  EXPECT_EQ(variant_for({}, {.global_size = {2, 1, 1}}).known_row_length(), 1);
}

TEST(Plan, AChosenLocalSizeIsAlwaysValid) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Range range{.dimensions = 3, .global_size = {1 + random() % 5000, 1 + random() % 40, 1 + random() % 3}};
    KernelInfo kernel = observing_kernel();
    kernel.uses_barriers = true;
    kernel.private_bytes = uint64_t{1} << random() % 31;
    const Extent local = choose_local_size(kernel, range, 1 + random() % 128);
    ASSERT_LE(volume(local), max_group_size(kernel));
    for (size_t axis = 0; axis < 3; ++axis) ASSERT_EQ(range.global_size[axis] % local[axis], 0);
    ASSERT_LE(volume(choose_local_size({}, range, 1 + random() % 128)), target::kMaxGroupSize);
  }
}

TEST(Plan, APrimeSizeGetsUnevenGroupsWhereTheyAreAllowed) {
  KernelInfo kernel = observing_kernel();
  const Range range{.global_size = {10007, 1, 1}};
  EXPECT_EQ(choose_local_size(kernel, range, 2)[0], 1);
  kernel.requires_uniform_groups = false;
  EXPECT_EQ(choose_local_size(kernel, range, 2)[0], 256);
}

TEST(Plan, LanesFollowTheFirstLongDimension) {
  const auto axis = [](Extent local) {
    return variant_for(observing_kernel(), {.dimensions = 3, .global_size = local, .local_size = local})
        .choices.lane_axis;
  };
  EXPECT_EQ(axis({16, 16, 1}), LaneAxis::x);
  EXPECT_EQ(axis({3, 1, 1}), LaneAxis::x);
  EXPECT_EQ(axis({1, 64, 1}), LaneAxis::y);
  EXPECT_EQ(axis({1, 1, 64}), LaneAxis::z);
  EXPECT_EQ(axis({4, 4, 1}), LaneAxis::linear);
}

TEST(Plan, SubGroupsUseRowsOnlyIfEveryRowIsWholeSubGroups) {
  KernelInfo kernel = observing_kernel();
  kernel.sub_group_size = 8;
  const auto axis = [&](uint64_t global, uint64_t local) {
    return variant_for(kernel, {.dimensions = 2, .global_size = {global, 2, 1}, .local_size = {local, 2, 1}})
        .choices.lane_axis;
  };
  EXPECT_EQ(axis(32, 16), LaneAxis::x);
  EXPECT_EQ(axis(24, 12), LaneAxis::linear);
  EXPECT_EQ(axis(35, 16), LaneAxis::linear);
}

TEST(Plan, ALaunchFits32BitsOnlyBelowTwoToThe31) {
  constexpr uint64_t kLimit = uint64_t{1} << 31;
  EXPECT_TRUE(variant_for({}, {.global_size = {kLimit - 1, 1, 1}}, kLimit - 1).facts.fits_32_bits);
  EXPECT_FALSE(variant_for({}, {.global_size = {kLimit, 1, 1}}).facts.fits_32_bits);
  EXPECT_FALSE(variant_for({}, {.offset = {kLimit - 4, 0, 0}, .global_size = {8, 1, 1}}).facts.fits_32_bits);
  EXPECT_FALSE(variant_for({}, {}, kLimit).facts.fits_32_bits);
}

}  // namespace
}  // namespace weft::launch
