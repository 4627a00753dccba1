#include "runtime/launch/slices.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "runtime/base/arithmetic.h"

namespace weft::launch {
namespace {

void set_groups(abi::Launch& launch, const abi::Extent& local_size) {
  launch.local_size = local_size;
  std::ranges::transform(launch.global_size, local_size, launch.group_count.begin(), divide_up);
}

// Returns how many work-items the group has.
uint64_t visit(const abi::Launch& launch, uint64_t group, std::vector<int>& visits) {
  const abi::Extent& size = launch.global_size;
  const abi::Extent& count = launch.group_count;
  const abi::Extent ids = {group % count[0], group / count[0] % count[1], group / count[0] / count[1]};
  const auto first = [&](size_t axis) { return ids[axis] * launch.local_size[axis]; };
  const auto end = [&](size_t axis) { return std::min(first(axis) + launch.local_size[axis], size[axis]); };
  uint64_t items = 0;
  for (uint64_t z = first(2); z < end(2); ++z)
    for (uint64_t y = first(1); y < end(1); ++y)
      for (uint64_t x = first(0); x < end(0); ++x, ++items) ++visits[(z * size[1] + y) * size[0] + x];
  return items;
}

TEST(Slices, EachWorkItemRunsOnceHoweverTheGroupsChangeBetweenThem) {
  std::mt19937 random(1);
  const auto any_groups = [&]() -> abi::Extent { return {1 + random() % 9, 1U << random() % 4, 1 + random() % 5 / 4}; };
  int changes = 0;
  for (int round = 0; round < 300; ++round) {
    abi::Launch launch{};
    launch.global_size = {1 + random() % 20, 1 + random() % 700, 1 + random() % 5};
    set_groups(launch, any_groups());
    std::vector<int> visits(volume(launch.global_size));
    uint64_t items = 0;
    for (uint64_t group = 0; group < volume(launch.group_count);) {
      const uint64_t end = end_of_slice(launch, group, 1 + random() % 4, random() % 2 * 100'000'000, random() % 2 == 0);
      ASSERT_GT(end, group);
      for (; group < end; ++group) items += visit(launch, group, visits);
      ASSERT_EQ(items_before(launch, end), items);
      const abi::Extent other = any_groups();
      const std::optional<uint64_t> place = items == visits.size() ? std::nullopt : regroup(launch, end, other);
      if (!place) continue;
      ++changes;
      group = *place;
      set_groups(launch, other);
    }
    ASSERT_EQ(visits, std::vector(visits.size(), 1));
  }
  EXPECT_GT(changes, 1000);
}

TEST(Slices, GroupsThatCouldAllRunAtOnceAreNeverParted) {
  abi::Launch launch{};
  launch.global_size = {8, 1, 1};
  set_groups(launch, {1, 1, 1});
  for (const uint64_t picoseconds : {uint64_t{0}, uint64_t{1} << 50})
    EXPECT_EQ(end_of_slice(launch, 0, 8, picoseconds, true), 8);
}

}  // namespace
}  // namespace weft::launch
