#include "runtime/launch/slices.h"

#include <algorithm>

#include "runtime/base/arithmetic.h"
#include "target/capabilities.h"

namespace weft::launch {
namespace {

constexpr uint64_t kMaxSlices = 32;
// Threads wait for each other at the end of a slice. Only a duel needs short ones, since a compile takes longer.
constexpr uint64_t kDuelSlicePicoseconds = 250'000'000;
constexpr uint64_t kSlicePicoseconds = 8'000'000'000;
constexpr uint64_t kSlicesInDuel = 8;
// With fewer, the threads of a slice would often not finish together.
constexpr uint64_t kGroupsPerThread = 4;

// The ids of the group's first work-item, without the offset.
abi::Extent origin_of(const abi::Launch& launch, uint64_t group) {
  const abi::Extent& count = launch.group_count;
  return {group % count[0] * launch.local_size[0], group / count[0] % count[1] * launch.local_size[1],
          group / count[0] / count[1] * launch.local_size[2]};
}

}  // namespace

bool can_duel_within(const Range& range, unsigned threads, uint64_t item_picoseconds) {
  const uint64_t items = volume(range.global_size);
  return items / volume(range.local_size) >= kSlicesInDuel * kGroupsPerThread * threads &&
         saturating_multiply(items, item_picoseconds) >= kSlicesInDuel * kDuelSlicePicoseconds;
}

uint64_t end_of_slice(const abi::Launch& launch, uint64_t first, unsigned threads, uint64_t item_picoseconds,
                      bool is_duel) {
  const uint64_t groups = volume(launch.group_count);
  const uint64_t group_picoseconds = saturating_multiply(item_picoseconds, volume(launch.local_size));
  const uint64_t wanted = is_duel ? kDuelSlicePicoseconds : kSlicePicoseconds;
  // Groups that may be long are worth an early look at the clock, even if threads then wait.
  const bool may_be_long = group_picoseconds == 0 || group_picoseconds > kSlicePicoseconds;
  const uint64_t size = std::max({groups / kMaxSlices, threads * (may_be_long ? 1 : kGroupsPerThread),
                                  group_picoseconds == 0 ? 0 : wanted / group_picoseconds});
  uint64_t end = first + size;
  // Whole bands of rows, where there are several, let the next slice have groups of another shape.
  const uint64_t band = launch.group_count[0] * divide_up(kTileRows, launch.local_size[1]);
  const uint64_t plane = launch.group_count[0] * launch.group_count[1];
  if (groups >= kSlicesInDuel * std::min(band, plane))
    end = end / plane * plane + std::min(round_up(end % plane, band), plane);
  // So does a round place in a long row.
  const uint64_t round = divide_up(target::kMaxGroupSize, launch.local_size[0]);
  if (groups == launch.group_count[0] && size >= round) end = round_up(end, round);
  return end + size / 2 >= groups ? groups : end;
}

uint64_t items_before(const abi::Launch& launch, uint64_t group) {
  const abi::Extent& size = launch.global_size;
  const auto [x, y, z] = origin_of(launch, group);
  if (z >= size[2]) return volume(size);
  const uint64_t depth = std::min(launch.local_size[2], size[2] - z);
  return z * size[1] * size[0] + depth * (y * size[0] + std::min(launch.local_size[1], size[1] - y) * x);
}

std::optional<uint64_t> regroup(const abi::Launch& launch, uint64_t group, const abi::Extent& local_size) {
  if (local_size == launch.local_size) return group;
  const auto [x, y, z] = origin_of(launch, group);
  const bool have_same_rows = launch.local_size[1] == local_size[1] && launch.local_size[2] == local_size[2];
  const bool are_flat = launch.local_size[2] == 1 && local_size[2] == 1;
  if (x % local_size[0] != 0 || (x != 0 && !have_same_rows) || y % local_size[1] != 0 || z % local_size[2] != 0 ||
      (y != 0 && !are_flat))
    return std::nullopt;
  const uint64_t rows = z / local_size[2] * divide_up(launch.global_size[1], local_size[1]) + y / local_size[1];
  return rows * divide_up(launch.global_size[0], local_size[0]) + x / local_size[0];
}

}  // namespace weft::launch
